from datetime import date, timedelta

import pytest

from appliance.errors import ApplianceError
from appliance.settings.bank import BankSettings
from appliance.settings.section import validated
from appliance.web.pages import charts
from appliance.web.pages.palette import palette
from appliance.web.pages.prose import shape


def outline(text, **options):
    return [(p.origin, [(b.kind, b.items) for b in p.blocks]) for p in shape(text, **options)]


def test_quoted_steps_keep_their_own_numbers():
    assert outline("Según el Manual:\n[Cierre]\n3. Contar.\n4) Firmar.\n• un sello") == [
        (
            "Según el Manual:",
            [
                ("section", [(("", "Cierre"),)]),
                ("steps", [(("3", "Contar."),), (("4", "Firmar."),)]),
                ("bullets", [(("", "un sello"),)]),
            ],
        )
    ]


def test_a_numbered_clause_is_not_a_step():
    assert outline("3.1.1. El plazo: 90 días.") == [
        ("", [("text", [(("", "3.1.1. El plazo: 90 días."),)])])
    ]


def test_rows_with_the_same_columns_make_one_table():
    [(_, blocks)] = outline(
        "Según la tabla de procesos:\nQuejas — Canal: web\nBajas — Canal: caja\nAltas — Área: red"
    )
    assert [len(rows) for _, rows in blocks] == [2, 1]
    assert blocks[0][1][1] == (("Proceso", "Bajas"), ("Canal", "caja"))


def test_a_conflict_is_a_warning_before_both_quotations():
    warning = "Las fuentes vigentes indican valores distintos. Confirme con el área responsable."
    parts = shape(f"{warning}\n\nSegún la Circular:\nSon $150.\n\nSegún el Manual:\nSon $120.")
    assert [part.blocks[0].kind for part in parts] == ["warning", "text", "text"]
    assert [part.origin for part in parts] == ["", "Según la Circular:", "Según el Manual:"]


def test_a_summary_is_labelled_values():
    [(_, [(kind, [row])])] = outline("• Monto: $5.00\n• Nota: hora: 10", summary=True)
    assert (kind, row) == ("table", (("Monto", "$5.00"), ("Nota", "hora: 10")))


def days(count):
    return [date(2027, 1, 1) + timedelta(n) for n in range(count)]


def test_stacked_bars_stand_on_each_other_and_fill_the_axis():
    drawn = charts.chart(days(2), {"a": [30, 0], "b": [10, 20]}, stacked=True)
    [low], [high, alone] = drawn.points["a"], drawn.points["b"]
    assert [level for level, _ in drawn.rules] == [0, 10, 20, 30, 40]
    assert (low.y + low.height, high.y + high.height, high.y) == (charts.BOTTOM, low.y, charts.TOP)
    assert alone.height == 2 * high.height


@pytest.mark.parametrize("highest", [0, 1, 5, 7, 99, 101, 57_000])
def test_the_axis_has_whole_numbers_and_holds_the_highest_value(highest):
    levels = [level for level, _ in charts.chart(days(1), {"a": [highest]}, False).rules]
    assert all(level.is_integer() for level in levels)
    assert highest <= levels[-1] <= max(4, 2 * highest)


def test_a_day_with_nothing_to_measure_is_not_drawn_as_zero():
    drawn = charts.chart(days(3), {"a": [5, None, 0]}, stacked=False)
    assert [point.value for point in drawn.points["a"]] == [5, 0]


def test_a_pale_brand_colour_is_darkened_for_text_and_a_dark_one_is_kept():
    assert palette("#14507a")["accent"] == "#14507a"
    grey = palette("#ffffff")
    # #767676 is the palest grey that passes WCAG AA on white.
    assert grey["brand"] == "#ffffff" and "#606060" < grey["accent"] < "#767676"


@pytest.mark.parametrize("setting", [{"colour": "red;}"}, {"logo": "data/records.sqlite"}])
def test_a_colour_or_a_logo_of_another_kind_is_refused(setting):
    with pytest.raises(ApplianceError, match=next(iter(setting))):
        validated(BankSettings, setting, "appliance.toml")
