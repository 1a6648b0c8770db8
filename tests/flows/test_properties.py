"""No sequence of messages submits a value that is invalid, or that was not shown and confirmed."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from appliance.flows.machine import accepts_scan, propose_scan
from appliance.flows.run import Run

# Written out, so that the validators are not their own judges.
VALID = {
    "card": ["4111111111111111", "5555555555554444"],
    "clabe": ["032180000118359719"],
    "curp": ["BOXW310820HNERXN09"],
    "rfc": ["XAXX010101000"],
    "phone": ["5555550100"],
    "email": ["buzon@example.com"],
    "postal_code": ["06600"],
}
GOOD = VALID | {
    "choice": ["3", "4"], "yes_no": ["no"], "amount": ["$1,500", "dos mil"],
    "date": ["ayer", "3 de enero"], "text": ["Texto de prueba suficiente"],
}  # fmt: skip
CONFIRMATIONS = ["sí", "1", "confirmo"]
NOISE = [
    *CONFIRMATIONS, "no", "2", "0", "-5", "atrás", "corregir", "continuar", "omitir", "mañana",
    "31/02/2027", "4111111111111112", "032180000118359710", "BOXW310820HNERXN08", "buzon@",
    "el monto es 0", "el monto es 77", "la fecha es mañana", "cambiar tipo a comisión",
    "la tarjeta es 4111111111111112", "la curp es BOXW", "¿cuánto tarda?", "sí, pero no", "¿sí?",
    "quiero hablar con una persona",
]  # fmt: skip
NEXT, WAIT, SCAN = "<what is asked>", "<five minutes>", "<scan>"
RUN = TypeAdapter(Run)
events = st.one_of(
    *(st.tuples(st.just(NEXT), st.integers(0, 1)).map(lambda pair: pair) for _ in range(4)),
    st.tuples(st.sampled_from([*NOISE, WAIT, SCAN]), st.just(0)),
    st.tuples(st.sampled_from([*NOISE, WAIT, SCAN]), st.just(1)),
    st.tuples(st.text(alphabet="0139 $,./-no¿?", min_size=1, max_size=8), st.just(0)),
)


def is_valid(step, value, today):
    if not value:
        return step.optional
    match step.type:
        case "amount":
            return Decimal(value) > 0
        case "date":
            return date.fromisoformat(value) <= today
        case "text":
            return step.min_length <= len(value) <= step.max_length
    return value in (step.choices or VALID[step.type])


@pytest.mark.parametrize(
    "flow", ["aclaracion", "cancelacion", "incidencia", "actualizacion", "queja"]
)
def test_what_is_submitted_is_valid_and_was_just_confirmed(counter, flow):
    submitted = []

    @settings(max_examples=80, deadline=None, database=None)
    @given(st.lists(events, min_size=12, max_size=40))
    @example([(NEXT, 0)] * 12)
    def check(script):
        run = counter(flow, remembered={"monto": "9.00", "tarjeta": "1234", "curp": "X"})
        waited = False
        for text, variant in script:
            before = run.move
            if text == WAIT:
                run.wait(5)
                waited = True
                continue
            if text == SCAN:
                if accepts_scan(run.flow, before.run, run.context):
                    read = {"curp": "BOXW310820HNERXN0" + "89"[variant], "name": "NOMBRE DE PRUEBA"}
                    run.move = propose_scan(run.flow, before.run, read, run.context)
                    assert run.move.run.values == before.run.values
                continue
            if text == NEXT:
                asked = before.progress and before.progress.status != "paused"
                good = GOOD.get(before.progress.type, ["1"]) if asked else ["continuar"]
                text = good[variant % len(good)]
            move = run.say(text)
            if submission := move.submission:
                assert not waited and before.progress.status == "confirming"
                assert text.strip(" ,./-¿$0") in CONFIRMATIONS
                assert submission.entries == before.progress.entries
                assert all(f"{e.label}: {e.value}" in before.text for e in submission.entries)
                assert [e.id for e in submission.entries] == [*submission.values]
                for key in submission.values.keys() & run.flow.fields.keys():
                    assert is_valid(run.flow.fields[key], submission.values[key], run.context.today)
                submitted.append(submission)
            if move.run is None:
                return
            # As after a restart: only what was stored survives.
            run.move, waited = replace(move, run=RUN.validate_json(RUN.dump_json(move.run))), False

    check()
    assert len(submitted) > 5


def test_a_summary_that_changed_since_it_was_shown_is_shown_again(counter):
    run = counter("incidencia")
    run.say("3", "Centro, caja 2", "no imprime desde las 9", "caja 2, 4410")
    run.context = replace(run.context, facts={"escalamiento": {"area_responsable": "Redes"}})
    move = run.say("sí")
    assert move.submission is None and "Redes" in move.text
