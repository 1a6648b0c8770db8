"""How long the index takes, how it grows, and what the vector graph misses.

    python -m benchmarks.indexing --pdf ley_lic.pdf --keep /var/tmp/large pdf growth nightly recall

The last three share one generated site, of 1,000 documents and `--pages`. `--keep` leaves it in a
folder, where `nightly` and `recall` find it on a later run.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from appliance.evaluation.cases import read_cases
from appliance.indexing.reading.files import read_document
from appliance.inference.installed import Models
from appliance.knowledge.report import Report
from appliance.knowledge.shelf import Shelf
from appliance.knowledge.view import View
from appliance.settings.site import load_site

ROOT = Path(__file__).parent.parent
MEASUREMENTS = ("pdf", "growth", "nightly", "recall")
PAGES_A_DOCUMENT = 10
SENTENCES_A_PAGE = 12  # As in the Ley de Instituciones de Crédito.
NEAREST = 20


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    """The peak of the command, or of its reading process if that is higher."""
    report: Report


def run_index(site: Path, outcome: str = "published") -> Run:
    """The whole command, as cron starts it."""
    command = [sys.executable, "-m", "appliance", "--site", str(site), "index", "--json"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status or json.loads(output)["outcome"] != outcome:
        raise SystemExit(f"The run was not {outcome} with every file read: {output[-400:]!r}")
    return Run(seconds, usage.ru_maxrss / 1024, Report.model_validate_json(output))


def sentences(seed: int) -> Iterator[str]:
    """Endless and all different: random walks over the word pairs of the project's policies."""
    following: dict[str, list[str]] = defaultdict(list)
    for file in sorted([*ROOT.glob("corpus/*.md"), *ROOT.glob("training/sites/*/corpus/*.md")]):
        text = " ".join(sentence.text for sentence in read_document(file).sentences)
        for word, after in pairwise(word for word in text.lower().split() if word.isalpha()):
            following[word].append(after)
    chance, starts, seen = random.Random(seed), [*following], set()
    while True:
        walk = [chance.choice(starts)]
        for _ in range(chance.randint(12, 40)):
            walk.append(chance.choice(following.get(walk[-1], starts)))
        if (sentence := " ".join(walk).capitalize() + ".") not in seen:
            seen.add(sentence)
            yield sentence


def write_document(
    site: Path, number: int, text: Iterator[str], pages: int = PAGES_A_DOCUMENT
) -> None:
    def phrase() -> str:
        return " ".join(next(text).split()[:4])

    blocks = [
        f"# Manual {number} de {phrase().lower()}",
        f"Código: MAN-{number}",
        "Versión: 2",
        "Fecha de vigencia: 15 de enero de 2020",
        f"Sustituye a: POL-{number}",
    ]
    for page in range(1, pages + 1):
        blocks.append(f"## {page}. {phrase()}")
        blocks += [" ".join(islice(text, 3)) for _ in range(SENTENCES_A_PAGE // 3)]
    file = site / "corpus" / f"area_{number % 20}" / f"manual_{number}.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n\n".join(blocks), encoding="utf-8")


def first_index(site: Path, pages: int, each: int = PAGES_A_DOCUMENT) -> Run:
    text = sentences(seed=0)
    for number in range(max(1, pages // each)):
        write_document(site, number, text, each)
    return run_index(site)


def measure_pdf(site: Path, pdf: Path) -> None:
    (site / "corpus").mkdir(parents=True)
    shutil.copy(pdf, site / "corpus")
    run = run_index(site)
    (document,) = run.report.documents
    print(
        f"{pdf.name}, {document.pages} pages, {document.sentences} sentences: {run.seconds:.1f} s "
        f"(target: at most 90 for 321 pages), {run.megabytes:.0f} MB"
    )


def measure_growth(small_site: Path, large_site: Path, pages: int) -> None:
    each = max(1, pages // 1000)  # The large site has 1,000 documents, whatever its pages.
    small, large = first_index(small_site, pages // 10, each), first_index(large_site, pages, each)
    for size, run in ((pages // 10, small), (pages, large)):
        print(f"first index of {size:,} pages: {run.seconds:.1f} s, {run.megabytes:.0f} MB")
    ratios = {"time": large.seconds / small.seconds, "memory": large.megabytes / small.megabytes}
    for name, ratio in ratios.items():
        print(f"{name}, for 10 times the pages: {ratio:.1f} times (target: at most 10)")


def measure_nightly(site: Path) -> None:
    quiet = run_index(site, "unchanged")
    count = f"{len(quiet.report.documents):,} documents"
    print(f"{count}, no change: {quiet.seconds:.2f} s (target: at most 3)")
    write_document(site, 0, sentences(seed=time.time_ns()))
    changed = run_index(site)
    print(
        f"{count}, one rewritten and {changed.report.embedded} texts embedded: "
        f"{changed.seconds:.1f} s (target: at most 15), {changed.megabytes:.0f} MB"
    )


def measure_recall(root: Path) -> None:
    site = load_site(root)
    cases = [c for f in sorted(ROOT.glob("training/sites/*/cases.jsonl")) for c in read_cases(f)]
    questions = [case.turns[-1] for case in random.Random(0).sample(cases, 200)]
    with closing(Models(site)) as models:
        queries = models.embedder.queries(questions)
        view = View(Shelf(site.data, models.embedder.checksum).current(), site.today())
    ids, blobs = zip(*view.snapshot.rows("SELECT id, vector FROM passages"), strict=True)
    vectors = np.frombuffer(b"".join(blobs), np.float16).reshape(len(ids), -1).astype(np.float32)
    found = 0
    for query in queries:
        exact = {ids[place] for place in np.argsort(-(vectors @ query))[:NEAREST]}
        found += len(exact.intersection(view.nearest(query, NEAREST)))
    recall = found / (NEAREST * len(queries))
    print(f"HNSW recall@{NEAREST} against exact search, {len(ids):,} passages: {recall:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measurements", nargs="+", choices=MEASUREMENTS)
    parser.add_argument("--pdf", type=Path, help="the large PDF, for `pdf`")
    parser.add_argument("--pages", type=int, default=10_000, help="of the generated site")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the generated site")
    arguments = parser.parse_args()
    chosen, keep = set(arguments.measurements), arguments.keep
    kept = bool(keep and keep.exists() and any(keep.iterdir()))
    if "pdf" in chosen and not (arguments.pdf and arguments.pdf.is_file()):
        parser.error("`pdf` needs --pdf FILE")
    if kept and ("growth" in chosen or not (keep / "corpus/area_0/manual_0.md").exists()):
        parser.error("--keep needs an empty folder or, except for `growth`, a site kept earlier")
    os.environ.setdefault("APPLIANCE_MODELS_DIR", str(ROOT / "models"))
    with tempfile.TemporaryDirectory() as folder:
        large = keep or Path(folder, "large")
        if "pdf" in chosen:
            measure_pdf(Path(folder, "pdf"), arguments.pdf)
        if "growth" in chosen:
            measure_growth(Path(folder, "small"), large, arguments.pages)
        elif chosen - {"pdf"} and not kept:
            first_index(large, arguments.pages)
        if "nightly" in chosen:
            measure_nightly(large)
        if "recall" in chosen:
            measure_recall(large)


if __name__ == "__main__":
    main()
