"""What the server adds to a turn, and how soon it answers after it is started."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import click
import httpx

from appliance.access.principal import COMMAND_LINE
from appliance.access.tokens import create_token
from appliance.indexing.run import index
from appliance.inference.installed import Models
from appliance.provisioning.sites import create_site
from appliance.records.database import Records
from appliance.settings.site import load_site

QUESTION = "Explícame los pasos de una aclaración"


def median_ms(call: Callable[[int], httpx.Response], count: int) -> float:
    times = []
    for number in range(count):
        started = time.perf_counter()
        call(number)
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def measure(root: Path, token: str, requests: int) -> None:
    command = [sys.executable, "-m", "appliance", "--site", str(root), "serve", "--port", "0"]
    client = httpx.Client(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60)

    def say(conversation: object, text: str) -> httpx.Response:
        body = {"conversation_id": f"c{conversation}", "user_id": "u", "message": {"text": text}}
        return client.post("/chat", json=body).raise_for_status()

    started = time.perf_counter()
    with (
        client,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server,
    ):
        try:
            assert server.stdout
            client.base_url = server.stdout.readline().split()[-1].decode()
            outcome = say("first", QUESTION).json()["outcome"]
            print(f"serve to first {outcome}: {time.perf_counter() - started:.2f} s (target 3)")
            health = median_ms(lambda _: client.get("/health"), requests)
            read = median_ms(lambda _: client.get("/conversations/first"), requests)
            greeting = median_ms(lambda number: say(number, "hola"), requests)
        finally:
            server.terminate()
    print(f"/health, median: {health:.1f} ms")
    print(f"a conversation read with a token, median: {read:.1f} ms")
    print(
        f"a greeting, authenticated, chained and committed, median: {greeting:.1f} ms (target 30)"
    )


@click.command()
@click.option("--requests", default=300)
def main(requests: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        create_site(root)
        site = load_site(root)
        if not site.models.exists():
            site.models.symlink_to(Path("models").resolve())
        with closing(Models(site)) as models:
            index(site, models)
        with closing(Records(site.data)) as records, records.writing() as db:
            token = create_token(db, COMMAND_LINE, "benchmark")
        measure(root, token, requests)


if __name__ == "__main__":
    main()
