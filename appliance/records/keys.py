"""The keys of the records, and the sealing of values with them."""

import base64
import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import Connection

from appliance.errors import ApplianceError, UnavailableError

FOLDER = "keys"
_KEY_BYTES, _NONCE_BYTES = 32, 12


@dataclass(frozen=True, slots=True)
class Keys:
    audit: bytes = field(repr=False)
    seal: bytes = field(repr=False)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(b"fingerprint" + self.audit + self.seal).hexdigest()


def load_keys(data: Path, *, create: bool) -> Keys:
    """Only a new database may `create` them: a new key would orphan what the old one protects."""
    return Keys(*(_load(data / FOLDER / name, create) for name in ("audit.key", "seal.key")))


def keys_of(db: Connection) -> Keys:
    keys: Keys = db.get_execution_options()["keys"]
    return keys


def seal(db: Connection, text: str, context: str) -> str:
    """`context` names the value's record, so that a sealed value cannot be moved to another."""
    nonce = secrets.token_bytes(_NONCE_BYTES)
    sealed = AESGCM(keys_of(db).seal).encrypt(nonce, text.encode(), context.encode())
    return base64.b64encode(nonce + sealed).decode()


def unseal(db: Connection, sealed: str, context: str) -> str:
    try:
        raw = base64.b64decode(sealed)
        nonce, body = raw[:_NONCE_BYTES], raw[_NONCE_BYTES:]
        return AESGCM(keys_of(db).seal).decrypt(nonce, body, context.encode()).decode()
    except (InvalidTag, ValueError):
        raise UnavailableError(
            "A sealed value in the records was altered. Restore the records from a backup."
        ) from None


def _load(path: Path, create: bool) -> bytes:
    if create and not path.exists():
        _create(path)
    remedy = "Restore it from a backup: the records cannot be read without it."
    if not path.exists():
        raise ApplianceError(f"The key {path} is missing. {remedy}")
    if path.stat().st_mode & 0o007:
        raise ApplianceError(f"Anyone on this machine can use {path}. Run `chmod 600` on it.")
    key = path.read_bytes()
    if len(key) != _KEY_BYTES:
        raise ApplianceError(f"The key {path} is damaged. {remedy}")
    return key


def _create(path: Path) -> None:
    """Whole or not at all, and only once however many processes start together."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
        draft.write(secrets.token_bytes(_KEY_BYTES))
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
