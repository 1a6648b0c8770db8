"""The file beside a document, FILE.ext.toml, that overrides what its header says."""

import tomllib
from dataclasses import replace
from datetime import date
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from appliance.errors import ApplianceError
from appliance.indexing.reading.decoding import read_text
from appliance.knowledge.documents import Document
from appliance.spanish.dates import find_dates


class _Sidecar(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    title: str | None = None
    version: str | int | None = None
    code: str | None = None
    issued: date | str | None = None
    effective: date | str | None = None
    expires: date | str | None = None
    replaces: list[str] | str | None = None


def with_sidecar(document: Document, path: Path) -> Document:
    """The document read from `path`, with whatever its sidecar file sets."""
    file = path.with_name(f"{path.name}.toml")
    if not file.is_file():
        return document
    try:
        # As a float, version 2.10 would become 2.1.
        given = _Sidecar.model_validate(tomllib.loads(read_text(file), parse_float=str))
    except tomllib.TOMLDecodeError as error:
        raise ApplianceError(f"{file.name} is not valid TOML: {error}. Correct it.") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise ApplianceError(
            f"{file.name}, key `{first['loc'][0]}`: {first['msg']}. "
            f"Its keys are {', '.join(_Sidecar.model_fields)}."
        ) from None
    old = document.edition
    replaces = [given.replaces] if isinstance(given.replaces, str) else given.replaces
    edition = replace(
        old,
        version=old.version if given.version is None else str(given.version) or None,
        code=old.code if given.code is None else given.code or None,
        issued=_date(given.issued, old.issued, file),
        effective=_date(given.effective, old.effective, file),
        expires=_date(given.expires, old.expires, file),
        replaces=old.replaces if replaces is None else tuple(filter(None, replaces)),
    )
    if edition.effective and edition.expires and edition.expires < edition.effective:
        raise ApplianceError(
            f"With {file.name} the document expires on {edition.expires}, before it takes effect "
            f"on {edition.effective}. Correct either date."
        )
    settled = tuple(f"(`{key}`)" for key in given.model_fields_set)
    warnings = tuple(text for text in document.warnings if not any(key in text for key in settled))
    return replace(
        document, title=given.title or document.title, edition=edition, warnings=warnings
    )


def _date(given: date | str | None, old: date | None, file: Path) -> date | None:
    if not isinstance(given, str):
        return given or old
    found = find_dates(given)
    if given and (len(found) != 1 or found[0].ambiguous):
        raise ApplianceError(
            f'{file.name}: "{given}" is not one clear date. Write it as 2027-03-31.'
        )
    return found[0].value if found else None
