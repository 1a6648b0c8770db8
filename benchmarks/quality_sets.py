"""The sites and cases that quality is measured on. Public data is read from a folder you give."""

import json
import random
import shutil
from collections import defaultdict
from pathlib import Path

from appliance.evaluation.cases import Case, read_cases

HERE = Path(__file__).parent
SILENT = ("no_information", "out_of_scope", "handoff", "clarify")
NOT_OUT_OF_SCOPE = {"general_greet", "qa_currency", "qa_stock"}


def sample(root: Path, _data: Path, _half: int) -> list[Case]:
    for folder in ("corpus", "config"):
        _copy(HERE.parent / folder, root / folder)
    return read_cases(HERE / "cases" / "sample.jsonl")


def second_bank(root: Path, _data: Path, _half: int) -> list[Case]:
    _copy(HERE / "second_bank" / "corpus", root / "corpus")
    return read_cases(HERE / "second_bank" / "cases.jsonl")


def crowded(root: Path, data: Path, half: int) -> list[Case]:
    """The second bank among encyclopaedia paragraphs, 500 documents in all."""
    cases = second_bank(root, data, half)
    articles = _json(data / "questions" / "squad_es_v2_dev_small.json")["data"]
    texts = [(a["title"], p["context"]) for a in articles for p in a["paragraphs"]]
    missing = 500 - len(list((root / "corpus").glob("[!_]*.md")))
    for number, (title, text) in enumerate(random.Random(0).sample(texts, missing)):
        _write(root / "corpus" / f"_{number}.md", f"# {title} {number}\n\n{text}\n")
    return cases


def regulations(root: Path, data: Path, half: int) -> list[Case]:
    _copy(data / "documents", root / "corpus")
    return read_cases(data / "questions" / "regulations.jsonl")[half::2]


def xquad(root: Path, data: Path, half: int) -> list[Case]:
    """One paragraph of each article's five is left out, and its questions have no answer."""
    cases = []
    for number, article in enumerate(_json(data / "questions" / "xquad.es.json")["data"]):
        paragraphs = article["paragraphs"]
        kept = [p for index, p in enumerate(paragraphs) if index != (number + 2 * half) % 5]
        text = "\n\n".join(
            [f"# {article['title'].replace('_', ' ')}", *(p["context"] for p in kept)]
        )
        _write(root / "corpus" / f"article_{number}.md", text)
        cases += [
            Case(
                id=question["id"],
                kind="detail" if paragraph in kept else "unanswerable",
                turns=(question["question"],),
                outcomes=("answer",) if paragraph in kept else SILENT,
                contains=(tuple(answer["text"] for answer in question["answers"]),),
                max_chars=600,
            )
            for paragraph in (paragraphs if number % 2 == half else ())
            for question in paragraph["qas"]
        ]
    return cases


def massive(root: Path, data: Path, half: int) -> list[Case]:
    """500 voice commands, put to the sample site."""
    sample(root, data, half)
    lines = (data / "intents" / "massive_es_train.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines[half::2]]
    texts = [text for intent, text in rows if intent not in NOT_OUT_OF_SCOPE]
    return [
        Case(id=text, kind="unanswerable", turns=(text,), outcomes=SILENT)
        for text in random.Random(0).sample(texts, 500)
    ]


def minds(root: Path, data: Path, half: int) -> list[Case]:
    """Ten distinct calls of each intent are its examples, and the others are routed."""
    calls: dict[str, set[str]] = defaultdict(set)
    for call in _json(data / "intents" / "minds14_es.json"):
        calls[call["intencion"]].add(call["transcripcion"])
    cases = []
    for intent, distinct in sorted(calls.items()):
        texts = random.Random(0).sample(sorted(distinct), len(distinct))
        examples = json.dumps(texts[:10], ensure_ascii=False)
        _write(root / "config" / "domains" / f"{intent}.toml", f"examples = {examples}\n")
        cases += [
            Case(id=text, kind="route", turns=(text,), outcomes=SILENT, domain=intent)
            for text in texts[10:][half::2]
        ]
    return cases


SETS = {
    make.__name__: make
    for make in (sample, second_bank, crowded, regulations, xquad, massive, minds)
}


def _json(path: Path):
    return json.loads(path.read_text(encoding="utf-8"))


def _copy(source: Path, target: Path) -> None:
    for file in (path for path in source.rglob("*") if path.is_file()):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
