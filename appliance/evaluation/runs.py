"""Plays cases through the real pipeline, storing nothing."""

import time
from dataclasses import dataclass

from appliance.access.principal import COMMAND_LINE
from appliance.errors import ApplianceError
from appliance.evaluation.cases import Case
from appliance.turn.assistant import Assistant
from appliance.turn.pipeline import State, Turn, decide


@dataclass(frozen=True, slots=True)
class Result:
    case: Case
    turn: Turn
    milliseconds: float

    @property
    def answered(self) -> bool:
        return self.turn.reply.outcome == "answer"

    @property
    def right(self) -> bool:
        return self.case.is_right(self.turn.reply)


def play(assistant: Assistant, case: Case) -> Result:
    state, today = State(), assistant.site.today()
    for message in case.turns:
        start = time.perf_counter()
        try:
            turn = decide(assistant, COMMAND_LINE, message, state, today)
        except ApplianceError as error:
            raise ApplianceError(f"Case {case.id}: {error}") from None
        state = turn.state
    return Result(case, turn, 1000 * (time.perf_counter() - start))
