"""Accounts, tokens, sessions and the audit chain."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table("key_fingerprint", *_texts("value"))
    op.create_table(
        "audit",
        sa.Column("sequence", sa.Integer, primary_key=True),
        *_texts("at", "actor", "user_id", "action", "subject", "details", "signature"),
    )
    op.create_index("audit_purges", "audit", ["sequence"], sqlite_where=sa.text("action = 'purge'"))
    op.create_table(
        "accounts",
        sa.Column("name", sa.Text, primary_key=True),
        *_texts("display_name", "source"),
        sa.Column("password_hash", sa.Text),
        sa.Column("roles", sa.JSON, nullable=False),
        sa.Column("groups", sa.JSON, nullable=False),
        sa.Column("disabled", sa.Boolean, nullable=False),
    )
    op.create_table(
        "tokens",
        sa.Column("id", sa.Integer, primary_key=True),
        *_texts("name", "created_at"),
        sa.Column("secret_hash", sa.Text, nullable=False, unique=True),
        sa.Column("roles", sa.JSON, nullable=False),
        sa.Column("groups", sa.JSON, nullable=False),
        sa.Column("revoked_at", sa.Text),
    )
    op.create_table(
        "sessions",
        sa.Column("secret_hash", sa.Text, primary_key=True),
        sa.Column("account", sa.Text, sa.ForeignKey("accounts.name"), nullable=False),
        *_texts("created_at", "seen_at"),
    )
    op.create_table(
        "sign_in_links", sa.Column("secret_hash", sa.Text, primary_key=True), *_texts("created_at")
    )
    op.create_table("sign_in_attempts", *_texts("account", "address", "at"))
