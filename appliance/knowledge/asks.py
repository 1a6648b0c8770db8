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
    loose: bool = False
    """Its wording could as well ask for something that only a policy says."""


@dataclass(frozen=True, slots=True)
class Ask:
    query: Query
    hits: list[Hit]
    lookup: Lookup | None = None
