"""What is served, against the libraries that the models were published for."""

import json
from time import monotonic

import numpy as np
import pytest
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModelForCausalLM, AutoTokenizer

from appliance.inference.chatml import build_prompt
from appliance.inference.decoding import Choice, choose
from appliance.inference.installation import GGUF
from appliance.inference.llama_engine import LlamaEngine
from appliance.inference.tokenizer import SENTENCEPIECE, load_tokenizer
from appliance.provisioning.tuning import apply_delta, delta_for

QUESTION = "q le pido al cte para cancelar su tarjeta de crédito?"
TEXTS = [
    "Para cancelar una tarjeta de crédito, el cliente presenta su identificación y el plástico.",
    "La cancelación surte efecto al día hábil siguiente, si no hay adeudos.",
    "Artículo 23.- En todas las operaciones se aplicará lo dispuesto en la fracción II.",
    "El GERENTE autoriza montos de hasta $15,000.00 M.N. (quince mil pesos 00/100).",
    "Las quejas se turnan a la UNE en 24 horas; véase el anexo «B»…",
    "hola",
    "The branch opens at nine.",
    "Teléfono:\t55 5340 0999\nCorreo: atención@banco.example 🙂",
]
NEVER = monotonic() + 10**6


def test_the_embedder_agrees_with_sentence_transformers(models, source):
    original = SentenceTransformer(str(source(models.parts["embedder"].source)))
    apply_delta(original[0].auto_model, delta_for(models.parts["embedder"].tuned_from))
    expected = original.encode(TEXTS, normalize_embeddings=True)
    assert (models.embedder.passages(TEXTS) * expected).sum(axis=1).min() > 0.98

    tokenize = load_tokenizer(models.folder / models.parts["embedder"].folder / SENTENCEPIECE)
    expected = original.tokenizer(TEXTS, add_special_tokens=False).input_ids
    assert list(map(tokenize, TEXTS)) == expected


def test_the_reranker_agrees_with_sentence_transformers(models, source):
    original = CrossEncoder(str(source(models.parts["reranker"].source)))
    apply_delta(original.model, delta_for(models.parts["reranker"].tuned_from))
    expected = original.predict([(QUESTION, text) for text in TEXTS])
    scores = models.reranker.score(QUESTION, TEXTS)
    assert scores.argmax() == expected.argmax()
    # Rounding costs most where the model is undecided, and a broken export costs far more.
    errors = np.abs(scores - expected) / np.ptp(expected)
    assert errors.max() < 0.1


@pytest.fixture(scope="module")
def smol(models, source):
    part = models.parts["language_model"]
    return (
        LlamaEngine(models.folder / part.folder / GGUF, 256, 1),
        AutoTokenizer.from_pretrained(source(part.source)),
        AutoModelForCausalLM.from_pretrained(source(part.source), dtype=torch.float32),
    )


def last_logits(original, tokens):
    with torch.no_grad():
        return original(torch.tensor([tokens])).logits[0, -1]


def test_the_gguf_gives_the_tokens_and_logits_of_transformers(smol):
    engine, tokenizer, original = smol
    prompt = build_prompt(TEXTS[3], QUESTION, 0, engine, NEVER)
    messages = [{"role": "system", "content": TEXTS[3]}, {"role": "user", "content": QUESTION}]
    tokens = tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
    assert prompt.system + prompt.rest == tokens

    [logits] = engine._context.logits(prompt, [[]], NEVER)
    expected = last_logits(original, tokens)
    assert np.corrcoef(logits, expected)[0, 1] > 0.995
    assert (torch.tensor(logits).softmax(0) - expected.softmax(0)).abs().max() < 0.05


def test_probabilities_are_those_of_decoding_each_option_in_transformers(smol):
    engine, tokenizer, original = smol
    options = ["New York", "New Delhi", "San Juan", "San Diego", "Rome"]
    chosen = choose("Answer in JSON.", "Name a city.", [Choice("city", options)], engine, NEVER)

    prompt = build_prompt("Answer in JSON.", "Name a city.", 0, engine, NEVER)
    replies = [tokenizer.encode(json.dumps({"city": it}, separators=",:")) for it in options]
    for option, reply in zip(options, replies, strict=True):
        expected = 1.0
        for at, token in enumerate(reply):
            rivals = sorted({other[at] for other in replies if other[:at] == reply[:at]})
            if len(rivals) > 1:
                logits = last_logits(original, prompt.system + prompt.rest + reply[:at])
                expected *= float(logits[rivals].softmax(0)[rivals.index(token)])
        assert chosen.probabilities["city"][option] == pytest.approx(expected, rel=0.3)
