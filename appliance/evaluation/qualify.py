"""Measures the language model at each job against the default, and stores what it earned."""

import math
import random
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from appliance.access.principal import COMMAND_LINE
from appliance.answering.excerpts import Excerpts
from appliance.answering.writing.checker import unnumbered
from appliance.answering.writing.evidence import borderline
from appliance.answering.writing.qualification import Job, Qualification, Verdict, store
from appliance.answering.writing.rewriting import rewritable
from appliance.answering.writing.writer import Writer
from appliance.errors import UnavailableError
from appliance.evaluation.cases import Case, read_cases
from appliance.evaluation.packaged_sites import PACKAGED, indexed_copy
from appliance.evaluation.report_curve import with_findings
from appliance.evaluation.runs import Result, play
from appliance.inference.installed import Models
from appliance.settings.calibration import Calibration, load_calibration
from appliance.settings.site import Site
from appliance.turn.assistant import Assistant

LEAST_TRIALS, MOST_REWRITINGS = 20, 40
MOST_CHANCE = 0.05
LEAST_ACCEPTED, LEAST_SHORTER = 0.9, 0.5
SLOWEST: dict[Job, int] = {"evidence": 2000, "rewriting": 5000}
"""The median call, in milliseconds."""
ENOUGH_BORDERLINE = 40
_QUOTING_KINDS = ("detail", "followup", "greeting_question", "unanswerable")


@dataclass(frozen=True, slots=True)
class Trial:
    """A case as the default answered it."""

    assistant: Assistant
    result: Result

    @property
    def borderline(self) -> bool:
        return any(map(borderline, self.result.turn.findings))

    def writer(self, job: Job) -> Writer:
        assistant = self.assistant
        view = assistant.view(COMMAND_LINE, assistant.site.today())
        return Writer(assistant.models, frozenset({job}), Excerpts(view, assistant.vocabulary))


def qualify(
    site: Site, models: Models, cases: Sequence[Case] | None, report: Callable[[str], None]
) -> Path:
    """With no cases, on a sample of the packaged banks'."""
    calibration = load_calibration(site, models.checksums, own=cases is not None)
    with tempfile.TemporaryDirectory() as scratch:
        if cases is None:
            report("Indexing the packaged banks and playing their cases takes some minutes.")
            trials = _packaged(Path(scratch), models, calibration)
        else:
            report(f"Playing {len(cases)} cases by the default.")
            assistant = Assistant(site, models, calibration)
            trials = [Trial(assistant, play(assistant, case)) for case in cases]
        verdicts: dict[Job, Verdict] = {
            "evidence": judge_evidence(trials),
            "rewriting": judge_rewriting(trials),
        }
    for job, verdict in verdicts.items():
        report(f"{job}: {'on' if verdict.qualified else 'off'}. {verdict.reason}")
    return store(site, Qualification(checksums=models.checksums, verdicts=verdicts))


def judge_evidence(trials: Sequence[Trial]) -> Verdict:
    trials = [trial for trial in trials if trial.borderline]
    if len(trials) < LEAST_TRIALS:
        return _too_few(len(trials), "are borderline")
    mendable = sum(not trial.result.right for trial in trials)
    mended = spoilt = right_gained = 0
    times: list[float] = []
    # Those that it can only spoil go first, so that a failure is certain early.
    for trial in sorted(trials, key=lambda trial: not trial.result.right):
        if _chance(mended + mendable, spoilt) > MOST_CHANCE:
            break
        before, writer = trial.result, trial.writer("evidence")
        after = with_findings(before, writer.choose(before.turn.findings), writer.excerpts.view)
        times += _times(writer)
        mendable -= not before.right
        mended += _merit(after) > _merit(before)
        spoilt += _merit(after) < _merit(before)
        right_gained += (after.answered and after.right) - (before.answered and before.right)
    tally = f"Of {len(trials)} borderline cases it mended {mended} and spoilt {spoilt}"
    if _chance(mended, spoilt) > MOST_CHANCE:
        left = f", with {mendable} left to mend" if mendable else ""
        return Verdict(qualified=False, reason=f"{tally}{left}: not better beyond chance.")
    if right_gained < 0:
        return Verdict(qualified=False, reason=f"{tally}, but fewer answers are right.")
    return _timed("evidence", tally, times)


def judge_rewriting(trials: Sequence[Trial]) -> Verdict:
    trials = [t for t in trials if t.result.right and rewritable(t.result.turn.findings)]
    if len(trials) < LEAST_TRIALS:
        return _too_few(len(trials), "have a right answer that may be rewritten")
    count = min(len(trials), MOST_REWRITINGS)
    refused: Counter[str] = Counter()
    no_shorter = 0
    times: list[float] = []
    for tried in range(1, count + 1):
        trial = trials[(tried - 1) * len(trials) // count]
        before, writer = trial.result, trial.writer("rewriting")
        guidance = trial.assistant.domain(before.turn.reply.domain).instructions
        worded = writer.reword(before.turn.findings, guidance)
        after = with_findings(before, worded, writer.excerpts.view) if worded else before
        times += _times(writer)
        if not writer.calls[0]["accepted"]:
            refused[writer.calls[0]["check"]] += 1
        no_shorter += _length(after) >= _length(before)
        checks = ", ".join(f"{name} {n}" for name, n in refused.most_common())
        tally = (
            f"Of {tried} rewritings the checker refused {refused.total()}"
            f"{f' ({checks})' if checks else ''}, and {tried - no_shorter} were shorter"
        )
        if count - refused.total() < LEAST_ACCEPTED * count:
            reason = f"{tally}: {LEAST_ACCEPTED:.0%} of {count} have to pass."
            return Verdict(qualified=False, reason=reason)
        if count - no_shorter < LEAST_SHORTER * count:
            reason = f"{tally}: {LEAST_SHORTER:.0%} of {count} have to be."
            return Verdict(qualified=False, reason=reason)
        # A case's `evidence` is a piece of its source, which a rewriting need not repeat.
        if before.case.contains and not after.right:
            reason = f"{tally}, but case {before.case.id} is no longer right."
            return Verdict(qualified=False, reason=reason)
    return _timed("rewriting", tally, times)


def _packaged(scratch: Path, models: Models, calibration: Calibration) -> list[Trial]:
    """In a fixed random order, until enough are borderline: few turns are."""
    cases = [
        (assistant, case)
        for path in sorted(PACKAGED.glob("banco_*/cases.jsonl"))
        for assistant in [
            Assistant(indexed_copy(path.parent, scratch, models), models, calibration)
        ]
        for case in read_cases(path)
        if case.kind in _QUOTING_KINDS
    ]
    random.Random(0).shuffle(cases)
    trials: list[Trial] = []
    for assistant, case in cases:
        trials.append(Trial(assistant, play(assistant, case)))
        if sum(trial.borderline for trial in trials) == ENOUGH_BORDERLINE:
            break
    return trials


def _chance(mended: int, spoilt: int) -> float:
    """That a coin would do as well: the one-sided sign test."""
    changed = mended + spoilt
    return sum(math.comb(changed, n) for n in range(spoilt + 1)) / (1 << changed)


def _merit(result: Result) -> int:
    """Silence is worse than a right reply, and better than a bad answer."""
    return 1 if result.right else -1 if result.answered else 0


def _length(result: Result) -> int:
    """Without clause numbers, which a copy would get credit for dropping."""
    shown = {p.id: p for finding in result.turn.findings for p in finding.passages}
    return sum(len(unnumbered(passage)) for passage in shown.values())


def _times(writer: Writer) -> list[float]:
    """A call that failed says nothing of the model's skill, so no verdict is stored."""
    for call in writer.calls:
        if "error" in call:
            raise UnavailableError(f"Qualification stopped and changed nothing. {call['error']}")
    return [call["milliseconds"] for call in writer.calls]


def _timed(job: Job, tally: str, times: Sequence[float]) -> Verdict:
    median = statistics.median(times)
    reason = f"{tally}. The median call took {median:.0f} ms, of {SLOWEST[job]} allowed."
    return Verdict(qualified=median <= SLOWEST[job], reason=reason)


def _too_few(count: int, what: str) -> Verdict:
    reason = f"Only {count} cases {what}, and it takes {LEAST_TRIALS}. Give more cases."
    return Verdict(qualified=False, reason=reason)
