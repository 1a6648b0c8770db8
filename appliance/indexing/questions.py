"""Asks the site's standing questions of the old snapshot and the new, and lists what changed."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.evaluation.cases import Case, read_cases
from appliance.evaluation.runs import Result, play
from appliance.inference.installed import Models
from appliance.knowledge.pointer import Pointer, Published
from appliance.knowledge.report import QuestionChange
from appliance.knowledge.shelf import Shelf
from appliance.settings.site import Site
from appliance.turn.assistant import Assistant


def changed_answers(
    site: Site, models: Models, file: Path, pointer: Pointer
) -> list[QuestionChange]:
    """Those that are no longer right come first. With no old snapshot, only the wrong ones."""
    cases = read_cases(file)
    old: Sequence[Result | None] = [None] * len(cases)
    if pointer.previous:
        with suppress(ApplianceError):  # It may be of another embedder.
            old = _play_all(site, models, cases, pointer.previous)
    changes = [
        QuestionChange(
            id=new.case.id,
            question=new.case.turns[-1],
            old=was.turn.reply.response if was else None,
            new=new.turn.reply.response,
            was_right=was.right if was else None,
            is_right=new.right,
        )
        for was, new in zip(old, _play_all(site, models, cases, pointer.current), strict=True)
        if (_differ(was, new) if was else not new.right)
    ]
    return sorted(changes, key=lambda change: change.is_right)


def _differ(old: Result, new: Result) -> bool:
    return old.turn.reply.response != new.turn.reply.response or old.right != new.right


def _play_all(
    site: Site, models: Models, cases: Sequence[Case], snapshot: Published
) -> list[Result]:
    shelf = Shelf(site.data, models.checksums["embedder"], pinned=snapshot)
    assistant = Assistant(site, models, shelf=shelf)
    return [play(assistant, case) for case in cases]
