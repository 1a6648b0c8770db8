"""Small JSON files that are private to the site's user, and never seen half written."""

import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from appliance.errors import ApplianceError

M = TypeVar("M", bound=BaseModel)


def private_folder(path: Path) -> Path:
    if not path.parent.is_dir():
        private_folder(path.parent)
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def flush(path: Path) -> None:
    """Put a file, or a folder's names, on the disk, so that a power cut cannot undo them."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def store(path: Path, value: BaseModel) -> None:
    draft = private_folder(path.parent) / f"{path.name}.draft"
    draft.touch(mode=0o600)
    draft.write_text(value.model_dump_json(), encoding="utf-8")
    flush(draft)
    draft.replace(path)
    flush(path.parent)


def load(path: Path, model: type[M], remedy: str) -> M | None:
    """None if there is no such file. `remedy` is what to do about a damaged one."""
    try:
        return model.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except PermissionError:
        raise ApplianceError(
            f"{path} belongs to another user. Run every command as the site's owner."
        ) from None
    except ValidationError:
        raise ApplianceError(f"{path} is damaged. {remedy}") from None
