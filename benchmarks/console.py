"""How long each console page takes over a million stored turns. It needs about 3 GB of disk."""

import argparse
import json
import random
import statistics
import tempfile
import time
import uuid
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path

from appliance.access.principal import COMMAND_LINE
from appliance.inference.installed import Models
from appliance.records.database import Records, ago
from appliance.records.keys import seal
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant
from appliance.turn.pipeline import State, decide
from benchmarks.procedures import ROOT, indexed_copy
from tests.web.fixtures import Running

TARGET_MS = 300
DAYS, TURNS_EACH, EMPLOYEES, DOMAINS = 90, 4, 2000, 17
# Each message, with its share of the traffic. A fifth or so are gaps.
MESSAGES = {
    "¿De cuántos días dispone el cliente para presentar su aclaración?": 45,
    "¿Cuánto tarda un escalamiento y quién es responsable?": 15,
    "quiero levantar una aclaración": 10,
    "¿cuál es el plazo?": 5,
    "¿Cuál es la comisión por una aclaración en dólares?": 16,
    "¿Quién ganó el partido de fútbol?": 5,
    "Quiero hablar con una persona": 4,
}
PAGES = (
    "/consola/indicadores", "/consola/indicadores?dias=90", "/consola/vacios",
    "/consola/vacios?dias=90&pagina=20", "/consola/turnos", "/consola/turnos?pagina=200",
    "/consola/turnos?resultado=handoff", "/consola/turnos?resultado=greeting",
    "/consola/turnos?q=caja7&resultado=answer", "/consola/turnos/{trace}", "/consola/casos",
    "/consola/documentos", "/consola/fila", "/consola/pruebas", "/historial", "/",
)  # fmt: skip


def fill(assistant: Assistant, records: Records, count: int) -> str:
    """Copies of real turns, each with one candidate, through the real triggers.

    They all fall in the longest period that the console shows. Returns a trace id.
    """
    chance = random.Random(1)
    models = []
    for message in MESSAGES:
        turn = decide(assistant, COMMAND_LINE, message, State(), assistant.site.today())
        trace = asdict(turn.trace) | {"candidates": turn.trace.candidates[:1]}
        texts = (json.dumps(value, ensure_ascii=False) for value in (asdict(turn.reply), trace))
        models.append((turn.reply.outcome, message, *texts))
    domains = [*assistant.shelf.current().domains, *(f"tema{n}" for n in range(DOMAINS))][:DOMAINS]
    total = count // TURNS_EACH
    for first in range(0, total, 5000):
        conversations, turns = [], []
        with records.writing() as db:
            for number in range(first, min(total, first + 5000)):
                key, user = str(uuid.uuid4()), f"caja{chance.randrange(EMPLOYEES)}"
                at = ago(days=(DAYS - 1) * (1 - number / total))
                state = seal(db, "{}", f"conversation:{key}")
                conversations.append((key, f"user:{user}", user, state, TURNS_EACH, at))
                domain = chance.choices(domains, [1 / n for n in range(1, DOMAINS + 1)])[0]
                for place, model in enumerate(
                    chance.choices(models, [*MESSAGES.values()], k=TURNS_EACH), 1
                ):
                    took = chance.lognormvariate(5, 0.6)
                    turns.append((uuid.uuid4().hex, key, place, at, domain, took, *model))
            db.exec_driver_sql(
                "INSERT INTO conversations (id, owner, user_id, state, turn_count, updated_at)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                conversations,
            )
            db.exec_driver_sql(
                "INSERT INTO turns (trace_id, conversation_id, number, created_at, domain,"
                " milliseconds, outcome, message, reply, trace) VALUES (?,?,?,?,?,?,?,?,?,?)",
                turns,
            )
    with records.writing() as db:
        # Topics are dealt out, not found: half of the gaps in a few, half in a long tail.
        db.exec_driver_sql(
            "UPDATE gaps SET topic = iif(turn % 2, turn % 200, turn % (? / 20 + 1))"
            " WHERE topic IS NULL",
            (count,),
        )
        db.exec_driver_sql(
            "INSERT OR IGNORE INTO feedback SELECT id, iif(id % 100, 'up', 'down'), '', created_at"
            " FROM turns WHERE id % 20 = 0"
        )
    return turns[0][0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        models = stack.enter_context(closing(Models(load_site(ROOT))))
        assistant = indexed_copy(ROOT, folder, models)
        with closing(Records(assistant.site.data)) as records:
            trace = fill(assistant, records, options.turns)
        client = Running(assistant.site, models, stack).client_as(
            "operator", "owner", "auditor", name="caja7"
        )
        slowest = 0.0
        for path in PAGES:
            times = []
            for _ in range(options.rounds + 1):
                start = time.perf_counter()
                client.get(path.format(trace=trace)).raise_for_status()
                times.append(1000 * (time.perf_counter() - start))
            median = statistics.median(times[1:])
            slowest = max(slowest, median)
            print(f"{path}: median {median:.0f} ms, first load {times[0]:.0f} ms")
    print(f"slowest page, {options.turns:,} turns: {slowest:.0f} ms (target: at most {TARGET_MS})")


if __name__ == "__main__":
    main()
