"""Feedback, knowledge gaps and the cases made of them, and hourly tallies kept by trigger."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# In what follows, {row} is a row of the table being tallied.
_RESULT = """CASE
    WHEN {row}.outcome = 'handoff'
        AND json_extract({row}.reply, '$.ticket.status') IN ('claimed', 'closed') THEN 'relayed'
    WHEN json_extract({row}.reply, '$.procedure.status') = 'submitted' THEN 'submitted'
    ELSE {row}.outcome END"""
_STEP = """CASE WHEN {row}.milliseconds < 500 THEN 25 WHEN {row}.milliseconds < 2000 THEN 250
    ELSE 2000 END"""
_LATENCY = f"(CAST({{row}}.milliseconds AS INTEGER) / {_STEP} + 1) * {_STEP}"
_TALLIES = (
    ("turns", "result", _RESULT, "true"),
    ("turns", "domain", "coalesce({row}.domain, '')", "true"),
    ("turns", "latency", _LATENCY, "{row}.outcome IN ('answer', 'no_information')"),
    ("feedback", "vote", "{row}.vote", "true"),
)
# A folio that was not found is no gap in the documents; a hand-off for want of a source is one.
_UNANSWERED = """{row}.outcome = 'out_of_scope'
    OR {row}.outcome = 'no_information' AND json_extract({row}.reply, '$.agent_used') = 'specialist'
    OR {row}.outcome = 'handoff' AND json_extract({row}.trace, '$.decision.action') = 'answer'"""


def _turn() -> sa.Column[int]:
    key = sa.ForeignKey("turns.id", ondelete="CASCADE")
    return sa.Column("turn", sa.Integer, key, primary_key=True)


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def upgrade() -> None:
    op.create_index("turns_by_outcome", "turns", ["outcome"])
    op.create_table("feedback", _turn(), *_texts("vote", "comment", "created_at"))
    op.create_table(
        "gap_cases", *_texts("id", "path", "content", "created_at"), sa.PrimaryKeyConstraint("id")
    )
    _create_gaps()
    op.create_table(
        "tallies",
        *_texts("hour", "measure", "key"),
        sa.Column("total", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("hour", "measure", "key"),
        sqlite_with_rowid=False,
    )
    for tally in _TALLIES:
        _keep_tally(*tally)


def _create_gaps() -> None:
    op.create_table(
        "gap_topics",
        sa.Column("id", sa.Integer, primary_key=True),
        *_texts("embedder", "used_at"),
        sa.Column("vector", sa.LargeBinary, nullable=False),
    )
    op.create_index("gap_topics_by_use", "gap_topics", ["embedder", "used_at"])
    op.create_table(
        "gaps",
        _turn(),
        sa.Column("topic", sa.Integer),
        *_texts("created_at", "folders"),
        sa.Column("unanswered", sa.Boolean, nullable=False),
        sa.Column("disliked", sa.Boolean, nullable=False),
    )
    # The ranking reads this index alone.
    op.create_index(
        "gaps_by_topic", "gaps", ["topic", "created_at", "folders", "unanswered", "disliked"]
    )
    op.create_index("gaps_by_folders", "gaps", ["folders"], sqlite_where=sa.text("folders > ''"))
    insert = f"""INSERT INTO gaps SELECT {{row}}.id, NULL, {{row}}.created_at, '', true, false
        {{source}} WHERE {_UNANSWERED}"""
    op.execute(insert.format(row="turns", source="FROM turns"))
    op.execute(
        f"""CREATE TRIGGER gaps_added AFTER INSERT ON turns
        BEGIN {insert.format(row="new", source="")}; END"""
    )
    op.execute(
        """CREATE TRIGGER gap_topics_emptied AFTER DELETE ON gaps BEGIN
        DELETE FROM gap_topics WHERE id = old.topic
            AND NOT EXISTS (SELECT 1 FROM gaps WHERE topic = old.topic); END"""
    )


def _keep_tally(table: str, measure: str, key: str, condition: str) -> None:
    hour = "substr({row}.created_at, 1, 13)"
    add = f"""INSERT INTO tallies SELECT {hour}, '{measure}', {key}, 1 {{source}} WHERE {condition}
        ON CONFLICT (hour, measure, key) DO UPDATE SET total = total + 1"""
    own = f"hour = {hour} AND measure = '{measure}' AND key = CAST({key} AS TEXT)".format(row="old")
    op.execute(add.format(row=table, source=f"FROM {table}"))
    op.execute(
        f"""CREATE TRIGGER tally_{measure}_added AFTER INSERT ON {table}
        BEGIN {add.format(row="new", source="")}; END"""
    )
    op.execute(
        f"""CREATE TRIGGER tally_{measure}_removed AFTER DELETE ON {table}
        WHEN {condition.format(row="old")} BEGIN
        UPDATE tallies SET total = total - 1 WHERE {own};
        DELETE FROM tallies WHERE {own} AND total = 0; END"""
    )
