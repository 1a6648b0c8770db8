import uuid
from collections import Counter
from contextlib import closing
from dataclasses import asdict
from datetime import date
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from appliance.access.principal import COMMAND_LINE, Principal
from appliance.evaluation.gap_topics import group_gaps
from appliance.flows.run import Progress
from appliance.records.conversations import Conversation, StoredTurn, append_turn
from appliance.records.database import FILE, MIGRATIONS, Records, now
from appliance.records.feedback import Feedback, give_feedback
from appliance.records.gaps import count_ungrouped, ranked_gaps
from appliance.records.retention import purge
from appliance.records.statistics import Figures, figures_of
from appliance.settings.access import RecordsSettings
from appliance.turn.reply import Reply, TicketStatus

MEXICO = ZoneInfo("America/Mexico_City")
TELLER = Principal("user:caja1", "caja1")
NOON, DAY = "2020-03-02T18:00:00.000+00:00", date(2020, 3, 2)
ANSWER = Reply("", "answer", "specialist", domain="quejas")
MISS = Reply("", "no_information", "specialist")


@pytest.fixture
def records(tmp_path):
    with closing(Records(tmp_path)) as opened:
        yield opened


def store(records, reply, message="hola", at=NOON, took=10.0, action="answer"):
    trace = {"stages": {"search": took}, "decision": {"action": action}}
    turn = StoredTurn(uuid.uuid4().hex, message, asdict(reply), trace, at)
    with records.writing() as db:
        append_turn(db, Conversation(turn.trace_id, TELLER.id, TELLER.user_id), "{}", turn)
    return turn.trace_id


def vote(records, trace_id, value):
    with records.writing() as db:
        give_feedback(db, TELLER, trace_id, Feedback(value))


def figures(records, day=DAY):
    with records.reading() as db:
        return figures_of(db, day, MEXICO)


def ranking(records, since=""):
    with records.reading() as db:
        return ranked_gaps(db, since, lambda _: True, 10, 0)


def test_a_day_ends_at_the_sites_midnight(records):
    store(records, ANSWER, at="2020-03-03T05:59:59.999+00:00")
    store(records, MISS, at="2020-03-03T06:00:00.000+00:00")
    assert figures(records).domains == {"quejas": 1}
    assert figures(records, date(2020, 3, 3)).results == {"no_information": 1}


def test_only_requests_count_towards_the_share_resolved(records):
    for reply in (
        ANSWER,
        ANSWER,
        MISS,
        Reply("", "greeting"),
        Reply("", "flow", procedure=Progress("queja", "Queja", "collecting")),
        Reply("", "flow", procedure=Progress("queja", "Queja", "submitted")),
        Reply("", "handoff", ticket=TicketStatus("waiting", "general")),
        Reply("", "handoff", ticket=TicketStatus("claimed", "general", "Mesa")),
    ):
        store(records, reply)
    assert figures(records).resolved == 3 / 5


def test_latency_is_of_questions_and_rounds_up(records):
    for took in (*[110.0] * 18, 730.0, 9000.0):
        store(records, ANSWER, took=took)
    store(records, Reply("", "greeting"), took=1.0)
    day = figures(records)
    assert [day.latency(share) for share in (0.5, 0.95, 1)] == [125, 750, 10_000]
    assert figures(records, date(2020, 1, 1)).latency(0.5) is None


def test_changing_a_vote_moves_the_tally_and_the_gap(records, models):
    answered, missed = store(records, ANSWER), store(records, MISS)
    for trace_id in (answered, missed):
        vote(records, trace_id, "down")
    group_gaps(records, models.embedder)
    assert [(g.count, g.unanswered, g.disliked) for g in ranking(records)] == [(2, 1, 2)]
    for trace_id in (answered, missed):
        vote(records, trace_id, "up")
    assert [(g.count, g.unanswered, g.disliked) for g in ranking(records)] == [(1, 1, 0)]
    assert figures(records).votes == {"up": 2}


def test_gaps_are_grouped_by_meaning_across_batches_and_ranked_by_count(records, models):
    dollar, minors = "¿Cuál es el tipo de cambio del dólar?", "¿Un menor puede abrir una cuenta?"
    store(records, MISS, minors)
    store(records, MISS, dollar)
    store(records, Reply("", "out_of_scope"), dollar)
    group_gaps(records, models.embedder)
    store(records, Reply("", "handoff"), "tipo de cambio para comprar dólares", at=now())
    store(records, Reply("", "handoff"), "quiero una persona", action="handoff")
    store(records, Reply("", "no_information"), "folio ACL-00000")
    with records.reading() as db:
        assert count_ungrouped(db) == 1
    assert [group_gaps(records, models.embedder) for _ in range(2)] == [1, 0]
    assert [(g.count, g.wordings[0].message) for g in ranking(records)] == [
        (3, dollar),
        (1, minors),
    ]
    assert [gap.count for gap in ranking(records, since="2021")] == [1]


def test_a_purge_takes_its_turns_out_of_every_figure(records, models):
    vote(records, store(records, ANSWER, "¿Quién firma el dictamen?"), "down")
    store(records, MISS, "¿Cuánto cuesta una chequera?")
    store(records, MISS, "¿Cuánto cuesta una chequera?", at=now())
    group_gaps(records, models.embedder)
    purge(records, COMMAND_LINE, RecordsSettings(retention_days=30))
    assert figures(records) == Figures(Counter(), Counter(), Counter(), Counter())
    assert [gap.count for gap in ranking(records)] == [1]
    with records.reading() as db:
        left = [
            db.scalar(sa.text(f"SELECT count(*) FROM {table}"))
            for table in ("feedback", "gap_topics", "tallies")
        ]
    assert left == [0, 1, 3]


def test_turns_from_before_the_migration_are_counted(tmp_path):
    engine = sa.create_engine(f"sqlite:///{tmp_path / FILE}")
    with engine.begin() as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0003")
        db.exec_driver_sql(
            "INSERT INTO conversations VALUES ('c', 'cli', 'cli', '', 2, ?)", (NOON,)
        )
        for number in (1, 2):
            db.exec_driver_sql(
                "INSERT INTO turns"
                " VALUES (?, ?, 'c', ?, ?, 'out_of_scope', NULL, 1, '', '{}', '{}')",
                (number, str(number), number, NOON),
            )
        command.upgrade(config, "0004")
        assert figures_of(db, DAY, MEXICO).results == {"out_of_scope": 2}
        assert count_ungrouped(db) == 2
    engine.dispose()
