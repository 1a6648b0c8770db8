"""Keeps a procedure's values out of the stored turn where masking could not know them.

Masking goes by shape, and a name or an address has none. The values themselves are sealed, in
the conversation's state and in the case.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from appliance.flows.definition import Flow
from appliance.flows.run import Run
from appliance.spanish.identifiers import find_identifiers
from appliance.turn.reply import Reply

_SHAPELESS = ("text", "postal_code")
# Half a card number or a CURP, which a validator has just refused.
_FRAGMENT = re.compile(r"(?<![\w$,.])(?:[^\W\d]*\d[ -]?){6,}\w*(?![,.]\d)")


@dataclass(frozen=True, slots=True)
class Privacy:
    labels: Mapping[str, str]
    """The label that stands in for each value."""
    just_refused: bool

    @classmethod
    def of(cls, flows: Mapping[str, Flow], before: Run | None, after: Run | None) -> Self:
        labels = {
            value: step.label
            for run in (before, after)
            if run and run.flow in flows
            for key, value in (*run.values.items(), *run.proposed.items())
            if value and (step := flows[run.flow].fields.get(key)) and step.type in _SHAPELESS
        }
        return cls(labels, bool(after and after.failures))

    def message(self, text: str) -> str:
        text = self._hidden(text)
        refused = self.just_refused and not find_identifiers(text)
        return _FRAGMENT.sub("[…]", text) if refused else text

    def reply(self, reply: Reply) -> Reply:
        if (progress := reply.procedure) is None:
            return reply
        entries = tuple(replace(e, value=self._hidden(e.value)) for e in progress.entries)
        return replace(
            reply,
            response=self._hidden(reply.response),
            procedure=replace(progress, entries=entries),
        )

    def _hidden(self, text: str) -> str:
        if not self.labels:
            return text
        values = "|".join(map(re.escape, sorted(self.labels, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{values})(?!\w)", lambda m: f"[{self.labels[m[0]]}]", text)
