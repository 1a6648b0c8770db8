"""Looks for input that takes more than linear time: long runs of one thing, through every parser.

Each run is made four times longer until it is a megabyte (4,000 characters for a message) or costs
`--seconds`. Linear work then takes 4 times as long and quadratic work 16. It counts this thread's
CPU time, so other work on the machine matters little, and it fails if it finds any.
"""

import argparse
import gc
import re
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from appliance.access.principal import COMMAND_LINE
from appliance.errors import ApplianceError
from appliance.indexing.reading.files import read_document
from appliance.inference.installed import Models
from appliance.records.masking import mask, mask_values
from appliance.settings.site import load_site
from appliance.spanish import values
from appliance.spanish.amounts import find_amounts
from appliance.spanish.dates import find_dates
from appliance.spanish.identifiers import find_identifiers
from appliance.spanish.message import read_message
from appliance.spanish.sentences import split_sentences
from appliance.spanish.text import stem, tidy, words
from appliance.turn.assistant import Assistant
from appliance.turn.pipeline import LONGEST_MESSAGE, State, decide
from benchmarks.procedures import ROOT, SCRIPT, indexed_copy

LINE_SIZES = [2**power for power in range(10, 21, 2)]
MESSAGE_SIZES = [LONGEST_MESSAGE // 16, LONGEST_MESSAGE // 4, LONGEST_MESSAGE]
WORST_RATIO = 9
NOISE_SECONDS = 0.02
GIVE_UP_SECONDS = 5
# What is in braces repeats, or else the whole.
RUNS = [
    "1", "1 ", "1.", "1,", "1-", "1. ", "4111 ", "$1", "1/", ".", ". ", "?", "¿a? ", " ", "-", "_",
    "*", "a", "a.", "a@", "a\u0301", "\u0301\u0323", "A", "A ", "A. ", "Aa. ", "Sr. ", "I", "I. ",
    "mil ", "uno y ", "(", "[", "(a) ", "1 (a ", "<", "y que ", "hola ", "a: ", "nip 1234 ",
    "hablar con gato persona ", "de enero ", "quiero pan ", "⑳",
    "quiero levantar una aclaración {7 a }", "Artículo {1 }", "Versión: {1.}", "# {A }",
]  # fmt: skip
LAYOUTS = [
    "\n", "a\n", "A\n\n", "1. A\n", "a) b\n", "- a\n", "# A\n", "Título: a\n", "a|", "a|b\n",
    "a,b\n", "a\t", "a\f", "---\n", "---\na: b\n\n", "a: {a }", "> ", "<b>", "<p>a", "<ul><li>a",
    "<table><tr>{<td>a}", "<table>{<tr><td>a<td>b}", "<br>a", "{a,}\n{a,b\n}", "{A }\n{a\n}",
    "<table><tr>{<td>a}{<tr><td>b}", "<table>{<tr><td rowspan=99999>a}", "Sustituye a: {AA-}",
    "---\na: b{ }c\n---\n", "Vigencia: {1 }", "{a|}\n{-|}\n{b|\n}", "<b>{A a<br>}",
    "A: {a }\n{B: b\n}", "{1. A\n\nUn texto.\n\n}",
]  # fmt: skip


class GaveUp(BaseException):
    """No `Exception`, which the readers would report as a damaged file."""


def give_up(*_: object) -> None:
    raise GaveUp


def text_of(run: str, size: int) -> str:
    pattern = run if "{" in run else f"{{{run}}}x"
    room = (size - len(pattern)) // pattern.count("{")
    return re.sub(r"\{([^}]+)\}", lambda unit: unit[1] * (room // len(unit[1])), pattern)


def cost(parse: Callable[[str], object], text: str, limit: float) -> float:
    gc.disable()
    signal.setitimer(signal.ITIMER_PROF, max(2 * limit, GIVE_UP_SECONDS))
    start = time.thread_time()
    try:
        with suppress(ApplianceError):
            parse(text)
        return time.thread_time() - start
    except GaveUp:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        gc.enable()


def check(name: str, parse: Callable, runs: list[str], sizes: list[int], budget: float) -> int:
    """Prints what it finds, and returns how many runs grow too fast."""
    parse("Un texto cualquiera, para que lo que se carga una vez ya esté cargado.")
    faults, whole, slowest = 0, 0, (0.0, "")
    for run in runs:
        before = None
        for size in sizes:
            limit = max(WORST_RATIO * before, NOISE_SECONDS) if before else GIVE_UP_SECONDS
            seconds = cost(parse, text := text_of(run, size), limit)
            if seconds > limit and (seconds := cost(parse, text, limit)) > limit:
                faults += 1
                print(f"  {name}, {run!r}: {seconds:.2f} s at {size:,}, {before or 0:.3f} at 1/4")
                break
            whole += size == sizes[-1]
            slowest = max(slowest, (seconds / size, run))
            if before and seconds > budget:
                break
            before = seconds
    print(
        f"{name}: {faults} of {len(runs)} runs grow faster than linearly (target: 0); {whole} "
        f"reached {sizes[-1]:,} characters; at worst {1e6 * slowest[0]:.0f} µs a character, "
        f"on {slowest[1]!r}"
    )
    return faults


def read_as(file: Path, text: str) -> None:
    apart = "<hr>" if file.suffix == ".html" else "\n\n"
    file.write_text(apart.join(("Manual de caja", text, "Fin del texto.")), encoding="utf-8")
    read_document(file)


def index_sentence(text: str) -> None:
    """What is done with a sentence of a document, which may be of any length."""
    text = tidy(text)
    for word in words(text):
        stem.__wrapped__(word)
    values.quantities(text)
    for kind in values.KINDS:
        values.holds.__wrapped__(text, kind)


def parsers(folder: Path, assistant: Assistant) -> dict[str, tuple[Callable, list[str], list[int]]]:
    def turn(state: State, text: str):
        return decide(assistant, COMMAND_LINE, text, state, assistant.site.today())

    asked_for_amount = turn(turn(State(), SCRIPT[0]).state, SCRIPT[1]).state
    of_lines = {
        "sentences": lambda text: split_sentences(tidy(text)),
        "dates": find_dates,
        "identifiers": find_identifiers,
        "values": index_sentence,
    }
    of_messages = {
        "amounts": find_amounts,
        "message": lambda text: read_message(tidy(text), assistant.vocabulary),
        "masking": lambda text: (mask(text), mask_values(text, text)),
        "turn": partial(turn, State()),
        "procedure": partial(turn, asked_for_amount),
    }
    return {
        **{
            suffix: (partial(read_as, folder / f"manual.{suffix}"), RUNS + LAYOUTS, LINE_SIZES)
            for suffix in ("txt", "md", "html", "csv")
        },
        **{name: (parse, RUNS, LINE_SIZES) for name, parse in of_lines.items()},
        **{name: (parse, RUNS, MESSAGE_SIZES) for name, parse in of_messages.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of parsers, as they are printed; default: all")
    parser.add_argument("--seconds", type=float, default=0.02, help="a run this slow grows no more")
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, give_up)
    with closing(Models(load_site(ROOT))) as models, tempfile.TemporaryDirectory() as folder:
        known = parsers(Path(folder), indexed_copy(ROOT, Path(folder, "bank"), models))
        faults = 0
        for name in options.names or known:
            parse, runs, sizes = known[name]
            budget = GIVE_UP_SECONDS if sizes is MESSAGE_SIZES else options.seconds
            faults += check(name, parse, runs, sizes, budget)
    if faults:
        raise SystemExit(f"{faults} runs take more than linear time.")


if __name__ == "__main__":
    main()
