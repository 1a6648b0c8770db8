"""Installing models: `stage` prepares them beside the ones in use, and `activate` switches."""

import hashlib
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock

from appliance.errors import ApplianceError, ConflictError
from appliance.inference.installation import (
    RECORD,
    REMEDY,
    ROLES,
    FileRecord,
    Installation,
    Part,
    Role,
    read_installation,
    roles_in_use,
    sha256,
)
from appliance.inference.installed import load_model
from appliance.inference.language_model import LanguageModel
from appliance.inference.reference import reference_outputs
from appliance.knowledge.storage import flush
from appliance.provisioning.convert import convert
from appliance.provisioning.manifest import Listing, Manifest, read_manifest
from appliance.provisioning.sources import (
    HUB_NAME,
    RefusedError,
    local_path,
    stamp,
    weights_checksum,
)
from appliance.provisioning.tuning import delta_for
from appliance.settings.site import Site

Report = Callable[[str], None]

# Raise a number when that conversion changes, and the next fetch prepares the model again.
RECIPES: dict[Role, int] = {"language_model": 1, "embedder": 2, "reranker": 3}
PART = "part.json"


def fetch(
    site: Site,
    profile: str | None,
    report: Report,
    check: Callable[[Installation], None] = lambda _: None,
) -> Installation:
    """With everything in place this reads a few small files, writes nothing and calls nobody."""
    staged = stage(site, profile, report)
    check(staged)  # It raises to keep these models from being activated.
    activate(site, staged)
    return staged


def stage(site: Site, profile: str | None, report: Report) -> Installation:
    """Download and prepare what is missing. `Models(site, staged)` can try the result."""
    manifest, current = read_manifest(), read_installation(site.models)
    configured = site.settings.models.profile
    if profile and configured and profile != configured:
        raise ApplianceError(
            f"The setting models.profile names '{configured}', not '{profile}'. Change it."
        )
    chosen = profile or configured or (current.profile if current else None)
    try:
        return _stage(site, manifest, chosen or manifest.default, current, report)
    except RefusedError as refusal:
        if chosen or refusal.name not in manifest.profiles[manifest.default].values():
            raise
        report(
            f"The hub refused {refusal.name} ({refusal.status}), "
            f"so the '{manifest.fallback}' profile is installed instead."
        )
        return _stage(site, manifest, manifest.fallback, current, report)


def activate(site: Site, staged: Installation) -> None:
    """Switch in one rename. The models just replaced stay, for a server that is still running."""
    if staged == read_installation(site.models):
        return
    with _lock(site):
        if any(part.damaged(site.models, thorough=False) for part in staged.parts.values()):
            raise ConflictError(f"{site.models} changed while models were prepared. {REMEDY}")
        previous = read_installation(site.models) or staged
        _write(site.models / RECORD, staged.model_dump_json())
        kept = {part.folder for it in (staged, previous) for part in it.parts.values()}
        for role in ROLES:
            for record in site.models.glob(f"{role}-*/{PART}"):
                if record.parent.name not in kept:
                    shutil.rmtree(record.parent)


def _stage(
    site: Site, manifest: Manifest, profile: str, current: Installation | None, report: Report
) -> Installation:
    if profile not in manifest.profiles:
        known = ", ".join(manifest.profiles)
        raise ApplianceError(f"There is no profile '{profile}'. Choose one of: {known}.")
    settings = site.settings.models
    # A model that this site does not use may serve another that shares the folder.
    before = current.parts if current and current.profile == profile else {}
    parts = {
        role: part
        for role, part in before.items()
        if role not in roles_in_use(settings) and not part.damaged(site.models, thorough=False)
    }
    missing: dict[Role, tuple[str, Path]] = {}
    # Download everything before preparing anything: a refusal should come early.
    for role in roles_in_use(settings):
        name = getattr(settings, role) or manifest.profiles[profile][role]
        listing = manifest.listing(name)
        folder = _expected_folder(site, role, name, listing, before.get(role))
        if part := _prepared(folder):
            parts[role] = part
        else:
            missing[role] = name, _obtain(site, name, listing, report)
    for role, (name, source) in missing.items():
        listing = manifest.listing(name)
        report(f"Preparing {name} (licence: {listing.licence}). {listing.notice or ''}".strip())
        with _lock(site):
            parts[role] = _prepare(site, role, name, listing, source)
    return Installation(profile=profile, parts=parts)


def _expected_folder(
    site: Site, role: Role, name: str, listing: Listing, installed: Part | None
) -> Path:
    """Where the model is if it is prepared already, worked out without reading its weights."""
    checksum = listing.sha256
    if installed and installed.source == name:
        checksum = checksum or installed.tuned_from or installed.checksum
        # A bundle carries a prepared model without the local files that it was made from.
        carried = installed.from_path and not local_path(name, site.root)
        if carried and (site.settings.models.tuned or not installed.tuned_from):
            return site.models / installed.folder
    return _folder(site, role, name, listing, _delta(site, checksum))


def _folder(site: Site, role: Role, name: str, listing: Listing, delta: Path | None) -> Path:
    """Named for all that decides its content, so that it is prepared once and never rewritten."""
    local = local_path(name, site.root)
    identity = repr((RECIPES[role], name, stamp(local) if local else listing.revision))
    return site.models / f"{role}-{_digest(identity + (sha256(delta) if delta else ''))[:12]}"


def _delta(site: Site, checksum: str | None) -> Path | None:
    return delta_for(checksum) if site.settings.models.tuned else None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _prepared(folder: Path) -> Part | None:
    with suppress(FileNotFoundError, ValueError):
        part = Part.model_validate_json((folder / PART).read_bytes())
        if not part.damaged(folder.parent, thorough=False):
            return part
    return None


def _obtain(site: Site, name: str, listing: Listing, report: Report) -> Path:
    if local := local_path(name, site.root):
        return local
    if not HUB_NAME.fullmatch(name):
        raise ApplianceError(
            f"There is no model at {site.root / name}. Give a path or a hub name in [models]."
        )
    try:
        from appliance.provisioning.download import download
    except ModuleNotFoundError:  # A serving install has no hub client.
        raise ApplianceError(
            f"{name} is not installed, and this install cannot download it. Carry it in a bundle."
        ) from None
    return download(name, listing, report)


def _prepare(site: Site, role: Role, name: str, listing: Listing, source: Path) -> Part:
    original = weights_checksum(source)
    delta = _delta(site, original)
    checksum = _digest(original + sha256(delta)) if delta else original
    folder = _folder(site, role, name, listing, delta)
    if part := _prepared(folder):  # Another fetch may have held the lock first.
        return part
    draft = site.models / ".preparing"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        convert(role, name, source, draft, delta)
        with ThreadPoolExecutor(1) as pool, ExitStack() as running:
            model = load_model(role, draft, checksum, site, pool)
            if isinstance(model, LanguageModel):
                running.callback(model.close)
            reference = reference_outputs(model)
        for path in draft.iterdir():
            flush(path)
        part = Part(
            source=name,
            from_path=local_path(name, site.root) is not None,
            licence=listing.licence,
            checksum=checksum,
            tuned_from=original if delta else None,
            folder=folder.name,
            files={path.name: FileRecord.of(path) for path in sorted(draft.iterdir())},
            reference=reference,
        )
        _write(draft / PART, part.model_dump_json())
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
        return part
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _lock(site: Site) -> FileLock:
    site.models.mkdir(parents=True, exist_ok=True)
    return FileLock(site.models / ".lock")


def _write(path: Path, text: str) -> None:
    draft = path.with_suffix(".new")
    draft.write_text(text, encoding="utf-8")
    flush(draft)
    draft.replace(path)
