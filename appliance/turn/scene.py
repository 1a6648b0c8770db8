"""What the stages of one turn share, and what each hands back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from appliance.answering.findings import Finding
from appliance.answering.writing.writer import Writer
from appliance.flows.context import Context
from appliance.flows.definition import Flow
from appliance.flows.hearing import is_only
from appliance.flows.run import Run, Submission
from appliance.knowledge.view import View
from appliance.routing.desk import Decision, Desk
from appliance.spanish.sayings import Sayings
from appliance.stopwatch import Stopwatch
from appliance.turn.assistant import Assistant
from appliance.turn.reply import Reply
from appliance.turn.state import Standing, State

say = Sayings(Path(__file__).with_name("wording.toml"))


@dataclass(frozen=True, slots=True)
class Scene:
    assistant: Assistant
    desk: Desk
    view: View
    context: Context
    standing: Standing
    watch: Stopwatch
    writer: Writer

    def says(self, command: str, text: str) -> bool:
        return is_only(command, text, self.context.vocabulary)

    def flow_of(self, run: Run | None) -> Flow | None:
        """None too if the procedure has since been removed or barred."""
        flows = self.assistant.startable()
        return next((flow for flow in flows if run and flow.id == run.flow), None)


@dataclass(frozen=True, slots=True)
class NewCase:
    folio: str
    flow: Flow
    submission: Submission


@dataclass(frozen=True, slots=True)
class OpenTicket:
    queue: str


@dataclass(frozen=True, slots=True)
class LeaveTicket:
    id: int


Effect = NewCase | OpenTicket | LeaveTicket


@dataclass(frozen=True, slots=True)
class Result:
    reply: Reply
    state: State
    decision: Decision | None = None
    findings: Sequence[Finding] = ()
    effect: Effect | None = None
