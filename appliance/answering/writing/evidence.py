"""On a borderline finding, the model picks the sentence that answers, or says that none does."""

from dataclasses import replace

from appliance.answering.conflicts import rivals_of_passage
from appliance.answering.excerpts import Excerpts
from appliance.answering.findings import Finding
from appliance.inference.language_model import Choice, Chosen, LanguageModel

FIELD, NONE = "oracion", "ninguna"
SETTLED = 0.9
_MOST_SHOWN, _MOST_CHARACTERS = 4, 600
_INSTRUCTIONS = f"""Un empleado de banco hace una pregunta. Responde en JSON.
{FIELD}: el número de la oración que da justo el dato que pide, o "{NONE}" si ninguna lo da.
Una oración del mismo tema que no da ese dato no cuenta."""


def borderline(finding: Finding) -> bool:
    """Over the floor, since only then has it passages, but not by much."""
    return (
        bool(finding.passages and finding.judgement)
        and finding.probability < SETTLED
        and not finding.conflict
    )


def ask_for_evidence(model: LanguageModel, finding: Finding) -> Chosen:
    assert finding.judgement
    shown = [candidate.passage for candidate in finding.judgement.candidates[:_MOST_SHOWN]]
    lines = [f"[{n}] {p.headed[:_MOST_CHARACTERS]}" for n, p in enumerate(shown, 1)]
    options = (*(str(n) for n in range(1, len(shown) + 1)), NONE)
    user = "\n".join([*lines, f"Pregunta: {finding.ask.query.text}"])
    return model.choose(_INSTRUCTIONS, user, (Choice(FIELD, options),))


def with_choice(finding: Finding, choice: str, excerpts: Excerpts) -> Finding:
    """The gate's probability is never raised."""
    judgement = finding.judgement
    assert judgement
    if choice == NONE:
        return replace(finding, passages=(), judgement=replace(judgement, probability=0.0))
    others = [*judgement.candidates]
    picked = others.pop(int(choice) - 1)
    # Only the gate's own choice was checked for conflicts, and a pick must not hide one.
    if rivals_of_passage(picked, finding.ask, excerpts.vocabulary):
        return finding
    return replace(
        finding,
        passages=excerpts.quote(finding.ask.query, [picked, *others]),
        judgement=replace(judgement, candidates=[picked, *others]),
    )
