"""A document as it was read: headed sentences in reading order."""

from dataclasses import dataclass
from datetime import date
from typing import Literal


@dataclass(frozen=True, slots=True)
class Sentence:
    """The unit that is searched and quoted.

    Positions count a document's sentences from 0.
    """

    text: str
    """Verbatim. An item's first sentence starts with its marker ("3.", "II.", "a)") but never
    with a bullet. A table row is one sentence: "Producto: Débito · Plazo: 10 días"."""
    headings: tuple[str, ...]
    """The path under the title, outermost first: ("Capítulo II. Comisiones", "Artículo 23 Bis")."""
    block: int
    """Sentences of one paragraph, list item or table row share this number."""
    kind: Literal["text", "item", "row"] = "text"
    group: int | None = None
    """For an item or a row, the position at which its list or table starts."""
    lead_in: int | None = None
    """For an item or a row, the position of the sentence that introduces its list or table.
    A nested list's lead-in is a sentence of the item above it."""
    step: bool = False
    """Its list or table is a sequence of steps."""
    clause: str = ""
    """How the law cites an item within its heading: "fracción II", "fracción II, inciso a)"."""
    page: int | None = None
    ocr: bool = False

    @property
    def section(self) -> str:
        return ", ".join(filter(None, (" › ".join(self.headings), self.clause)))


@dataclass(frozen=True, slots=True)
class Edition:
    """What a document's header fields or its sidecar file say of its version."""

    version: str | None = None
    issued: date | None = None
    """When this text was published or last amended."""
    effective: date | None = None
    expires: date | None = None
    """The last day in force."""
    code: str | None = None
    """The document's own key, such as POL-001."""
    replaces: tuple[str, ...] = ()
    """Codes, titles or file names."""


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    sentences: tuple[Sentence, ...]
    edition: Edition = Edition()
    pages: int | None = None
    warnings: tuple[str, ...] = ()
    """What was ambiguous or left out, each with its place and cause."""

    def antecedent(self, position: int) -> int | None:
        """The sentence that this one is read after: the one before it, or else its lead-in."""
        sentence = self.sentences[position]
        if position and self.sentences[position - 1].block == sentence.block:
            return position - 1
        return sentence.lead_in
