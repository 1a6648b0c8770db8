"""Reading a TOML file into a validated model, with errors that name the file and the key."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from appliance.errors import ApplianceError

M = TypeVar("M", bound=BaseModel)


class Section(BaseModel):
    """A block of configuration. An unknown key is an error, since it is usually a typo."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ApplianceError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ApplianceError(f"{path} is not valid TOML: {error}. Correct that line.") from None


def validated(model: type[M], values: object, origin: object) -> M:
    """`values` as `model`; `origin` names where they were written."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            problem = f"unknown setting '{key}'. Remove it or correct its spelling."
        else:
            problem = f"'{key}': {first['msg'].removeprefix('Value error, ')}. Correct it."
        raise ApplianceError(f"{origin}: {problem}") from None
