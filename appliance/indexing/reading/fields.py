"""Labelled fields, such as "Versión: 2.1", and which fact of a document each label names."""

import re

from appliance.spanish.text import fold

_OF_IT = r"(?: del? (?:la )?(?:documento|politica|procedimiento|manual|circular|formato))?"
_LABELS = {
    "version": r"(?:(?:no\.?|num\.?|numero) de )?(?:version|revision|edicion|rev\.?|ver\.)"
    r"(?: vigente| actual)?",
    "issued": r"fecha|date|emitid[oa]|publicad[oa]|actualizad[oa]|(?:fecha de (?:la )?)?"
    r"(?:(?:ultima )?(?:emision|publicacion|actualizacion|modificacion|expedicion)"
    r"|ultima (?:reforma|revision))|fecha de (?:revision|version)",
    "effective": r"(?:fecha de )?(?:(?:inicio|periodo) de |entrada en )?(?:vigencia|vigor)"
    r"|(?:vigente|vigencia|en vigor|valid[oa]|entra en vigor|aplica)(?: desde| a partir)?"
    r"(?: de| del| el)?|fecha efectiva|fecha de aplicacion",
    "expires": r"(?:fecha de )?(?:(?:fin|termino) de (?:la )?vigencia|vencimiento|expiracion"
    r"|caducidad)|(?:vigente|vigencia|en vigor|valid[oa]) hasta(?: el)?|vence|expira",
    "code": r"codigo|clave|identificador|id",
    "replaces": r"(?:sustituye|reemplaza|deroga|abroga|cancela y sustituye|deja sin efectos?)"
    r"(?: al?)?",
    "title": r"titulo|title|documento|nombre del? (?:la )?(?:documento|politica|manual)",
    "other": r"(?:area|direccion|unidad)(?: \w+)?|responsable|propietario|dueno del proceso|proceso"
    r"|elaboro|reviso|autorizo|aprobo|(?:elaborado|revisado|autorizado|aprobado) por|estatus"
    r"|clasificacion|proxima revision|fecha de \w+(?: \w+)?|pagina|hoja",
}
_FACT = re.compile("|".join(f"(?P<{fact}>(?:{label}){_OF_IT})" for fact, label in _LABELS.items()))
_FIELD = re.compile(r"([A-ZÁÉÍÓÚ][^:,;]{0,40}): +(\S.*)")


def fact_named(label: str) -> str | None:
    """The key in `_LABELS` that this label stands for."""
    match = _FACT.fullmatch(fold(label).replace("_", " ").rstrip(": "))
    return match.lastgroup if match else None


def as_field(text: str) -> tuple[str, str] | None:
    """The label and the value of a text such as "Área responsable: Operaciones"."""
    match = _FIELD.fullmatch(text)
    return (match[1], match[2]) if match and match[1].count(" ") < 6 else None


def is_header_field(text: str) -> bool:
    field = as_field(text)
    return field is not None and fact_named(field[0]) is not None


def split_fields(text: str) -> list[str]:
    """One text for each field of a line such as "Código: POL-7 | Versión: 2"."""
    if text.count(": ") < 2 or len(text) > 400:
        return [text]
    starts = [0]
    for word in re.finditer(r"(?<= )[A-ZÁÉÍÓÚ]", text):
        before = text[starts[-1] : word.start()]
        if as_field(before) and is_header_field(text[word.start() :]):
            starts.append(word.start())
    fields = [
        text[a:b].rstrip(" ·|•—–/-;,") for a, b in zip(starts, [*starts[1:], None], strict=True)
    ]
    return fields if len(fields) > 2 or is_header_field(fields[0]) else [text]
