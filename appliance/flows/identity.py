"""Finds a person's details in the OCR text of a voter card (INE) or a CURP certificate."""

import re
from collections.abc import Iterator, Sequence

from appliance.spanish.identifiers import Kind, problem_with
from appliance.spanish.text import fold

# What each position holds: a letter, a digit, or either.
_LAYOUTS: dict[Kind, str] = {"curp": "AAAA999999AAAAAA?9", "ine": "AAAAAA99999999A999"}
_AS_DIGIT = str.maketrans("OQDILZSGB", "000112568")
_AS_LETTER = str.maketrans("012568", "OIZSGB")
_LABEL = re.compile(
    r"\b(?:nombre|domicilio|clave|curp|fecha de|sexo|seccion|vigencia|emision|ano de|entidad de)\b"
)
# Printed to the right of the name, so OCR joins them to its lines.
_BESIDE_NAME = re.compile(r"(?i)fecha de nacimiento|sexo\W*[HMX]?\b|[0-9/]{6,}")
_PARTICLES = {"DE", "DEL", "LA", "LAS", "LOS", "Y"}


def read_identity(text: str) -> dict[str, str]:
    """By the names that `scan` takes in a step. Whatever is doubtful is left out."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    fields: dict[str, str] = {}
    for kind in _LAYOUTS:
        keys = {key for line in lines for key in _keys(kind, line)}
        if len(keys) == 1:
            fields[kind] = keys.pop()
    if not fields:
        return {}
    if curp := fields.get("curp"):
        century = "19" if curp[16].isdigit() else "20"
        fields["birth_date"] = f"{century}{curp[4:6]}-{curp[6:8]}-{curp[8:10]}"
    voter_card = bool(re.search("elector|para votar", fold(text)))
    cleaned = [_BESIDE_NAME.sub("", line).strip() for line in lines]
    name = [_name_in(line) for line in _under("nombre", cleaned, 3 if voter_card else 1)]
    if name and all(name):
        # The card prints the surnames first, one to a line.
        fields["name"] = " ".join([name[-1], *name[:-1]])
    if address := _under("domicilio", lines, 3):
        fields["address"] = ", ".join(address)
        if codes := re.findall(r"\b[0-9]{5}\b", fields["address"]):
            fields["postal_code"] = codes[-1]
    return fields


def _keys(kind: Kind, line: str) -> Iterator[str]:
    """OCR confuses O with 0 and I with 1; the layout says which was printed."""
    tokens = re.findall("[A-Z0-9]+", line.upper())
    layout = _LAYOUTS[kind]
    for first in range(len(tokens)):
        for last in range(first + 1, first + 4):
            if len(raw := "".join(tokens[first:last])) != len(layout):
                continue
            key = "".join(
                char.translate({"A": _AS_LETTER, "9": _AS_DIGIT}.get(held, {}))
                for char, held in zip(raw, layout, strict=True)
            )
            # A CURP's 17th character is nearly always 0 or A, and its check digit arbitrates.
            readings = (key[:16] + key[16:].translate(_AS_DIGIT), key)
            yield from [reading for reading in readings if not problem_with(kind, reading)][:1]


def _under(label: str, lines: Sequence[str], most: int) -> list[str]:
    """What follows a label, on its line and below, up to the next label."""
    for index, line in enumerate(lines):
        if match := re.search(rf"(?i)\b{label}\b(?:\(s\))?:?", line):
            block: list[str] = []
            for following in (line[match.end() :].strip(), *lines[index + 1 :]):
                if _LABEL.search(fold(following)) or len(block) == most:
                    break
                if len(following) > 2:
                    block.append(following)
            return block
    return []


def _name_in(line: str) -> str:
    """Names are printed in capitals; anything else on the line is the card's background."""
    found = re.findall(r"\b[A-ZÁÉÍÓÚÜÑ]+\b", line)
    return " ".join(word for word in found if len(word) > 1 or word in _PARTICLES)
