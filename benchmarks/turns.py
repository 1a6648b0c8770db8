"""One person at a time, through the API, the chat page and the command line.

Each measurement starts its own server and sends no question twice, so the product's caches are
cold; the operating system's file cache is not. The questions are held out and are never printed.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
import uuid
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from appliance.access.accounts import add_account, find_account
from appliance.access.principal import COMMAND_LINE
from appliance.access.sessions import csrf_token, open_session
from appliance.records.database import Records
from appliance.settings.site import load_site
from appliance.turn.reply import Reply
from appliance.web.guard import SESSION_COOKIE
from benchmarks.indexing import run_index
from benchmarks.served import (
    APPLIANCE,
    BANKS,
    GREETINGS,
    Bank,
    indexed_bank,
    loopback_client,
    median,
    serving,
    share,
    since,
    spread,
)

MEASUREMENTS = ("api", "page", "commands", "large")
ROWS = {
    "document answers": "target: see benchmarks.peers",
    "table answers": "target: median at most 30",
    "greetings": "target: median at most 30",
    "other replies": "no target",
}


def row_of(reply: Reply) -> str:
    if reply.outcome == "answer":
        return "table answers" if reply.tool_used == "sql" else "document answers"
    return "greetings" if reply.outcome == "greeting" else "other replies"


def measure_api(name: str, bank: Bank, count: int) -> None:
    cases = {case.turns: case for case in (*bank.cases[:count], *GREETINGS[:count])}.values()
    with serving(bank.root) as server:
        played = [(case, server.play(case)) for case in cases]
        memory = server.memory()
    rows = defaultdict(list)
    for turn in (turn for _, turns in played for turn in turns):
        rows[row_of(turn.reply)].append(turn.milliseconds)
    print(f"{name}, POST /chat")
    for row, target in ROWS.items():
        print(f"  {row}: {spread(rows[row])} ({target})")
    every = [milliseconds for row in rows.values() for milliseconds in row]
    print(f"  all turns: {spread(every)} (target: 95th percentile at most 500)")
    last = [(case, turns[-1].reply) for case, turns in played]
    right = share(case.is_right(reply) for case, reply in last if case.answerable)
    false = share(reply.outcome == "answer" for case, reply in last if case.kind == "unanswerable")
    print(f"  right {right}, false answers {false}")
    print(f"  memory of all serving processes afterwards: {memory} (target: at most 0.9)")


def measure_page(bank: Bank, count: int) -> None:
    """The requests that the page makes, without the browser's own drawing."""
    site = load_site(bank.root)
    with closing(Records(site.data)) as records, records.writing() as db:
        add_account(db, COMMAND_LINE, "caja1", uuid.uuid4().hex, ("employee",), ())
        secret = open_session(db, site.settings.access, find_account(db, "caja1"), "benchmark")
    browser = loopback_client(
        cookies={SESSION_COOKIE: secret}, headers={"X-CSRF-Token": csrf_token(secret)}
    )
    opening, sending = [], []
    with serving(bank.root) as server, closing(browser):
        browser.base_url = server.client.base_url
        for case in bank.details(count):
            start = time.perf_counter()
            browser.get("/").raise_for_status()
            opening.append(since(start))
            path = f"/conversacion/{uuid.uuid4()}/mensajes?envio={uuid.uuid4()}"
            start = time.perf_counter()
            browser.post(path, data={"text": case.turns[-1]}).raise_for_status()
            sending.append(since(start))
    print(f"chat page, opened: {spread(opening)} (no target)")
    print(f"chat page, a document question: {spread(sending)} (target: 95th at most 500)")


def measure_commands(bank: Bank, runs: int) -> None:
    def seconds(*arguments: str | Path) -> float:
        start = time.perf_counter()
        subprocess.run([*APPLIANCE, *arguments], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    def to_first_reply(case) -> float:
        with serving(bank.root) as server:
            server.play(case)
            return time.perf_counter() - server.launched

    cases = bank.details(runs)
    for what, times, target in (
        ("`serve` to first answer", [*map(to_first_reply, cases)], "target: at most 3"),
        (
            "`appliance ask`",
            [seconds("--site", bank.root, "ask", "--", case.turns[-1]) for case in cases],
            "no target",
        ),
        ("`appliance --help`", [seconds("--help") for _ in cases], "target: at most 0.3"),
    ):
        print(f"{what}: median {statistics.median(times):.2f} s, over {len(times)} ({target})")


def measure_large(bank: Bank, kept: Path, root: Path, count: int) -> None:
    """The sample site's own documents join a copy of the large one, so both can answer alike."""
    shutil.copytree(kept, root)
    pages = sum(
        file.read_text(encoding="utf-8").count("\n## ") for file in root.glob("corpus/*/*.md")
    )
    for folder in ("corpus", "config"):
        shutil.copytree(bank.root / folder, root / folder, dirs_exist_ok=True)
    run_index(root)
    cases, medians = bank.details(count), []
    for name, site in (("the sample site", bank.root), (f"among {pages:,} more pages", root)):
        with serving(site) as server:
            turns = [server.play(case)[-1] for case in cases]
            memory = server.memory()
        medians.append(median(turns))
        right = share(case.is_right(turn.reply) for case, turn in zip(cases, turns, strict=True))
        print(f"{name}: {spread([turn.milliseconds for turn in turns])}; right {right}; {memory}")
    ratio = medians[1] / medians[0]
    print(f"a turn on {pages:,} pages, against the sample site: {ratio:.2f}x (target: at most 1.5)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASUREMENTS, default=MEASUREMENTS)
    parser.add_argument("--cases", type=int, default=150, help="of each bank, for the API")
    parser.add_argument("--questions", type=int, default=40, help="for the page and the large site")
    parser.add_argument("--runs", type=int, default=3, help="of each command")
    parser.add_argument(
        "--large", type=Path, help="left by `benchmarks.indexing --keep DIR growth`"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        names = BANKS if "api" in options.only else BANKS[:1]
        banks = {name: indexed_bank(name, Path(folder, name)) for name in names}
        sample = banks["sample"]
        if "api" in options.only:
            for name, bank in banks.items():
                measure_api(name, bank, options.cases)
        if "commands" in options.only:
            measure_commands(sample, options.runs)
        if "large" in options.only and options.large:
            measure_large(sample, options.large, Path(folder, "large"), options.questions)
        elif "large" in options.only:
            print("a turn on the large site: not measured, since --large was not given")
        if "page" in options.only:
            measure_page(sample, options.questions)


if __name__ == "__main__":
    main()
