"""Who may read a stored conversation, and how much of it."""

from dataclasses import replace
from typing import Any

from appliance.access.folders import may_read
from appliance.access.principal import Principal
from appliance.errors import NotFoundError
from appliance.records import audit
from appliance.records.conversations import Conversation, StoredTurn, find_conversation, turns_of
from appliance.records.database import Records
from appliance.settings.access import AccessSettings, Role

WITHHELD = "Esta respuesta cita documentos que usted no tiene permiso de consultar."


def read_conversation(
    records: Records,
    settings: AccessSettings,
    principal: Principal,
    key: str,
    readers: tuple[Role, ...] = ("auditor",),
) -> tuple[Conversation, list[StoredTurn]]:
    """`readers` are the roles that may read another's. Each such reading is audited first."""
    with records.reading() as db:
        conversation = find_conversation(db, key)
        own = conversation is not None and conversation.owner == principal.id
        if conversation is None or (not own and principal.roles.isdisjoint(readers)):
            raise NotFoundError("You have no conversation with that id. Check the id.")
        turns = turns_of(db, key)
    if not own:
        with records.writing() as db:
            audit.record(db, principal, "conversation.read", key)
    return conversation, [visible_part(turn, settings, principal) for turn in turns]


def visible_part(turn: StoredTurn, settings: AccessSettings, principal: Principal) -> StoredTurn:
    """The turn without what it took from folders that are closed to the reader today."""

    def readable(fields: dict[str, Any], name: str) -> list[dict[str, Any]]:
        return [
            item for item in fields.get(name, ()) if may_read(principal, settings, item["path"])
        ]

    reply = turn.reply | {name: readable(turn.reply, name) for name in ("sources", "related")}
    trace = turn.trace | {"candidates": readable(turn.trace, "candidates")}
    titled = (may_read(principal, settings, path) for path in turn.reply.get("titles_from", ()))
    if len(reply["sources"]) < len(turn.reply.get("sources", ())) or not all(titled):
        reply |= {"response": WITHHELD, "titles_from": []}
        trace["model_calls"] = []
    elif len(trace["candidates"]) < len(turn.trace.get("candidates", ())):
        trace["model_calls"] = []  # A model may have repeated a candidate that it was shown.
    return replace(turn, reply=reply, trace=trace)
