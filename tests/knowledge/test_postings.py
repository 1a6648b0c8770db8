"""Word search, against SQLite's own BM25."""

import sqlite3

import pytest

from appliance.access.principal import COMMAND_LINE
from appliance.knowledge.view import View


@pytest.fixture
def view(assistant):
    return assistant.view(COMMAND_LINE, assistant.site.today())


@pytest.mark.parametrize("words", ["plazo extranjero", "cancelar tarjeta saldo", "folio queja"])
def test_it_finds_what_fts5_finds_and_orders_it_alike(assistant, view, words):
    stems = assistant.vocabulary.stems(words)
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(a, b, c, tokenize=ascii)")
    rows = view.snapshot.rows("SELECT id, stems, caption_stems, nearby_stems FROM passages")
    db.executemany("INSERT INTO t (rowid, a, b, c) VALUES (?, ?, ?, ?)", rows)
    sql = "SELECT rowid FROM t(?) ORDER BY bm25(t, 1.0, 0.6, 0.25)"
    expected = [key for (key,) in db.execute(sql, (" OR ".join(stems),))]
    assert set(view.matching(stems, len(rows))) == set(expected)
    assert len(view.matching(stems, 10).keys() & expected[:10]) >= 8
    assert next(iter(view.matching(stems, 10))) in expected[:2]


def test_a_hidden_document_or_an_unknown_word_matches_nothing(view):
    everything = View(view.snapshot, view.today, [s.path for s in view.sources.values()])
    assert view.matching(["plaz"], 5)
    assert everything.matching(["plaz"], 5) == view.matching(["zzz", '"'], 5) == {}
