"""Knowledge gaps: turns that got no answer or a thumbs down, in topics of like meaning.

A trigger adds each unanswered turn, with no topic yet. A topic goes when its last gap does.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from appliance.records.conversations import folders_of, turns
from appliance.records.database import metadata, now

gaps = sa.Table(
    "gaps",
    metadata,
    sa.Column("turn", sa.Integer, primary_key=True),
    sa.Column("topic", sa.Integer),
    *(sa.Column(name, sa.Text) for name in ("created_at", "folders")),
    *(sa.Column(name, sa.Boolean) for name in ("unanswered", "disliked")),
)
topics = sa.Table(
    "gap_topics",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("embedder", "used_at")),
    sa.Column("vector", sa.LargeBinary),
)
_SAMPLED, _WORDINGS = 30, 4


@dataclass(frozen=True, slots=True)
class Wording:
    message: str
    trace_id: str


@dataclass(frozen=True, slots=True)
class Gap:
    count: int
    unanswered: int
    disliked: int
    last_at: str
    wordings: list[Wording]
    """Among its latest questions, the commonest first."""


def set_disliked(
    db: sa.Connection, turn: int, created_at: str, paths: Iterable[str], disliked: bool
) -> None:
    """`paths` are of the documents that the turn quoted."""
    own = gaps.c.turn == turn
    known = db.execute(gaps.update().where(own), {"disliked": disliked}).rowcount
    if not disliked:
        db.execute(gaps.delete().where(own, ~gaps.c.unanswered))
    elif not known:
        folders = "\t".join(folders_of(paths))
        row = {"turn": turn, "created_at": created_at, "folders": folders}
        db.execute(gaps.insert(), row | {"unanswered": False, "disliked": True})


def ranked_gaps(
    db: sa.Connection, since: str, readable: Callable[[str], bool], limit: int, offset: int
) -> list[Gap]:
    """Commonest first. A turn that quoted a folder that is not `readable` counts for nothing."""
    quoted = db.scalars(sa.text("SELECT DISTINCT folders FROM gaps WHERE folders > ''")).all()
    closed = [folders for folders in quoted if not all(map(readable, folders.split("\t")))]
    counted = (gaps.c.created_at >= since) & gaps.c.folders.not_in(closed)
    count, last = sa.func.count().label("n"), sa.func.max(gaps.c.created_at).label("last")
    unanswered = sa.func.sum(gaps.c.unanswered, type_=sa.Integer)
    disliked = sa.func.sum(gaps.c.disliked, type_=sa.Integer)
    ranking = (
        sa.select(gaps.c.topic, count, unanswered, disliked, last)
        .where(gaps.c.topic.is_not(None), counted)
        .group_by(gaps.c.topic)
        .order_by(count.desc(), last.desc())
    )
    rows = db.execute(ranking.limit(limit).offset(offset)).all()
    return [Gap(*row[1:], _wordings(db, counted & (gaps.c.topic == row.topic))) for row in rows]


def count_ungrouped(db: sa.Connection) -> int:
    return db.scalar(sa.select(sa.func.count()).where(gaps.c.topic.is_(None))) or 0


def ungrouped(db: sa.Connection, limit: int) -> dict[int, str]:
    """Messages by turn, newest first."""
    query = _latest(gaps.c.topic.is_(None)).limit(limit)
    return {row.id: row.message for row in db.execute(query)}


def recent_topics(db: sa.Connection, embedder: str, limit: int) -> dict[int, bytes]:
    query = sa.select(*topics.c["id", "vector"]).where(topics.c.embedder == embedder)
    rows = db.execute(query.order_by(topics.c.used_at.desc()).limit(limit))
    return {row.id: row.vector for row in rows}


def assign_topic(
    db: sa.Connection, turn: int, topic: int | None, embedder: str, vector: bytes
) -> int | None:
    """Starts a topic at `vector` if `topic` is none or gone. None if the gap no longer waits."""
    waiting = (gaps.c.turn == turn) & gaps.c.topic.is_(None)
    if db.scalar(sa.select(gaps.c.turn).where(waiting)) is None:
        return None
    if not db.execute(topics.update().where(topics.c.id == topic), {"used_at": now()}).rowcount:
        row = {"embedder": embedder, "used_at": now(), "vector": vector}
        topic = db.scalar(topics.insert().returning(topics.c.id), row)
    db.execute(gaps.update().where(waiting), {"topic": topic})
    return topic


def _latest(condition: sa.ColumnElement[bool]) -> sa.Select[int, str, str]:
    joined = gaps.join(turns, turns.c.id == gaps.c.turn)
    return (
        sa.select(turns.c.id, turns.c.message, turns.c.trace_id)
        .select_from(joined)
        .where(condition)
        .order_by(gaps.c.created_at.desc())
    )


def _wordings(db: sa.Connection, condition: sa.ColumnElement[bool]) -> list[Wording]:
    rows = db.execute(_latest(condition).limit(_SAMPLED)).all()
    latest = {row.message: row.trace_id for row in reversed(rows)}
    commonest = Counter(row.message for row in rows).most_common(_WORDINGS)
    return [Wording(message, latest[message]) for message, _ in commonest]
