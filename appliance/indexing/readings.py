"""What reading a file gave, short of its sentences: enough to plan a snapshot."""

from pydantic import BaseModel, TypeAdapter

from appliance.knowledge.documents import Edition, Sentence
from appliance.knowledge.processes import ProcessTable
from appliance.settings.indexing import IndexingSettings

SENTENCES = TypeAdapter(tuple[Sentence, ...])


class Request(BaseModel, frozen=True):
    file: str
    as_table: bool
    limits: IndexingSettings


class Reading(BaseModel, frozen=True):
    fault: str | None = None
    passing: bool = False
    """The fault may be the machine's, so the next run tries again."""
    title: str | None = None
    """None when the document prints none, and so takes its file's name."""
    edition: Edition = Edition()
    pages: int | None = None
    warnings: tuple[str, ...] = ()
    sentences: int = 0
    identifiers: int = 0
    content: str = ""
    """A digest of its sentences."""
    wording: str = ""
    """A digest of its words alone, without the header's fields."""
    sketch: str = ""
    table: ProcessTable | None = None
