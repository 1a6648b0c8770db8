"""Picks a procedure's values out of free text, leaving alone whatever is in doubt."""

import re
from collections import Counter

from appliance.flows.context import Context
from appliance.flows.definition import Collect, Flow
from appliance.flows.validators import amounts_apart, options_named, read_value
from appliance.spanish.identifiers import find_identifiers
from appliance.spanish.text import words

_REACH = 60  # Characters on each side of a number in which the words about it lie.


def mentioned(flow: Flow, text: str, context: Context) -> dict[str, str]:
    fields = [step for step in flow.fields.values() if step.prefill]
    # With two dates to collect, nothing says which of them "ayer" is.
    of_type = Counter(step.type for step in fields)
    values = {}
    for step in fields:
        if step.type != "choice" and of_type[step.type] > 1:
            continue
        candidates = set(_candidates(step, text, context))
        value = read_value(step, candidates.pop(), context) if len(candidates) == 1 else None
        if value and isinstance(value, str):
            values[step.id] = value
    return values


def _candidates(step: Collect, text: str, context: Context) -> list[str]:
    phrases = context.vocabulary.phrases
    match step.type:
        case "choice":
            return [option.label for option in options_named(step, text, context.vocabulary)]
        case "date":
            return [text]
        case "amount":
            rest, amounts = amounts_apart(text, context.today)
            likely = [amount for amount in amounts if amount.marked] or [
                amount
                for amount in amounts
                if phrases["before_money"].found_in(words(rest[: amount.start][-_REACH:])[-1:])
                and not phrases["after_other_number"].length_at(words(rest[amount.end :][:_REACH]))
            ]
            return [rest[amount.start : amount.end] for amount in likely]
        case "postal_code":
            said = words(text)
            after = (said[s.stop : s.stop + 2] for s in phrases["before_postal_code"].spans(said))
            return [word for near in after for word in near if re.fullmatch("[0-9]{5}", word)]
        case kind:
            return [found.value for found in find_identifiers(text) if found.kind == kind]
