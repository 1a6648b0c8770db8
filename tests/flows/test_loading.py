import pytest

from appliance.errors import ApplianceError
from appliance.flows.loading import load_flows

AMOUNT = 'id = "monto", do = "collect", type = "amount", label = "Monto", ask = "¿Monto?"'
SURE = 'id = "seguro", do = "collect", type = "yes_no", label = "Seguro", ask = "¿Seguro?"'
CONFIRM, SUBMIT = 'id = "revisar", do = "confirm"', 'id = "enviar", do = "submit"'
END = [CONFIRM, SUBMIT]


def branch(case):
    return f'id = "rama", do = "branch", cases = [{{ {case} }}]'


@pytest.mark.parametrize(
    ("steps", "step", "problem"),
    [
        ([AMOUNT, SUBMIT], "monto", "straight after a confirm"),
        ([SUBMIT], "enviar", "nothing is confirmed"),
        ([AMOUNT + ', next = "enviar"', *END], "monto", "straight after a confirm"),
        ([CONFIRM, AMOUNT, SUBMIT], "revisar", "straight after a confirm"),
        ([AMOUNT], "monto", "ends here"),
        ([AMOUNT, AMOUNT, *END], "monto", "another step has this id"),
        ([AMOUNT + ', next = "monto"', *END], "monto", "not a later step"),
        ([AMOUNT + ', next = "revisar"', SURE, *END], "seguro", "no step leads here"),
        ([AMOUNT + ", max_length = 3", *END], "monto", "only for the type 'text'"),
        ([AMOUNT + ', scan = "curp"', *END], "monto", "needs the type 'curp'"),
        ([AMOUNT + ", minimun = 3", *END], "monto", "unknown setting 'minimun'"),
        ([AMOUNT.replace("collect", "pedir"), *END], "monto", "set 'do'"),
        (
            [SURE, branch('field = "seguro", above = 1, goto = "revisar"'), *END],
            "rama",
            "does not fit",
        ),
        (
            [SURE, branch('field = "seguro", one_of = ["sip"], goto = "revisar"'), *END],
            "rama",
            "does not fit",
        ),
        (
            [
                SURE,
                branch('field = "seguro", one_of = ["si"], goto = "revisar"'),
                AMOUNT,
                CONFIRM + ', say = "{monto}"',
                SUBMIT,
            ],
            "revisar",
            "'monto' has no value on some way",
        ),
        (
            [
                SURE,
                'id = "plazo", do = "lookup", label = "P", key = "seguro", table = { si = 1 }',
                *END,
            ],
            "plazo",
            "differ on 'no'",
        ),
        ([AMOUNT, CONFIRM, SUBMIT + ', business_days = "monto"'], "enviar", "whole numbers"),
        ([AMOUNT, CONFIRM, SUBMIT + ', connector = "core"'], "enviar", "no connector 'core'"),
    ],
)
def test_a_fault_is_named_with_its_file_and_step(tmp_path, steps, step, problem):
    (tmp_path / "flows").mkdir()
    tables = ", ".join(f"{{ {table} }}" for table in steps)
    (tmp_path / "flows/pago.toml").write_text(f'name = "Pago"\ndomain = "d"\nsteps = [{tables}]')
    with pytest.raises(ApplianceError) as fault:
        load_flows(tmp_path)
    assert f"pago.toml, step '{step}'" in str(fault.value)
    assert problem in str(fault.value)


def test_the_sample_site_has_a_procedure_for_each_process(flows):
    domains = {"aclaraciones", "cancelacion", "escalamiento", "actualizacion", "quejas"}
    assert {flow.domain for flow in flows.values()} == domains
