"""What routing hands to a specialist: each thing asked, and where its answer may be."""

from dataclasses import dataclass

from appliance.knowledge.facts import FactQuery
from appliance.knowledge.passages import Passage
from appliance.knowledge.query import Query
from appliance.knowledge.search import Hit
from appliance.settings.calibration import Features


@dataclass(frozen=True, slots=True)
class Lookup:
    """A reading of a question as asking for table facts, or for a whole procedure."""

    facts: FactQuery | None
    steps: tuple[Passage, ...]
    features: Features
    probability: float
    loose: bool
    """Its wording could as well ask for something that only a policy says."""
    left: tuple[str, ...]
    """Words of the question that this reading does not account for."""
    particular: bool
    """Those words, or the story's, may name a case that has a rule of its own."""
    deadline: bool
    """It asks how long something takes, and not for the average."""

    @property
    def across(self) -> bool:
        """It asks across processes, and so belongs to no one domain."""
        return bool(self.facts and not self.facts.processes)


@dataclass(frozen=True, slots=True)
class Ask:
    query: Query
    hits: list[Hit]
    lookup: Lookup | None = None
