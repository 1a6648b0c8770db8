"""What a server must have for a bundle's binaries, read from the binaries themselves."""

import platform
import re
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from appliance.operations.bundling.installer import Needs, newest_symbol
from appliance.operations.bundling.wheels import baseline_flags


def needs_of(wheels: Sequence[Path], programs: Iterable[Path]) -> Needs:
    """`programs` bring their own libraries, all but glibc. Wheels use the server's libstdc++."""
    glibc = [newest_symbol("GLIBC", path.read_bytes()) for path in programs]
    libstdcxx = []
    for path in wheels:
        with zipfile.ZipFile(path) as wheel:
            for name in wheel.namelist():
                if re.search(r"\.so(\.\d+)*$", name):
                    library = wheel.read(name)
                    glibc.append(newest_symbol("GLIBC", library))
                    libstdcxx.append(newest_symbol("GLIBCXX", library))
        # pip refuses a wheel whose tags ask for more, whatever its binaries use.
        if tags := re.findall(r"manylinux_(\d+)_(\d+)", path.name):
            glibc.append(min([int(major), int(minor)] for major, minor in tags))
    return Needs(
        python=".".join(platform.python_version_tuple()[:2]),
        architecture=platform.machine(),
        cpu_flags=baseline_flags(),
        glibc=max(glibc, default=[]),
        libstdcxx=max(libstdcxx, default=[]),
    )
