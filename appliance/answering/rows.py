"""Has the reranker read a row of the process table, for a question that only describes it."""

import math
from dataclasses import replace

from appliance.answering import wording
from appliance.answering.gate import Gate
from appliance.knowledge.asks import Ask, Lookup
from appliance.knowledge.facts import find_facts
from appliance.knowledge.view import View
from appliance.settings.calibration import log_share, probability

_HOPELESS = 0.005


def second_look(ask: Ask, view: View, gate: Gate) -> Lookup | None:
    """The lookup with a new probability. "Se le acabaron los cheques, ¿quién ve eso?" has none of
    its process's words, so matching words cannot tell it from a process that the table lacks."""
    lookup, weights = ask.lookup, gate.calibration.row
    if not gate.reranker or not weights:
        return None
    if not lookup or not lookup.facts or lookup.probability < _HOPELESS:
        return None
    rows = find_facts(view.snapshot, lookup.facts)
    if lookup.across or len(rows) != 1:
        return None
    text = wording.say("row_as_read", name=rows[0].name, facts=wording.facts(rows[0], view))
    features = {
        "reranker": float(gate.reranker.score(ask.query.text, [text])[0]),
        "words": log_share(lookup.probability),
        "loose": lookup.loose,
        "deadline": lookup.deadline,
        "left": math.log1p(len(lookup.left)),
        "domain": lookup.features.get("domain", 0.0),
    }
    return replace(lookup, features=features, probability=probability(weights, features))
