"""Asks the model for a plainer wording of quoted sentences, and reads what it writes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from appliance.answering.findings import Finding
from appliance.answering.writing.checker import Written, unnumbered
from appliance.answering.writing.terms import LANGUAGE
from appliance.inference.language_model import LanguageModel
from appliance.knowledge.passages import Passage
from appliance.spanish.text import tidy

LONGEST = 900
"""Characters of quoted text. A longer answer would keep the teller waiting, and stays quoted."""

_INSTRUCTIONS = """Simplifica las oraciones numeradas de una política bancaria, en español formal.
Escribe una línea por oración, en el mismo orden, y termínala con su número entre corchetes.
Una lista puede ir en una sola línea, con todos sus números.
Conserva cada cifra, unidad, fecha, nombre, negación, requisito y excepción. No agregues nada.
Solo puedes pasar el futuro a presente, escribir las cifras con dígitos, quitar frases de relleno \
y preferir estas palabras a sus equivalentes: {plain}.
Ejemplo:
[1] Asimismo, el titular deberá solicitar la baja por medio del portal dentro de diez días hábiles.
Respuesta:
El titular debe pedir la baja mediante el portal dentro de 10 días hábiles. [1]
""".format(plain=", ".join(LANGUAGE["same"]))
_LINE = re.compile(r"([^\[\]]+) ((?:\[[0-9]{1,3}\])+)")


def rewritable(findings: Sequence[Finding]) -> list[Passage]:
    """The quoted sentences in their documents' order, or none if they have to stay verbatim."""
    quoted = {passage.id: passage for finding in findings for passage in finding.passages}
    sentences = [passage.sentence for passage in quoted.values()]
    if (
        any(finding.conflict for finding in findings)
        or any(sentence.step or sentence.kind == "row" or sentence.ocr for sentence in sentences)
        or sum(len(sentence.text) for sentence in sentences) > LONGEST
    ):
        return []
    return [quoted[key] for key in sorted(quoted)]


def ask_for_rewriting(model: LanguageModel, passages: Sequence[Passage], guidance: str) -> str:
    """The question is not shown: nothing that a user types can steer the wording."""
    lines = "\n".join(f"[{n}] {unnumbered(passage)}" for n, passage in enumerate(passages, 1))
    ids = " | ".join(f'"[{n}]"' for n in range(1, len(passages) + 1))
    grammar = (
        f'root ::= line ("\\n" line){{0,{len(passages)}}}\n'
        f'line ::= [^\\x00-\\x1f\\x5b\\x5d]+ " " ({ids})+'
    )
    # A domain's guidance stays out of the system prompt, of which only a few are cached.
    user = f"Indicaciones: {guidance}\n{lines}" if guidance else lines
    # A faithful text is no longer than its source, and a token covers two characters or more.
    return model.write(_INSTRUCTIONS, user, grammar, 16 + len(lines) // 2)


def read_written(output: str) -> list[Written]:
    """A line that is cut short or malformed cites nothing, and so fails the check."""
    written = []
    for line in output.strip().split("\n"):
        text, cites = found.groups() if (found := _LINE.fullmatch(line)) else (line, "")
        written.append(Written(tidy(text), tuple(map(int, re.findall(r"\d+", cites)))))
    return written


def reworded(
    findings: Sequence[Finding], passages: Sequence[Passage], written: Sequence[Written]
) -> list[Finding]:
    """Each checked sentence stands in for those it cites, under their document and heading."""
    shown: dict[int, Passage] = {}
    for sentence in written:
        cited = [passages[number - 1] for number in sentence.cites]
        first = cited[0]
        notice = "\n".join(filter(None, (first.source.notice, LANGUAGE["notice"])))
        passage = replace(
            first,
            sentence=replace(first.sentence, text=sentence.text),
            source=replace(first.source, notice=notice),
        )
        shown |= {each.id: passage for each in cited}
    return [replace(f, passages=[shown[p.id] for p in f.passages]) for f in findings]
