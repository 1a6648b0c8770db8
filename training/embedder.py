"""Tunes the embedder to put a question near the sentence that answers it, and near its like."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import torch
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from appliance.indexing.vectors import ingredients
from appliance.knowledge.documents import Document
from training.examples import Example, intent_families
from training.lora import WORKERS, adapt, train

EPOCHS, RATE, SHARPNESS = 2, 1e-3, 20.0
_RUN, _RUNS = 10, 4
"""A batch of questions has some runs of them, each run on neighbouring sentences."""
_INTENTS, _EACH = 10, 4
_MOST_TOKENS, _GROUP = 128, 6

Embed = Callable[[Sequence[str]], torch.Tensor]


def tune(examples: Sequence[Example], base: Path, delta: Path) -> None:
    model, tokenizer = AutoModel.from_pretrained(base), AutoTokenizer.from_pretrained(base)
    adapters = adapt(model, 0, delta)

    def embed(texts: Sequence[str]) -> torch.Tensor:
        """In groups of like length, since padding is paid for in full."""
        ids = tokenizer(list(texts), truncation=True, max_length=_MOST_TOKENS).input_ids
        order = sorted(range(len(ids)), key=lambda index: len(ids[index]))
        sums = []
        for start in range(0, len(order), _GROUP):
            group = {"input_ids": [ids[index] for index in order[start : start + _GROUP]]}
            padded = tokenizer.pad(group, return_tensors="pt")
            sums.append((model(**padded)[0] * padded["attention_mask"][..., None]).sum(1))
        return normalize(torch.cat(sums))[torch.tensor(order).argsort()]

    def backward(loss: Callable[[Embed], torch.Tensor]) -> float:
        value = loss(embed)
        value.backward()
        return value.item()

    losses = []
    for _ in range(EPOCHS):
        epoch = [partial(_finding, batch) for batch in _question_batches(examples)]
        epoch += [partial(_grouping, batch) for batch in _intent_batches()]
        losses += random.sample(epoch, len(epoch))
    train(adapters, [losses[worker::WORKERS] for worker in range(WORKERS)], backward, RATE, delta)


def _finding(batch: list[Example], embed: Embed) -> torch.Tensor:
    """Each question's wrong sentences are the right ones of the others."""
    recipes = {}
    for example in batch:
        gold = example.right[0]
        document = Document(gold.source.title, tuple(p.sentence for p in example.document))
        recipes[gold] = ingredients(document, gold.position)
    asked = [example.as_asked() for example in batch]
    texts = sorted({text for r in recipes.values() for text, _ in r}.union(asked))
    vectors = dict(zip(texts, embed(texts), strict=True))
    sentences = torch.stack([sum(w * vectors[text] for text, w in r) for r in recipes.values()])
    queries = torch.stack([vectors[query] for query in asked])
    right = torch.tensor([[gold in example.right for gold in recipes] for example in batch])
    return _contrast(queries @ normalize(sentences).T, right)


def _grouping(batch: list[list[str]], embed: Embed) -> torch.Tensor:
    """Each message should be nearest to the centre of its intent's other messages."""
    vectors = embed([message for intent in batch for message in intent])
    own = torch.eye(len(batch)).repeat_interleave(_EACH, 0)
    centres = own.T @ vectors - own[..., None] * vectors[:, None]
    return _contrast((normalize(centres, dim=-1) * vectors[:, None]).sum(-1), own.bool())


def _contrast(cosines: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    logits = SHARPNESS * cosines
    return (logits.logsumexp(1) - logits.masked_fill(~right, -1e4).logsumexp(1)).mean()


def _question_batches(examples: Sequence[Example]) -> list[list[Example]]:
    """Of one site each, so that wrong sentences are on the question's own subject."""
    answerable = sorted(
        (example for example in examples if example.right),
        key=lambda example: (example.site, example.right[0].id + random.uniform(0, _RUN)),
    )
    batches = []
    for _, of_site in groupby(answerable, key=lambda example: example.site):
        found = list(of_site)
        runs = [found[start : start + _RUN] for start in range(0, len(found), _RUN)]
        random.shuffle(runs)
        count = max(1, round(len(runs) / _RUNS))
        batches += [[each for run in runs[n::count] for each in run] for n in range(count)]
    return batches


def _intent_batches() -> list[list[list[str]]]:
    return [
        [random.sample(intent, _EACH) for intent in random.sample(family, _INTENTS)]
        for family in intent_families()
        for _ in range(sum(map(len, family)) // (_INTENTS * _EACH))
    ]
