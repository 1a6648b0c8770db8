"""The product against LlamaIndex: the same files, questions, base models and threads, in turn.

The product is timed over HTTP with its records written, and LlamaIndex inside its own process
after a warm-up. LlamaIndex reranks 8 chunks to 3 and writes at most 128 tokens. A reply or a chunk
is right here when it holds all of its case's keys. The first run installs
benchmarks/requirements.txt into `peers` inside the virtual environment.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from huggingface_hub import try_to_load_from_cache

from appliance.evaluation.cases import Case
from appliance.inference.installation import GGUF
from appliance.inference.installed import Models
from appliance.provisioning.manifest import read_manifest
from appliance.settings.site import load_site
from benchmarks.indexing import ROOT, Run, first_index
from benchmarks.served import BANKS, Timed, indexed_bank, median, serving, share, spread

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
PEERS = Path(sys.prefix, "peers")


def install() -> None:
    stamp = PEERS / REQUIREMENTS.name
    if stamp.exists() and stamp.read_text() == REQUIREMENTS.read_text():
        return
    shutil.rmtree(PEERS, ignore_errors=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:"]
    subprocess.run([*pip, "--target", PEERS, "--requirement", REQUIREMENTS], check=True)
    shutil.copy(REQUIREMENTS, stamp)


def base_models() -> dict[str, str | int]:
    """The encoders as they were published, before any tuning or export, and the same GGUF."""
    site = load_site(ROOT)
    models = Models(site)
    found = {
        "threads": site.settings.models.threads,
        "language_model": str(models.folder / models.parts["language_model"].folder / GGUF),
    }
    for role in ("embedder", "reranker"):
        name = models.parts[role].source
        revision = read_manifest().listing(name).revision
        cached = try_to_load_from_cache(name, "config.json", revision=revision)
        if not isinstance(cached, str):
            raise SystemExit(f"{name} is not in the Hugging Face cache. Fetch the models here.")
        found[role] = str(Path(cached).parent)
    return found


def run_llama_index(file: Path, job: dict) -> dict:
    file.write_text(json.dumps({**job, "launched": time.time()}))
    offline = dict.fromkeys(("HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"), "1")
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("_llama_index.py"), file],
        env={**os.environ, **offline, "PYTHONPATH": str(PEERS)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise SystemExit(f"LlamaIndex failed: {done.stderr[-3000:]}")
    return json.loads(file.read_text())


def holding_keys(cases: list[Case], texts: list[str]) -> str:
    """Of the first cases, as many as there are texts."""
    pairs = zip(cases, texts, strict=False)
    return share(case.keys_in(text) == len(case.keys) for case, text in pairs)


def compare_answers(cases: list[Case], ours: list[Timed], theirs: dict) -> None:
    replies = [turn.reply.response if turn.reply.outcome == "answer" else "" for turn in ours]
    print(
        f"  appliance: {spread([turn.milliseconds for turn in ours])}; "
        f"answered {share(map(bool, replies))}, reply right {holding_keys(cases, replies)}"
    )

    def row(what: str, seconds: tuple[float, ...], quality: str, target: str) -> None:
        times = [1000 * each for each in seconds]
        ratio = statistics.median(times) / median(ours[: len(times)])
        print(f"  LlamaIndex, {what}: {spread(times)}; {quality}")
        print(f"    appliance is {ratio:.1f}x faster on the same questions (target: {target})")

    chunks, seconds = zip(*theirs["retrieved"], strict=True)
    best = holding_keys(cases, [hits[0] for hits in chunks])
    kept = holding_keys(cases, [" ".join(hits) for hits in chunks])
    row("retrieve + rerank", seconds, f"best chunk right {best}, best three {kept}", "5x, then 10x")
    if theirs["generated"]:
        written, seconds = zip(*theirs["generated"], strict=True)
        row("with generation", seconds, f"reply right {holding_keys(cases, written)}", "30x")


def compare_index(ours: Run, theirs: dict, start_up: float) -> None:
    whole = start_up + theirs["index"]
    print(
        f"  first index, from launch to saved: appliance {ours.seconds:.1f} s, LlamaIndex "
        f"{whole:.1f} s ({start_up:.1f} to start, {theirs['index']:.1f} for {theirs['chunks']} "
        f"chunks): {whole / ours.seconds:.1f}x faster (target: 2x)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=30, help="of each bank")
    parser.add_argument("--generated", type=int, default=5, help="of those, also with generation")
    parser.add_argument("--pages", type=int, default=100, help="of a generated site, only indexed")
    options = parser.parse_args()
    install()
    job = {**base_models(), "generated": options.generated, "sites": {}}
    with tempfile.TemporaryDirectory() as folder:
        ours = {}
        for name in BANKS:
            bank = indexed_bank(name, Path(folder, name))
            cases = bank.details(options.questions)
            with serving(bank.root) as server:
                turns = [server.play(case)[-1] for case in cases]
                memory = server.memory()
            ours[name] = bank, cases, turns
            job["sites"][str(bank.root)] = [case.turns[-1] for case in cases]
        generated = Path(folder, "generated")
        generated_index = first_index(generated, options.pages)
        job["sites"][str(generated)] = []
        theirs = run_llama_index(Path(folder, "job.json"), job)
    for name, (bank, cases, turns) in ours.items():
        print(f"{name}, questions that a document answers")
        compare_answers(cases, turns, theirs["sites"][str(bank.root)])
        compare_index(bank.first_index, theirs["sites"][str(bank.root)], theirs["start_up"])
    print(f"{options.pages:,} generated pages")
    compare_index(generated_index, theirs["sites"][str(generated)], theirs["start_up"])
    print(f"memory: appliance {memory}; LlamaIndex, peak RSS {theirs['gigabytes']:.2f} GB")


if __name__ == "__main__":
    main()
