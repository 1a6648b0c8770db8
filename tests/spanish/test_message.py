import pytest

from appliance.spanish.message import read_message
from appliance.spanish.spelling import Speller
from appliance.spanish.text import stem, words
from appliance.spanish.values import disagree, holds
from appliance.spanish.vocabulary import Vocabulary

VOCABULARY = Vocabulary()


@pytest.mark.parametrize(
    ("text", "story", "asks"),
    [
        ("Hola, una duda: ¿cuánto cuesta?", "", ["¿cuánto cuesta?"]),
        ("Perdió su tarjeta. ¿Qué le pido? Gracias", "Perdió su tarjeta.", ["¿Qué le pido?"]),
        ("perdio su tarjeta nueva en cuanto llega", "perdio su tarjeta nueva", ["en cuanto llega"]),
        ("¿Cuánto tarda y quién lo autoriza?", "", ["¿Cuánto tarda", "y quién lo autoriza?"]),
        ("¿Cuánto cuesta y cómo se activa?", "", ["¿Cuánto cuesta", "y cómo se activa?"]),
        ("¿Qué hago primero y qué después?", "", ["¿Qué hago primero y qué después?"]),
        ("¿Aplica a cheques y tarjetas?", "", ["¿Aplica a cheques y tarjetas?"]),
    ],
)
def test_the_story_is_told_from_what_is_asked(text, story, asks):
    message = read_message(text, VOCABULARY)
    assert (message.story, list(message.asks)) == (story, asks)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("pásame con un asesor", True),
        ("El cliente espera, comunícame con alguien", True),
        ("agente por favor", True),
        ("El cliente quiere hablar con un supervisor, ¿qué hago?", False),
        ("necesito una firma del supervisor", False),
        ("¿qué es un operador?", False),
    ],
)
def test_only_the_tellers_own_request_is_for_a_person(text, wanted):
    assert read_message(text, VOCABULARY).wants_person is wanted


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("la reposision del cte", "la reposición del cliente"),
        ("REPOSICION de tarjtea", "reposición de tarjeta"),
        ("¿Está en el anexo D?", "¿Está en el anexo D?"),
        ("va directo", "va directo"),
        ("escribe a cte@x.example", "escribe a cte@x.example"),
    ],
)
def test_spelling_follows_the_corpus_and_leaves_real_words(models, typed, meant):
    corpus = {"reposicion": "reposición", "tarjeta": "tarjeta", "director": "director"}
    speller = Speller(VOCABULARY, corpus, models.embedder.knows)
    assert speller.rewrite(typed, lambda _: True) == meant


def test_a_word_of_a_closed_folder_is_not_offered_as_a_correction(models):
    speller = Speller(VOCABULARY, {"zafirento": "zafirento"}, models.embedder.knows)
    assert speller.rewrite("safirento", lambda _: True) == "zafirento"
    assert speller.rewrite("safirento", lambda _: False) == "safirento"


def test_a_site_extends_the_glossary(tmp_path):
    (tmp_path / "glossary.toml").write_text('[abbreviations]\nzzt = "zona de tesorería"')
    speller = Speller(Vocabulary(tmp_path), {}, lambda _: False)
    assert speller.rewrite("q zzt", lambda _: True) == "que zona de tesorería"


@pytest.mark.parametrize(
    "forms",
    ["chequera chequeras", "comisión comisiones", "aclaracion aclaraciones", "recibirá recibe"],
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len(set(map(stem, words(forms)))) == 1


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        ("en diez días hábiles", "en 10 días hábiles", False),
        ("en 10 días hábiles", "en 10 días naturales", True),
        ("cuesta $1,500.00", "cuesta mil quinientos pesos", False),
        ("cuesta $150", "cuesta $200", True),
        ("cuesta $150", "tarda 3 días", False),
    ],
)
def test_quantities_are_compared_by_value_and_unit(one, other, differ):
    assert disagree(one, other) is differ


def test_a_clause_number_is_not_a_figure():
    assert not holds("5.1.2. Se entrega en sucursal.", "number")
    assert holds("5.1.2. Se entregan dos tarjetas.", "number")
