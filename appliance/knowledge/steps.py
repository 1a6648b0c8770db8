"""Finds the procedure that a question is about, whole."""

import re
from collections.abc import Iterable, Sequence

from appliance.knowledge.passages import Passage
from appliance.knowledge.query import Query
from appliance.knowledge.search import Hit, coverage
from appliance.knowledge.view import View

_NUMBER = re.compile(r"(?:\w{1,6}\.?:? )?(?:\d+\.)*?(\d+)(?!\.?\d)")


def find_steps(
    query: Query, hits: Sequence[Hit], view: View, sources: Iterable[int]
) -> list[Passage]:
    """The steps whose heading and lead-in best match; of equals, the longest."""
    procedures = [steps for source in sources for steps in _procedures(view, source)]

    def fit(steps: list[Passage]) -> float:
        ids = {step.id for step in steps}
        found = sum(hit.share for hit in hits if hit.passage.id in ids)
        return coverage(query.terms, steps[0].caption_stems) + 0.1 * found + 0.01 * len(steps[:20])

    return max(procedures, key=fit, default=[])


def _procedures(view: View, source: int) -> list[list[Passage]]:
    procedures: list[list[Passage]] = []
    for start in view.step_lists(source):
        if procedures and start <= procedures[-1][-1].position:
            continue
        steps = view.list_at(source, start)
        # Phases under their own headings are one procedure when their numbering runs on.
        if procedures and _number(steps[0]) - 1 == max(map(_number, procedures[-1])) > 0:
            procedures[-1] += steps
        else:
            procedures.append(steps)
    return procedures


def _number(step: Passage) -> int:
    match = _NUMBER.match(step.sentence.text)
    return int(match[1]) if match else 0
