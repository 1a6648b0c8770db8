"""Tunes the embedder to put a teller's question near the sentence that answers it."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from appliance.indexing.vectors import ingredients
from appliance.knowledge.documents import Document
from training.examples import Example
from training.lora import adapt, by_length, train

EPOCHS, BATCH, RATE, SHARPNESS = 2, 24, 1e-3, 20.0


def tune(examples: Sequence[Example], base: Path, delta: Path) -> None:
    model, tokenizer = AutoModel.from_pretrained(base), AutoTokenizer.from_pretrained(base)
    adapters = adapt(model, first_layer=0)

    def pooled(batch: dict[str, torch.Tensor]) -> torch.Tensor:
        states = model(**batch)[0] * batch["attention_mask"][..., None]
        return torch.nn.functional.normalize(states.sum(1))

    def loss(batch: list[Example]) -> torch.Tensor:
        """Each question's wrong sentences are the right ones of the others."""
        golds = [example.right[0] for example in batch]
        recipes = [
            ingredients(
                Document(gold.source.title, tuple(p.sentence for p in example.document)),
                gold.position,
            )
            for example, gold in zip(batch, golds, strict=True)
        ]
        texts = sorted(
            {text for recipe in recipes for text, _ in recipe} | {e.query for e in batch}
        )
        vectors = dict(zip(texts, by_length(pooled, tokenizer, texts), strict=True))
        sentences = torch.stack([sum(w * vectors[text] for text, w in r) for r in recipes])
        queries = torch.stack([vectors[example.query] for example in batch])
        logits = SHARPNESS * queries @ torch.nn.functional.normalize(sentences).T
        right = torch.tensor([[gold in example.right for gold in golds] for example in batch])
        return (logits.logsumexp(1) - logits.masked_fill(~right, -1e4).logsumexp(1)).mean()

    batches = [batch for _ in range(EPOCHS) for batch in _batches(examples)]
    train(adapters, batches, loss, RATE, delta)


def _batches(examples: Sequence[Example]) -> list[list[Example]]:
    """Halves of one document each, so that wrong sentences are on the question's own subject."""
    answerable = random.sample(found := [e for e in examples if e.right], len(found))
    answerable.sort(key=lambda example: (example.site, example.right[0].source.id))
    half = BATCH // 2
    halves = [answerable[start : start + half] for start in range(0, len(answerable), half)]
    halves.sort(key=lambda some: (some[0].site, random.random()))
    batches = [first + second for first, second in zip(halves[::2], halves[1::2], strict=False)]
    return random.sample(batches, len(batches))
