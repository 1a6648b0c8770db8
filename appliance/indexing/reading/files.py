"""Reading any supported file into a document."""

import importlib
from pathlib import Path, PurePath

from appliance.errors import ApplianceError
from appliance.indexing.reading.blocks import Block, Content, Paragraph, paragraphs_in
from appliance.indexing.reading.edition import header_texts, labelled_fact, read_edition
from appliance.indexing.reading.faults import explained
from appliance.indexing.reading.fields import as_field
from appliance.indexing.reading.sidecar import with_sidecar
from appliance.indexing.reading.structure import build_sentences, unpack
from appliance.indexing.reading.titles import find_title
from appliance.knowledge.documents import Document
from appliance.spanish.text import tidy

__all__ = [
    "READER_VERSION",
    "is_ignored",
    "read_document",
    "reader_of",
    "title_from_name",
    "with_sidecar",
]

READER_VERSION = 5
"""Raise it when the same file would be read differently, so that cached parses are dropped."""

_READERS = {
    ".csv": "delimited",
    ".docx": "word",
    ".htm": "html",
    ".html": "html",
    ".markdown": "markdown",
    ".md": "markdown",
    ".pdf": "pdf",
    ".pptx": "slides",
    ".txt": "plain_text",
    ".xlsx": "workbook",
}


def is_ignored(path: Path) -> bool:
    """Whether the file's name shows it to be a lock, hidden, temporary or sidecar file."""
    name = path.name.lower()
    return (
        name.startswith((".", "~$"))
        or name.endswith((".toml", ".tmp", "~"))
        or name in ("thumbs.db", "ehthumbs.db", "desktop.ini")
    )


def reader_of(path: Path) -> str:
    """The module that reads files with this extension, in any case."""
    if reader := _READERS.get(path.suffix.lower()):
        return reader
    raise ApplianceError(
        f"Its format ({path.suffix or 'no extension'}) is unsupported. "
        "Save it as PDF, DOCX, XLSX, CSV, PPTX, HTML, Markdown or text."
    )


def title_from_name(path: PurePath) -> str:
    return tidy(path.stem.replace("_", " "))


def read_document(path: Path) -> Document:
    """The file's own content; `with_sidecar` adds what lies beside it.

    Raises ApplianceError with the cause. The caller names the file.
    """
    reader = reader_of(path)
    with explained(path):
        content: Content = importlib.import_module(f"{__package__}.{reader}").read(path)
    blocks, margins = unpack(content.blocks), unpack(content.margins)
    title = find_title(blocks, margins) or title_from_name(path)
    around = list(dict.fromkeys(paragraph.text for paragraph in paragraphs_in(margins)))
    sentences = build_sentences([*_margin_fields(around, blocks), *blocks], title)
    if not sentences:
        raise ApplianceError("It is empty: no text was found in it. Replace it or remove it.")
    edition, warnings = read_edition([*header_texts(sentences), *around])
    return Document(title, tuple(sentences), edition, content.pages, (*content.warnings, *warnings))


def _margin_fields(margins: list[str], blocks: list[Block]) -> list[Paragraph]:
    """The version fields that only a running header prints, so that they can be quoted once."""
    printed = {paragraph.text for paragraph in paragraphs_in(blocks[:40])}
    return [
        Paragraph(text)
        for text in margins
        if as_field(text) and labelled_fact(text) and text not in printed
    ]
