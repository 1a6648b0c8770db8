"""Runs every benchmark in turn, each in its own process. One that fails does not stop the rest.

    python -m benchmarks [NAME ...] [--skip NAME ...] [--keep FOLDER] [--pdf FILE]

`python -m benchmarks.NAME --help` gives each one's own counts. Run them on an idle machine.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
# In alphabetical order `indexing` makes the large site before `turns` asks it questions.
NAMES = [
    file.stem
    for file in sorted(HERE.glob("[!_]*.py"))
    if 'if __name__ == "__main__":' in file.read_text(encoding="utf-8")
]


def arguments_for(name: str, large: Path, options: argparse.Namespace) -> list[str]:
    made = (large / "data").exists()
    if name == "turns" and made:
        return ["--large", str(large)]
    if name == "indexing":
        pdf = ["pdf", "--pdf", str(options.pdf.resolve())] if options.pdf else []
        wanted = ["nightly", "recall"] if made else ["growth", "nightly", "recall"]
        return [*wanted, *pdf, "--keep", str(large), "--pages", str(options.pages)]
    return ["--standard-shape"] if name == "router_call" and options.standard_shape else []


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--skip", nargs="+", choices=NAMES, default=[], metavar="NAME")
    parser.add_argument("--keep", type=Path, help="the large site's folder: made once, then reused")
    parser.add_argument("--pages", type=int, default=10_000, help="of the large site")
    parser.add_argument("--pdf", type=Path, help="a large PDF to index")
    parser.add_argument("--standard-shape", action="store_true", help="for router_call")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark {unknown.pop()}: choose from {', '.join(NAMES)}")
    print(
        f"{len(os.sched_getaffinity(0))} cores, {platform.machine()}, "
        f"Python {platform.python_version()}, load average {os.getloadavg()[0]:.1f}"
    )
    failed = []
    with tempfile.TemporaryDirectory() as folder:
        large = (options.keep or Path(folder, "large")).resolve()
        for name in NAMES:
            if name in options.skip or name not in (options.names or NAMES):
                continue
            command = ["-m", f"benchmarks.{name}", *arguments_for(name, large, options)]
            print(f"\n== python {' '.join(command)}", flush=True)
            start = time.perf_counter()
            if subprocess.run([sys.executable, "-u", *command], cwd=HERE.parent).returncode:
                failed.append(name)
            print(f"({time.perf_counter() - start:.0f} s)", flush=True)
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
