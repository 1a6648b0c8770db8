"""What a specialist found for one thing asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from appliance.answering.gate import Judgement
from appliance.knowledge.asks import Ask
from appliance.knowledge.facts import FactQuery
from appliance.knowledge.passages import Passage
from appliance.knowledge.processes import Process


@dataclass(frozen=True, slots=True)
class Facts:
    query: FactQuery
    rows: list[Process]
    probability: float


@dataclass(frozen=True, slots=True)
class Finding:
    ask: Ask
    facts: Facts | None = None
    passages: Sequence[Passage] = ()
    """Best first."""
    probability: float = 0.0
    """That the passages answer."""
    rivals: Mapping[int, float] = field(default_factory=dict)
    """Passages that give another value, by id, each with its own probability."""
    judgement: Judgement | None = None

    @property
    def conflict(self) -> bool:
        return bool(self.rivals)

    @property
    def answered(self) -> bool:
        return bool(self.facts or self.passages)
