"""The language model's part in one turn's answer. With no job qualified it has none."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from appliance.answering.excerpts import Excerpts
from appliance.answering.findings import Finding
from appliance.answering.writing import evidence, rewriting
from appliance.answering.writing.checker import check
from appliance.answering.writing.qualification import Job
from appliance.errors import UnavailableError
from appliance.inference.installed import Models


@dataclass(frozen=True, slots=True)
class Writer:
    models: Models
    jobs: frozenset[Job]
    excerpts: Excerpts
    calls: list[dict[str, Any]] = field(default_factory=list)
    """For the trace. One that failed has an `error`."""

    def choose(self, findings: Sequence[Finding]) -> list[Finding]:
        if "evidence" not in self.jobs:
            return [*findings]
        return [self._chosen(f) if evidence.borderline(f) else f for f in findings]

    def reword(self, findings: Sequence[Finding], guidance: str = "") -> list[Finding]:
        """Findings to word the reply from, not to cite. None, after any fault."""
        if "rewriting" not in self.jobs or not (passages := rewriting.rewritable(findings)):
            return []
        with self._call("rewriting") as call:
            output = rewriting.ask_for_rewriting(self.models.language_model, passages, guidance)
            written = rewriting.read_written(output)
            fault = check(written, passages)
            # A trace is read by people too, so a refused text is not kept: only why it was refused.
            call |= {"accepted": False, **asdict(fault)} if fault else {"accepted": True}
            if not fault:
                call["output"] = output
                return rewriting.reworded(findings, passages, written)
        return []

    def _chosen(self, finding: Finding) -> Finding:
        with self._call("evidence") as call:
            chosen = evidence.ask_for_evidence(self.models.language_model, finding)
            call |= {"output": chosen.json, "probabilities": chosen.probabilities}
            return evidence.with_choice(finding, chosen.values[evidence.FIELD], self.excerpts)
        return finding

    @contextmanager
    def _call(self, job: Job) -> Iterator[dict[str, Any]]:
        """Records a call. If the model fails, the turn goes on without it."""
        call: dict[str, Any] = {"job": job}
        started = time.perf_counter()
        try:
            yield call
        except UnavailableError as error:
            call["error"] = str(error)
        call["milliseconds"] = round(1000 * (time.perf_counter() - started), 1)
        self.calls.append(call)
