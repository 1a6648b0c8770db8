"""Whatever is typed or saved, the parsers give a sound result or an `ApplianceError`."""

import json
import os
import re
from dataclasses import asdict
from datetime import date
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from appliance.access.principal import COMMAND_LINE
from appliance.errors import ApplianceError
from appliance.flows.typed_dates import typed_dates
from appliance.indexing.reading.files import read_document
from appliance.indexing.reading.process_table import read_process_table
from appliance.records.masking import mask, mask_values
from appliance.spanish import values
from appliance.spanish.amounts import find_amounts
from appliance.spanish.dates import find_dates, write_date
from appliance.spanish.identifiers import find_identifiers
from appliance.spanish.message import read_message
from appliance.spanish.sentences import split_sentences
from appliance.spanish.spelling import Speller
from appliance.spanish.text import fold, stem, tidy, words
from appliance.spanish.vocabulary import Vocabulary
from appliance.turn.pipeline import State, decide

DEPTH = int(os.environ.get("FUZZ_DEPTH", "1"))
"""Multiplies the examples, for a longer search than CI's."""
TODAY = date(2027, 1, 4)
VOCABULARY = Vocabulary()
SPEECH = [
    "hola", "gracias", "y", "que", "o", "de", "no", "sí", "¿", "?", ".", ",", ":", "cuánto tarda",
    "quién", "una aclaración", "la queja", "quiero levantar", "hablar con una persona", "cte",
    "plazo", "vence", "folio", "mil", "millones", "medio", "ciento", "veinte", "con", "centavos",
    "$", "%", "pesos", "días hábiles", "hace", "ayer", "el lunes", "de enero de", "31/02/2027",
    "01/01/0001", "31/12/9999", "0", "1", "2", "29", "1.500", "1,5,", "9" * 30, "nip", "cuenta",
    "contraseña", "4111 1111 1111 1111", "BOXW310820HNERXN09", "a@example.com", "Sr.", "No.",
    "²", "①", "٣", "½", "İ", "ſ", "ß", "ﷺ", "\u0301", "´", "ﾞ", "\u200b", "\x00", "{0}", '"', "*",
]  # fmt: skip
LAYOUT = [
    "\n", "\n\n", "\f", "\t", "    ", "\r", "\n# ", "\n### ", "\n- ", "\n1. ", "\n2.1 ", "\nII. ",
    "\na) ", "\n². ", "\nPaso 1", "\nArtículo ", "Bis", "\nCAPÍTULO ", "PRIMERO", "TRANSITORIOS",
    "\nVersión: ", "\nVigencia: ", "\nSustituye a: ", "\nPágina 1 de 2\n", "\n---\n", "\n===\n",
    "|", "\n|a|b|\n|-|-|\n", ";", "**", "```", "> ", "[a](b)", "<table>", "<tr>", "<td>", "<th>",
    '<td colspan="0" rowspan="9">', '<td colspan="²">', "</table>", '<ol start="-1" type="i">',
    '<ol start="99999" type="A">', "<ul>", "<li>", "<h1>", "<h2>", "<p>", "<br>", "<b>", "<dl>",
    "<dt>", "<dd>", "<pre>", "<caption>", "<title>", "<!--", "&#0;", "El cliente firma",
]  # fmt: skip
HEADER = (
    "proceso_id,nombre_proceso,area_responsable,tiempo_promedio_resolucion,canal_atencion,"
    "nivel_criticidad\n"
)


def texts(pieces, most):
    piece = st.one_of(*[st.sampled_from(pieces)] * 2, st.text(max_size=3))
    spaced = st.tuples(piece, st.sampled_from([" ", " ", ""])).map("".join)
    return st.lists(spaced, min_size=1, max_size=most).map("".join)


def seeded(examples):
    return settings(
        max_examples=examples * DEPTH,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


speech, documents = texts(SPEECH, 12), texts(SPEECH + 2 * LAYOUT, 40)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("documents")


def or_refusal(work):
    try:
        return work()
    except ApplianceError as error:
        # A reader's own slip would be reported as a corrupt file, with the slip as its cause.
        assert error.__cause__ is None
        assert len(str(error).splitlines()) == 1
        return None


@seeded(150)
@given(speech.map(tidy))
def test_sentences_joined_give_the_paragraph_back(text):
    sentences = split_sentences(text)
    assert " ".join(sentences) == text
    assert all(sentences)


@seeded(200)
@given(speech.map(tidy))
def test_what_is_found_in_a_text_lies_in_it_in_order(text):
    for found, within in (
        (find_amounts(text), fold(text)),
        (typed_dates(text, TODAY), fold(text)),
        (find_identifiers(text), text),
    ):
        edges = [0, *(edge for it in found for edge in (it.start, it.end)), len(within)]
        assert edges == sorted(edges)
    for written in find_dates(text, 2027):
        if written.value.year >= 1000:
            assert find_dates(write_date(written.value))[0].value == written.value
    assert all(map(stem, words(text)))
    assert not values.disagree(text, text)
    assert (values.hours(text) or 0) >= 0


@seeded(200)
@given(speech.map(tidy).filter(bool))
def test_a_message_is_a_courtesy_or_asks_something(text):
    speller = Speller(VOCABULARY, {"aclaracion": "aclaración"}, lambda _: False)
    message = read_message(speller.rewrite(text, lambda _: True), VOCABULARY)
    assert bool(message.asks) != bool(message.courtesy)


@seeded(200)
@given(speech, speech)
def test_a_card_is_masked_whatever_surrounds_it(before, after):
    text = f"{before}, tarjeta 5555 5555 5555 4444, {after}"
    for masked in (mask(text), mask_values({"echo": text}, text)["echo"]):
        assert not re.search(r"5555\W*5555", masked)


@pytest.mark.parametrize("suffix", ["txt", "md", "html", "csv"])
@seeded(100)
@given(content=st.one_of(*[documents.map(str.encode)] * 2, st.binary(max_size=40)))
def test_a_file_is_read_into_tidy_sentences_or_refused(folder, suffix, content):
    (file := folder / f"manual.{suffix}").write_bytes(content)
    if document := or_refusal(partial(read_document, file)):
        assert document.title
        for position, sentence in enumerate(document.sentences):
            assert sentence.text.strip()
            assert sentence.text == " ".join(sentence.text.split())
            assert sentence.lead_in is None or sentence.lead_in < position


@seeded(60)
@given(st.lists(st.lists(texts(SPEECH, 2), min_size=5, max_size=7).map(",".join), max_size=3))
def test_a_process_table_is_read_with_distinct_ids_or_refused(folder, rows):
    (file := folder / "procesos.csv").write_text(HEADER + "\n".join(rows), encoding="utf-8")
    if table := or_refusal(partial(read_process_table, file)):
        ids = [process.id for process in table.processes]
        assert all(ids)
        assert len(set(ids)) == len(ids)


@seeded(40)
@given(
    opening=st.sampled_from(
        [(), ("¿cuánto tarda una aclaración?",), ("quiero levantar una aclaración", "1")]
    ),
    messages=st.lists(speech, min_size=1, max_size=2),
)
def test_any_message_gets_a_reply_that_can_be_stored(assistant, opening, messages):
    state = State()
    for message in (*opening, *messages):
        work = partial(decide, assistant, COMMAND_LINE, message, state, TODAY)
        if (turn := or_refusal(work)) is None:
            assert not tidy(message)
            continue
        assert turn.reply.response
        assert turn.reply.outcome != "answer" or turn.reply.sources
        json.dumps([asdict(turn.reply), asdict(turn.trace)], allow_nan=False)
        state = turn.state


def test_a_web_table_too_wide_to_fill_out_is_refused(folder):
    (file := folder / "ancha.html").write_text("<table>" + ("<tr>" + "<td>10 días" * 256) * 2)
    assert read_document(file).sentences
    file.write_text("<table>" + "<tr><td rowspan=999>Plazo" * 257)
    with pytest.raises(ApplianceError, match="over 256 columns"):
        read_document(file)
