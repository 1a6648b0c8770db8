"""A language model that does as a test says, beside the real encoders."""

import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

from appliance.indexing.run import index
from appliance.inference.language_model import Chosen
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant


def on_one_policy(root, models):
    """An assistant whose answers no other document can contradict."""
    (root / "corpus").mkdir()
    shutil.copy(Path(__file__).parents[3] / "corpus" / "aclaraciones.md", root / "corpus")
    site = load_site(root)
    index(site, models)
    return Assistant(site, models)


def scripted(models, write=None, pick=None):
    """`write` gets each sentence shown, and `pick` the whole prompt. Routing stays real."""
    real, prompts = models.language_model, []

    def scripted_write(system, user, grammar, max_tokens):
        prompts.append(user)
        shown = re.findall(r"^(\[\d+\]) (.*)", user, re.MULTILINE)
        return "\n".join(f"{write(text)} {number}" for number, text in shown)

    def choose(system, user, choices):
        if choices[0].name != "oracion":
            return real.choose(system, user, choices)
        prompts.append(user)
        values = {"oracion": pick(user)}
        assert values["oracion"] in choices[0].options
        return Chosen(json.dumps(values), values, {}, "")

    model = SimpleNamespace(write=scripted_write, choose=choose, prime=real.prime)
    return SimpleNamespace(
        language_model=model,
        prompts=prompts,
        embedder=models.embedder,
        reranker=models.reranker,
        checksums=models.checksums,
    )


def borderline_gate(assistant):
    """Its calibration, but with a gate that gives 0.82 to whatever is found."""
    return assistant.calibration.model_copy(update={"gate": {"bias": 1.5}})
