"""Turns the training sites into questions with their right and wrong sentences."""

import random
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from appliance.access.principal import COMMAND_LINE
from appliance.evaluation.cases import read_cases
from appliance.evaluation.packaged_sites import indexed_copy, prior
from appliance.inference.installed import Models
from appliance.knowledge.passages import Passage
from appliance.knowledge.query import query_text
from appliance.routing.context import Topic
from appliance.turn.assistant import Assistant

SITES = Path(__file__).with_name("sites")
INTENTS = Path(__file__).with_name("intents")
CHATTER = Path(__file__).with_name("chatter.txt").read_text(encoding="utf-8").splitlines()[1:]
_CHATTY, _SHORT_QUERY = 0.2, 30


@dataclass(frozen=True)
class Example:
    site: str
    query: str
    right: list[Passage]
    """Empty for a near miss."""
    wrong: list[Passage]
    """What the first stage found instead, best first."""
    document: list[Passage]
    """All of the document that holds the first right sentence."""

    def as_asked(self) -> str:
        """The query, now and then after a story that has nothing to do with it."""
        chatty = random.random() < _CHATTY and len(self.query.split()) < _SHORT_QUERY
        return f"{random.choice(CHATTER)} {self.query}" if chatty else self.query


def examples_of(folder: Path, models: Models) -> list[Example]:
    with tempfile.TemporaryDirectory() as scratch:
        site = indexed_copy(folder, Path(scratch), models)
        desk, view = Assistant(site, models, prior()).open_desk(COMMAND_LINE, site.today())
    documents = {source.name: view.passages(key) for key, source in view.sources.items()}
    examples = []
    for case in (case for path in sorted(folder.glob("*.jsonl")) for case in read_cases(path)):
        *earlier, last = (desk.read(turn, view).text for turn in case.turns)
        topic = Topic(None, earlier[-1], earlier[-1]) if earlier else Topic()
        _, ask = desk.gather(desk.read(case.turns[-1], view), topic, view)
        document = documents.get(case.source or "", [])
        right = [passage for passage in document if case.is_evidence(passage.sentence.text)]
        wrong = [hit.passage for hit in ask.hits[:12] if not _partly_right(hit.passage, right)]
        if right or not case.answerable:
            query = query_text(" ".join(earlier), last)
            examples.append(Example(folder.name, query, right, wrong, document))
    return examples


def intent_families() -> list[list[list[str]]]:
    """For each file, the messages of each of its intents, which are easily mistaken."""
    return [
        list(tomllib.loads(path.read_text(encoding="utf-8")).values())
        for path in sorted(INTENTS.glob("*.toml"))
    ]


def _partly_right(passage: Passage, right: list[Passage]) -> bool:
    """A list and its lead-in are quoted together, so neither is a wrong answer for the other."""
    return any(
        passage.source == other.source
        and (
            passage.position in (other.position, other.sentence.lead_in)
            or passage.sentence.lead_in == other.position
        )
        for other in right
    )
