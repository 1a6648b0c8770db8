"""What employees think of the replies that they got."""

from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from appliance.errors import NotFoundError
from appliance.records import audit
from appliance.records.conversations import conversations, turns
from appliance.records.database import metadata
from appliance.records.gaps import set_disliked
from appliance.records.masking import mask

LONGEST_COMMENT = 1000
Vote = Literal["up", "down"]

feedback = sa.Table(
    "feedback",
    metadata,
    sa.Column("turn", sa.Integer, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("vote", "comment", "created_at")),
)


@dataclass(frozen=True, slots=True)
class Feedback:
    vote: Vote
    comment: str = ""


def give_feedback(db: sa.Connection, actor: audit.Actor, trace_id: str, given: Feedback) -> None:
    """On a turn of the actor's own. It replaces what they said before."""
    query = (
        sa.select(*turns.c["id", "created_at", "reply"])
        .join(conversations, conversations.c.id == turns.c.conversation_id)
        .where(turns.c.trace_id == trace_id, conversations.c.owner == actor.id)
    )
    if (turn := db.execute(query).first()) is None:
        raise NotFoundError("You have no turn with that id. Check the id.")
    # Deleted and inserted, since those are what the tallies' triggers follow.
    db.execute(feedback.delete().where(feedback.c.turn == turn.id))
    row = {"vote": given.vote, "comment": mask(given.comment), "created_at": turn.created_at}
    db.execute(feedback.insert(), row | {"turn": turn.id})
    paths = [source["path"] for source in turn.reply["sources"]]
    set_disliked(db, turn.id, turn.created_at, paths, given.vote == "down")
    audit.record(db, actor, "feedback", trace_id, {"vote": given.vote})


def feedback_in(db: sa.Connection, conversation_id: str) -> dict[str, Feedback]:
    """By trace id."""
    query = (
        sa.select(turns.c.trace_id, feedback.c.vote, feedback.c.comment)
        .join(feedback, feedback.c.turn == turns.c.id)
        .where(turns.c.conversation_id == conversation_id)
    )
    return {key: Feedback(vote, comment) for key, vote, comment in db.execute(query)}
