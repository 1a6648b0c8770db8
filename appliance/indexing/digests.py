"""Short keys that change whenever what they stand for does."""

import hashlib
from importlib.util import find_spec
from pathlib import Path


def digest(*parts: object) -> str:
    """Of values whose `repr` is the same in every process, which rules out sets."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def code_digest(*modules: str) -> str:
    """Of some of this package's modules, without importing them.

    An upgrade that changes them redoes their work, with no version number to remember.
    """
    specs = (find_spec(f"appliance.{module}") for module in modules)
    return digest(*(Path(spec.origin).read_bytes() for spec in specs if spec and spec.origin))
