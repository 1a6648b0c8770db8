"""Checks of the processor, memory, disk and OCR program."""

import os
import platform
import shutil
from pathlib import Path

from PIL import Image, ImageDraw

from appliance.inference.installation import read_installation, roles_in_use
from appliance.inference.ocr import OcrMissingError, recognise_text
from appliance.operations.archives import files_under
from appliance.operations.bundling.installer import cpu_flags
from appliance.operations.bundling.wheels import baseline_flags
from appliance.operations.doctor.findings import GIGABYTE, Finding, failure, ok, warning
from appliance.records.database import FILE
from appliance.settings.site import Site

MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")
MOUNTS = Path("/proc/self/mounts")
_NETWORK = ("nfs", "cifs", "smb", "fuse.sshfs", "fuse.glusterfs", "ceph")


def cpu(site: Site) -> Finding:
    if missing := sorted(set(baseline_flags()) - cpu_flags()):
        return failure(
            f"This CPU lacks {', '.join(missing)}, which llama.cpp is built for. "
            "On a virtual machine, pass the host's CPU type through. Otherwise use a newer server."
        )
    cores, threads = len(os.sched_getaffinity(0)), site.settings.models.threads
    if threads > cores:
        return warning(f"{threads} threads compete for {cores} cores. Lower models.threads.")
    return ok(f"{platform.machine()}, {cores} usable cores.")


def memory(site: Site) -> Finding:
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if MEMORY_LIMIT.exists() and (limit := MEMORY_LIMIT.read_text().strip()).isdigit():
        total = min(total, int(limit))
    installed = read_installation(site.models)
    roles = roles_in_use(site.settings.models)
    parts = [part for role, part in installed.parts.items() if role in roles] if installed else []
    weights = sum(file.size for part in parts for file in part.files.values())
    serving = weights + GIGABYTE
    # The nightly index is a second process with its own models, and a parser beside it.
    both = 2 * serving + site.settings.indexing.max_memory_mb * 2**20
    text = f"{total / GIGABYTE:.1f} GB"
    if total < serving:
        return failure(f"{text} cannot hold the models. Give it {both / GIGABYTE:.1f} GB.")
    if total < both:
        return warning(
            f"{text} may run out while indexing. "
            f"Give it {both / GIGABYTE:.1f} GB, or lower indexing.max_memory_mb."
        )
    return ok(f"{text}.")


def disk(site: Site) -> Finding:
    folder = (site.data if site.data.exists() else site.root).resolve()
    mounts = [line.split() for line in MOUNTS.read_text().splitlines()]
    kinds = {Path(place.replace(r"\040", " ")): kind for _, place, kind, *_ in mounts}
    kind = next((kinds[place] for place in (folder, *folder.parents) if place in kinds), "")
    if kind.startswith(_NETWORK):
        return failure(f"{folder} is on {kind}, where SQLite is unsafe. Move it to a local disk.")
    # A backup copies the records once, and the index builds a snapshot beside the others.
    copied = (*site.data.glob(FILE), *files_under(site.data / "snapshots"))
    needed = GIGABYTE + sum(path.stat().st_size for path in copied)
    free = shutil.disk_usage(folder).free
    text = f"{free / GIGABYTE:.1f} GB free in {folder}"
    if free >= needed:
        return ok(f"{text}.")
    say = failure if free < GIGABYTE // 10 else warning
    return say(f"{text}. The index and the backup need {needed / GIGABYTE:.1f} GB. Free some.")


def ocr(site: Site) -> Finding:
    image = Image.new("L", (700, 100), 255)
    ImageDraw.Draw(image).text((20, 20), "Plazo de respuesta", font_size=48)
    try:
        read = recognise_text(image)
    except OcrMissingError as error:
        return warning(str(error))
    if "respuesta" not in read:
        return failure("tesseract misreads a plain line. Install it and its Spanish data again.")
    return ok("Reads Spanish.")
