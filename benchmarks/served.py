"""A real `appliance serve` process, and timed conversations with it over HTTP."""

import os
import random
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
from pydantic import TypeAdapter

from appliance.access.principal import COMMAND_LINE
from appliance.access.tokens import create_token
from appliance.evaluation.cases import Case
from appliance.records.database import Records
from appliance.settings.site import load_site
from appliance.turn.reply import Reply
from benchmarks.indexing import ROOT, Run, run_index
from benchmarks.quality_sets import SETS

os.environ.setdefault("APPLIANCE_MODELS_DIR", str(ROOT / "models"))

APPLIANCE = (sys.executable, "-m", "appliance")
BANKS = ("sample", "second_bank")
GREETINGS = [
    Case(id="greeting", kind="greeting", turns=(opening + rest,), outcomes=("greeting",))
    for opening in ("hola", "Buenos días", "buenas tardes", "Qué tal", "buen día")
    for rest in ("", ", ¿cómo está?", ", mucho gusto", ", ¿hay alguien?")
]
_REPLY = TypeAdapter(Reply)


@dataclass(frozen=True)
class Bank:
    root: Path
    cases: list[Case]
    """Shuffled, always alike, and no two end in the same message."""
    first_index: Run

    def details(self, count: int) -> list[Case]:
        """Questions that one passage of a document answers."""
        return [case for case in self.cases if case.kind == "detail"][:count]


def indexed_bank(name: str, root: Path) -> Bank:
    cases = [*{case.turns[-1]: case for case in SETS[name](root, Path(), 0)}.values()]
    random.Random(0).shuffle(cases)
    return Bank(root, cases, run_index(root))


@dataclass(frozen=True)
class Timed:
    milliseconds: float
    status: int
    """0 when no response came."""
    reply: Reply | None


@dataclass(frozen=True)
class Memory:
    """Gigabytes. RSS counts a page once for each process that maps it, and PSS once in all."""

    pss: float
    rss: float

    def __str__(self) -> str:
        return f"PSS {self.pss:.2f} GB, RSS {self.rss:.2f} GB"


@dataclass(frozen=True)
class Server:
    pid: int
    client: httpx.Client
    launched: float
    """By `time.perf_counter`."""

    def say(self, text: str, conversation: str | None = None) -> Timed:
        key = conversation or uuid.uuid4().hex
        body = {"conversation_id": key, "user_id": key, "message": {"text": text}}
        start, status, content = time.perf_counter(), 0, b""
        with suppress(httpx.TransportError):
            response = self.client.post("/chat", json=body)
            status, content = response.status_code, response.content
        elapsed = since(start)
        return Timed(elapsed, status, _REPLY.validate_json(content) if status == 200 else None)

    def converse(self, messages: Iterable[str]) -> list[Timed]:
        conversation = uuid.uuid4().hex
        return [self.say(text, conversation) for text in messages]

    def play(self, case: Case) -> list[Timed]:
        """For measurements that mean nothing once a turn has failed."""
        turns = self.converse(case.turns)
        if failed := [turn.status for turn in turns if turn.reply is None]:
            raise SystemExit(f"Case {case.id} got the status {failed[0]}.")
        return turns

    def memory(self) -> Memory:
        return memory_of([self.pid, *children(self.pid)])


@contextmanager
def serving(root: Path) -> Iterator[Server]:
    """A new process, so that none of the product's caches holds anything."""
    with closing(Records(load_site(root).data)) as records, records.writing() as db:
        token = create_token(db, COMMAND_LINE, "benchmark")
    client = loopback_client(headers={"Authorization": f"Bearer {token}"})
    command, log = [*APPLIANCE, "--site", root, "serve", "--port", "0"], root / "server.log"
    launched = time.perf_counter()
    with (
        closing(client),
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            if not (line := process.stdout.readline()):
                raise SystemExit(f"The server did not start: {log.read_text()[-2000:]}")
            client.base_url = line.split()[-1]
            yield Server(process.pid, client, launched)
        finally:
            process.terminate()


def loopback_client(**options) -> httpx.Client:
    # An idle connection is dropped before the server would close it under a request.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=2)
    return httpx.Client(timeout=120, trust_env=False, limits=limits, **options)


def children(parent: int) -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # It has ended since it was listed.
            state, its_parent = stat.read_text().rpartition(")")[2].split()[:2]
            if int(its_parent) == parent and state != "Z":
                found.append(int(stat.parent.name))
    return found


def memory_of(pids: Iterable[int]) -> Memory:
    kibibytes = {"Pss:": 0, "Rss:": 0}
    for pid in pids:
        for line in Path(f"/proc/{pid}/smaps").read_text().splitlines():
            if line[:4] in kibibytes:
                kibibytes[line[:4]] += int(line.split()[1])
    return Memory(*(1024 * size / 1e9 for size in kibibytes.values()))


def since(start: float) -> float:
    """Milliseconds."""
    return 1000 * (time.perf_counter() - start)


def median(turns: Iterable[Timed]) -> float:
    return statistics.median(turn.milliseconds for turn in turns)


def spread(milliseconds: Sequence[float]) -> str:
    if not milliseconds:
        return "none"
    ordered = sorted(milliseconds)
    return (
        f"median {statistics.median(ordered):.0f} ms, "
        f"95th percentile {ordered[len(ordered) * 95 // 100]:.0f} ms, over {len(ordered)}"
    )


def share(judged: Iterable[bool]) -> str:
    marks = list(judged)
    return f"{sum(marks)}/{len(marks)} = {sum(marks) / max(len(marks), 1):.0%}"
