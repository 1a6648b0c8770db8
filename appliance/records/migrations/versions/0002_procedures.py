"""Cases and their outbox, hand-off tickets and notes, receipts and shadow comparisons."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _conversation(nullable: bool = False) -> sa.Column[str]:
    key = sa.ForeignKey("conversations.id", ondelete="CASCADE")
    return sa.Column("conversation_id", sa.Text, key, nullable=nullable)


def _required(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _optional(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text) for name in names]


def upgrade() -> None:
    # A case has no foreign key: it outlives the conversation that made it.
    op.create_table(
        "cases",
        sa.Column("folio", sa.Text, primary_key=True),
        *_required("flow", "name", "domain", "conversation_id", "owner", "user_id"),
        *_required("created_at", "content"),
        *_optional("due"),
        sa.Column("readers", sa.JSON, nullable=False),
    )
    op.create_index("cases_by_owner", "cases", ["owner", "user_id", "created_at"])
    op.create_table(
        "outbox",
        sa.Column(
            "folio", sa.Text, sa.ForeignKey("cases.folio", ondelete="CASCADE"), primary_key=True
        ),
        *_required("connector", "queue", "status", "next_attempt_at", "overdue_at", "detail"),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("overdue", sa.Boolean, nullable=False),
    )
    op.create_index("outbox_by_status", "outbox", ["status", "next_attempt_at"])
    op.create_table(
        "tickets",
        sa.Column("id", sa.Integer, primary_key=True),
        _conversation(nullable=True),
        *_required("kind", "queue", "user_id", "reason", "created_at"),
        *_optional("domain", "trace_id", "folio", "operator", "operator_name", "claimed_until"),
        *_optional("closed_at", "closed_by"),
        sa.Column("confidence", sa.Float),
        sa.Column("decision", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("tickets_by_conversation", "tickets", ["conversation_id"])
    op.create_index("tickets_open", "tickets", ["closed_at", "queue"])
    op.create_table(
        "duty",
        sa.Column("operator", sa.Text, primary_key=True),
        sa.Column("queue", sa.Text, primary_key=True),
        *_required("until"),
    )
    op.create_table(
        "notes",
        sa.Column("id", sa.Integer, primary_key=True),
        _conversation(),
        *_required("role", "content", "created_at"),
        *_optional("author"),
        sa.Column("seen", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("notes_by_conversation", "notes", ["conversation_id", "id"])
    op.create_table(
        "receipts",
        _conversation(),
        *_required("message_id", "content"),
        sa.PrimaryKeyConstraint("conversation_id", "message_id"),
    )
    op.create_table(
        "comparisons",
        sa.Column("trace_id", sa.Text, primary_key=True),
        _conversation(),
        *_required("created_at", "our_outcome", "our_response"),
        *_optional("our_domain", "their_outcome", "their_domain", "their_response"),
        sa.Column("confidence", sa.Float, nullable=False),
    )
    op.create_index("comparisons_by_conversation", "comparisons", ["conversation_id"])
