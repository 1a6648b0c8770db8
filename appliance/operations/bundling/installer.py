"""Installs a bundle. It runs on the server's bare Python, so it imports nothing of the product.

A release is a folder that never changes, with its own environment, models and OCR. The link
`current` is switched to it only once it has run on this machine.
"""

import argparse
import ctypes
import fcntl
import json
import os
import platform
import pwd
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import venv
from contextlib import suppress
from pathlib import Path
from typing import IO, TypedDict

PREFIX, SITE, USER = "/opt/appliance", "/var/lib/appliance", "appliance"
MANIFEST = "bundle.json"
_COMPLETE = "installed"


class Needs(TypedDict):
    python: str
    architecture: str
    cpu_flags: list[str]
    glibc: list[int]
    libstdcxx: list[int]


class Manifest(TypedDict):
    version: str
    profile: str
    needs: Needs
    installed_bytes: int
    settings: str
    """The `[models]` table under which these models are the ones in use. It may be empty."""


class RefusalError(Exception):
    """The cause, then the remedy."""


def main(archive: tarfile.TarFile, checksum: str, arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("sh BUNDLE", description="Install or upgrade the appliance.")
    parser.add_argument("--prefix", default=PREFIX, help="for the program; default: %(default)s")
    parser.add_argument("--site", default=SITE, help="made if it is new; default: %(default)s")
    parser.add_argument("--user", help="an existing account, to own a new site; default: you")
    parser.add_argument("--check", action="store_true", help="only check the bundle and server")
    options = parser.parse_args(arguments)
    prefix, site = (Path(os.path.abspath(it)) for it in (options.prefix, options.site))  # noqa: PTH100
    manifest: Manifest = json.load(_content(archive, MANIFEST))
    release = prefix / "releases" / f"{manifest['version']}-{checksum[:8]}"
    try:
        owner = _account(options.user)
        if problems := mismatches(manifest["needs"]) + _obstacles(release, site, manifest):
            raise RefusalError(f"{' '.join(problems)} Nothing was changed.")
        if options.check:
            print("The bundle is intact, and this server can run it.")
            return 0
        os.umask(0o022)
        release.parent.mkdir(parents=True, exist_ok=True)
        with (prefix / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (release / _COMPLETE).exists():
                _install(archive, release, manifest)
            _adapt_units(release, {PREFIX: prefix, SITE: site}, options.user)
            new = _prepare_site(site, prefix / "current" / "models", manifest, owner)
            _link(prefix / "current", release.relative_to(prefix))
    except (RefusalError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    first = f"Put the documents in {site / 'corpus'}" if new else "Stop the server if it is running"
    print(
        f"Installed appliance {manifest['version']} in {release}.\n"
        f"{first}, then run, as the site's owner:\n"
        f"  {prefix}/current/bin/appliance --site {site} index\n"
        f"The manual is {prefix}/current/docs/operations.md."
    )
    return 0


def mismatches(needs: Needs) -> list[str]:
    rebuild = "Build the bundle on the same system as this server."
    if (system := (platform.system(), platform.machine())) != ("Linux", needs["architecture"]):
        return [f"It is for Linux {needs['architecture']}, not {' '.join(system)}. {rebuild}"]
    problems = []
    glibc = [int(n) for n in re.findall(r"\d+", platform.libc_ver()[1])]
    for name, needed, found in (
        ("glibc", needs["glibc"], glibc),
        ("libstdc++ with GLIBCXX", needs["libstdcxx"], _libstdcxx()),
    ):
        if found < needed:
            have = _dotted(found) or "none"
            problems.append(f"It needs {name} {_dotted(needed)}, and found {have}. {rebuild}")
    if missing := sorted(set(needs["cpu_flags"]) - cpu_flags()):
        problems.append(
            f"This CPU lacks {', '.join(missing)}. On a virtual machine, pass the host's CPU type "
            "through. Otherwise use a newer server."
        )
    return problems


def cpu_flags() -> set[str]:
    listed = re.search(r"(?m)^flags\s*:(.*)", Path("/proc/cpuinfo").read_text())
    return set(listed[1].split()) if listed else set()


def newest_symbol(family: str, binary: bytes) -> list[int]:
    """The highest version of `family` that an ELF file names: [2, 34] for GLIBC_2.34."""
    found = set(re.findall(rb"\0" + family.encode() + rb"_(\d+(?:\.\d+)+)(?=\0)", binary))
    return max(([int(n) for n in version.split(b".")] for version in found), default=[])


def _libstdcxx() -> list[int]:
    with suppress(OSError):
        ctypes.CDLL("libstdc++.so.6")
    loaded = re.search(r"/.*libstdc\+\+.*", Path("/proc/self/maps").read_text())
    return newest_symbol("GLIBCXX", Path(loaded[0]).read_bytes()) if loaded else []


def _content(archive: tarfile.TarFile, member: str | tarfile.TarInfo) -> IO[bytes]:
    content = archive.extractfile(member)
    assert content, "a bundle holds plain files only"
    return content


def _dotted(version: list[int]) -> str:
    return ".".join(map(str, version))


def _account(name: str | None) -> pwd.struct_passwd | None:
    try:
        account = pwd.getpwnam(name) if name else None
    except KeyError:
        raise RefusalError(f"There is no user {name}. Run `useradd --system {name}`.") from None
    if account and os.geteuid() not in (0, account.pw_uid):
        raise RefusalError(f"Only root can give a site to {name}. Run this as root.")
    return account


def _obstacles(release: Path, site: Path, manifest: Manifest) -> list[str]:
    problems = []
    places = [next(p for p in (path, *path.parents) if p.exists()) for path in (release, site)]
    for place in dict.fromkeys(places):
        if not (place.is_dir() and os.access(place, os.W_OK)):
            problems.append(f"{place} is no folder of yours. Use root, or --prefix and --site.")
    needed = manifest["installed_bytes"]
    if not (release / _COMPLETE).exists() and shutil.disk_usage(places[0]).free < needed:
        problems.append(f"It needs {needed / 2**30:.1f} GB in {places[0]}. Free some space.")
    return problems


def _install(archive: tarfile.TarFile, release: Path, manifest: Manifest) -> None:
    shutil.rmtree(release, ignore_errors=True)  # Left by an installation that was killed.
    try:
        print("Unpacking ...", flush=True)
        for member in archive:
            path = release / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                shutil.copyfileobj(_content(archive, member), file)
            path.chmod(member.mode)
            os.utime(path, (member.mtime, member.mtime))  # Or each start would hash the models.
        print("Installing the packages ...", flush=True)
        _install_wheels(release)
        _write_launchers(release)
        print("Trying the models on this CPU ...", flush=True)
        _try(release, manifest)
        os.sync()
        (release / _COMPLETE).touch()
    except BaseException:
        shutil.rmtree(release, ignore_errors=True)
        raise


def _install_wheels(release: Path) -> None:
    venv.create(release / "venv", symlinks=True)
    python = release / "venv" / "bin" / "python"
    pip = next((release / "wheels").glob("pip-*.whl"))
    wheels = sorted(set((release / "wheels").iterdir()) - {pip})
    flags = ("--no-index", "--no-deps", "--no-cache-dir", "--no-compile", "--quiet")
    _run(python, "-I", pip / "pip", "--disable-pip-version-check", "install", *flags, *wheels)
    # Now, since the server may not write here. The packages' own tests are half of their files.
    packages = release / "venv" / "lib"
    _run(python, "-I", "-m", "compileall", "-qq", "-j0", "-x", "site-packages/.*/tests/", packages)


def _write_launchers(release: Path) -> None:
    home = shlex.quote(str(release))
    scripts = {"appliance": f'PATH={home}/bin:"$PATH" exec {home}/venv/bin/python -I -m appliance'}
    if (release / "ocr").exists():
        places = f"LD_LIBRARY_PATH={home}/ocr/lib TESSDATA_PREFIX={home}/ocr/tessdata"
        scripts["tesseract"] = f"{places} exec {home}/ocr/tesseract"
    (release / "bin").mkdir()
    for name, line in scripts.items():
        (release / "bin" / name).write_text(f'#!/bin/sh\n{line} "$@"\n')
        (release / "bin" / name).chmod(0o755)


def _try(release: Path, manifest: Manifest) -> None:
    with tempfile.TemporaryDirectory(dir=release) as scratch:
        _prepare_site(Path(scratch), release / "models", manifest, None)
        _run(release / "bin" / "appliance", "--site", scratch, "models", "verify")
    if (release / "ocr").exists():
        _run(release / "bin" / "tesseract", "--list-langs")


def _adapt_units(release: Path, places: dict[str, Path], user: str | None) -> None:
    """`deploy` stays as its checksum has it. `systemd` names this server's folders and user."""
    (release / "systemd").mkdir(exist_ok=True)
    for unit in (release / "deploy" / "systemd").glob("*"):
        text = re.sub("|".join(places), lambda it: str(places[it[0]]), unit.read_text())
        text = text.replace(f"User={USER}", f"User={user or USER}")
        (release / "systemd" / unit.name).write_text(text)


def _prepare_site(
    site: Path, models: Path, manifest: Manifest, owner: pwd.struct_passwd | None
) -> bool:
    """Whether it is new. One that exists keeps its settings, documents and records."""
    new = not any((site / name).exists() for name in ("config", "data"))
    folders = (site, site / "config", site / "corpus", site / "data")
    made = [folder for folder in folders if new and not folder.exists()]
    for folder in made:
        folder.mkdir(mode=0o700 if folder == site / "data" else 0o750, parents=True)
    if new and manifest["settings"]:
        made.append(site / "config" / "appliance.toml")
        made[-1].write_text(manifest["settings"], encoding="utf-8")
    if owner and new:
        for path in (site, *made):
            os.chown(path, owner.pw_uid, owner.pw_gid)
    # So that code and models are switched together.
    if not os.path.lexists(site / "models"):
        (site / "models").symlink_to(models)
    elif not ((site / "models").is_symlink() and (site / "models").readlink() == models):
        print(f"The site keeps its own models. To use the bundle's, set models.dir to {models}.")
    return new


def _link(path: Path, target: Path) -> None:
    draft = path.with_name(f".{path.name}")
    draft.unlink(missing_ok=True)
    draft.symlink_to(target)
    draft.replace(path)


def _run(*command: str | Path) -> None:
    # The server's own settings of pip, Python or a site have no say in what is installed.
    ignored = ("PIP_", "PYTHON", "APPLIANCE_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ignored)}
    env["PIP_CONFIG_FILE"] = os.devnull
    done = subprocess.run(command, env=env, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = (done.stderr.strip().splitlines() or [f"It ended with {done.returncode}."])[-1]
        raise RefusalError(f"The release does not work here, and was removed. {said}")
