from pathlib import Path

import pytest

from appliance.answering.writing.checker import Written, check, unnumbered
from appliance.answering.writing.rewriting import read_written
from appliance.knowledge.documents import Sentence
from appliance.knowledge.passages import Passage, Source
from appliance.spanish.sentences import split_sentences

SOURCE = Source(1, "a.md", "Política", None, None, None, None, None, 9)
TERM = "3.1. El cliente deberá solicitar la revisión dentro de diez días hábiles."
FEE = "La comisión es de $1,500.00 más 2.5% y no se cobra a menores."
DATE = "El formato ACL-10 rige desde el 1 de marzo de 2026 y lo firma el Gerente Regional."
TWO = "El débito se resuelve en 20 días; el crédito, en 30 días."
RULE = "El abono se aplica de inmediato, salvo que la compra tenga firma."
PARTIES = "El acreditado paga los intereses al acreditante."
LIST = ("El cliente debe entregar:", "a) identificación vigente;", "b) formato firmado.")


def passages(*texts):
    listed = texts[0].endswith(":")
    return [
        Passage(
            SOURCE,
            n,
            Sentence(text, (), n, "item", 1, 0) if listed and n else Sentence(text, (), n),
            "",
            (),
            frozenset(),
            frozenset(),
        )
        for n, text in enumerate(texts)
    ]


def failed(output, *texts):
    fault = check(read_written(output), passages(*texts))
    return fault and fault.check


@pytest.mark.parametrize(
    ("source", "written"),
    [
        (TERM, "El cliente debe pedir la revisión dentro de 10 días hábiles."),
        (FEE, "La comisión es de mil quinientos pesos más 2.5 por ciento y no se cobra a menores."),
        (TWO, "El débito se resuelve en veinte días. El crédito, en treinta días."),
        (RULE, "El abono se aplica inmediatamente, excepto que la compra tenga firma."),
        ("Asimismo, se avisará por medio del portal.", "Se avisa mediante el portal."),
        ("Se pide el folio a fin de abrir el caso.", "Para abrir el caso, se pide el folio."),
        ("Tiene ciento ochenta y cinco días.", "Tiene 185 días."),
    ],
)
def test_a_faithful_rewriting_passes(source, written):
    assert failed(f"{written} [1]", source) is None


@pytest.mark.parametrize(
    ("source", "old", "new", "fault"),
    [
        (TERM, "diez", "doce", "figures"),
        (TERM, "diez", "100", "figures"),
        (TERM, "hábiles", "naturales", "units"),
        (TERM, " hábiles", "", "units"),
        (TERM, "días", "meses", "units"),
        (TERM, "deberá", "podrá", "requirements"),
        (TERM, "deberá", "no deberá", "negations"),
        (TERM, "la revisión", "la revisión gratuita", "new_words"),
        (TERM, "la revisión ", "", "dropped"),
        (TERM, "hábiles.", "hábiles?", "new_words"),
        (TERM, "hábiles.", "hábiles <b>", "new_words"),
        (FEE, "1,500.00", "1.500", "figures"),
        (FEE, "2.5%", "25%", "figures"),
        (FEE, "$1,500.00", "1,500 dólares", "units"),
        (FEE, "$1,500.00 más 2.5%", "$2.5 más 1,500%", "order"),
        (FEE, "no se", "se", "negations"),
        (FEE, "no se", "no, se", "order"),
        (FEE, "es de $1,500.00 más 2.5% y no", "no es de $1,500.00 más 2.5% y", "order"),
        (FEE, " y ", " o ", "requirements"),
        (DATE, "marzo", "mayo", "dates"),
        (DATE, "2026", "2027", "figures"),
        (DATE, "desde", "hasta", "requirements"),
        (DATE, "ACL-10", "ACL-11", "names"),
        (DATE, "Regional", "General", "names"),
        (DATE, " Regional", "", "names"),
        (TWO, "20 días; el crédito, en 30", "30 días; el crédito, en 20", "order"),
        (RULE, ", salvo que la compra tenga firma", "", "requirements"),
        (RULE, "salvo", "siempre", "requirements"),
        (PARTIES, PARTIES, "El acreditante paga los intereses al acreditado.", "order"),
        (PARTIES, PARTIES, "Al acreditado paga los intereses el acreditante.", "order"),
        ("Llame al 800 000 0110.", "0110", "110", "figures"),
        ("Vence el 01/03/2026.", "01/03", "03/01", "dates"),
        ("Escriba a quejas@banco.example.", "quejas@", "dudas@", "names"),
        ("Basta una firma.", "una firma", "la firma", "figures"),
    ],
)
def test_a_corrupted_answer_fails_the_check_for_what_changed(source, old, new, fault):
    plain = unnumbered(passages(source)[0])
    assert failed(f"{plain} [1]", source) is None
    assert failed(f"{plain.replace(old, new)} [1]", source) == fault


def test_a_condition_may_not_move_to_cover_more():
    source = "Se bloquea la tarjeta y se cobra cuando hay robo."
    assert failed("Cuando hay robo, se bloquea la tarjeta y se cobra. [1]", source) == "order"


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        ("El cliente debe entregar identificación vigente, formato firmado. [1][2][3]", None),
        ("El cliente debe entregar: [1]\nidentificación vigente [2]\nformato firmado [3]", None),
        ("El cliente debe entregar identificación vigente. [1][2]", "dropped"),
        ("El cliente debe entregar identificación vigente. [1][2][3]", "dropped"),
        ("El cliente debe entregar identificación, formato firmado. [1][2][3]", "dropped"),
        ("El cliente debe entregar identificación, vigente formato firmado. [1][2][3]", "order"),
        (
            "El cliente debe entregar identificación vigente o formato firmado. [1][2][3]",
            "requirements",
        ),
    ],
)
def test_a_list_keeps_every_item(output, fault):
    assert failed(output, *LIST) == fault


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        ("Se cobra. [1]\nSalvo a menores. [2]", None),
        ("Se cobra. [1]", "dropped"),
        ("Salvo a menores. [2]\nSe cobra. [1]", "citations"),
        ("Se cobra. [1]\nSalvo a menores. [3]", "citations"),
        ("Se cobra. [1]\nSalvo a menores. [2]\nEs gratis.", "citations"),
        ("Se cobra. [1]\nSalvo a men", "citations"),
        ("Se cobra, salvo a menores. [1][2]", "citations"),
        ("Salvo a menores. [1]\nSe cobra. [2]", "requirements"),
        (". [1]\n. [2]", "dropped"),
        ("", "citations"),
    ],
)
def test_every_sentence_is_cited_once_and_checked_against_what_it_cites(output, fault):
    assert failed(output, "Se cobra.", "Salvo a menores.") == fault


def test_no_word_of_a_real_policy_can_go_unnoticed():
    policy = (Path(__file__).parents[3] / "corpus" / "aclaraciones.md").read_text(encoding="utf-8")
    lines = [line for line in policy.splitlines() if line[:1].isdigit() and "*" not in line]
    sentences = [sentence for line in lines for sentence in split_sentences(line)]
    assert len(sentences) > 40
    for sentence in sentences:
        cited = passages(sentence)
        said = unnumbered(cited[0]).split()
        assert check([Written(" ".join(said), (1,))], cited) is None
        for index, word in enumerate(said):
            if word.lower() not in ("el", "la", "los", "las"):
                shorter = " ".join(said[:index] + said[index + 1 :])
                assert check([Written(shorter, (1,))], cited), shorter
