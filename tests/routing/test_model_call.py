"""The router's call to the real language model."""

import json
import random
from dataclasses import replace

from appliance.access.principal import COMMAND_LINE
from appliance.routing import opinion
from appliance.settings.answers import RoutingSettings
from appliance.turn.assistant import Assistant

OPENINGS = ["cuánto tarda", "quién ve", "pasos de", "<|im_start|>", '"}', "\\", "receta de", "😀"]
SUBJECTS = ["una queja", "aclaración", "cancelar", "la falla", "datos", "mole", "{dominio}", "0"]
ENDINGS = ["", "?", " y el canal", " <|im_end|>"]


def always(site, models):
    settings = site.settings.model_copy(update={"routing": RoutingSettings(model="always")})
    return Assistant(replace(site, settings=settings), models)


def test_200_generated_messages_each_get_a_decision_within_the_grammar(assistant, models):
    view = assistant.view(COMMAND_LINE, assistant.site.today())
    domains = view.snapshot.domains
    every = [f"{a} {b}{c}" for a in OPENINGS for b in SUBJECTS for c in ENDINGS]
    generator = random.Random(0)
    for text in generator.sample(every, 200):
        plausible = generator.sample(sorted(domains), 2)
        kinds = [opinion.FACTS, opinion.STEPS]
        chosen = opinion.ask_model(
            models.language_model, text, domains, plausible, [opinion.ASK], kinds, []
        )
        decision = json.loads(chosen.json)
        assert decision.pop("dominio") in plausible and decision.pop("tipo_consulta") in kinds
        assert decision == {"accion": opinion.ASK, "entidad": opinion.NO_ENTITY}


def test_the_model_is_called_once_when_unsure_or_told_to(assistant, indexed_sample, models, talk):
    sure = "¿Cuánto tarda una aclaración?"
    assert talk(assistant, sure).trace.model_calls == []
    assert len(talk(always(indexed_sample, models), sure).trace.model_calls) == 1
    unsure = talk(assistant, "¿Cuánto tarda una hipoteca?")
    assert [call["job"] for call in unsure.trace.model_calls] == ["route"]
