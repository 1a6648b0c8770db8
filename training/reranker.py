"""Tunes the reranker to score whether a sentence answers, and not whether it is on the subject."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from appliance.knowledge.passages import Passage
from training.examples import Example
from training.lora import adapt, by_length, train

EPOCHS, BATCH, RATE, FIRST_LAYER = 2, 10, 6e-4, 2


def tune(examples: Sequence[Example], base: Path, delta: Path) -> None:
    model = AutoModelForSequenceClassification.from_pretrained(base)
    tokenizer = AutoTokenizer.from_pretrained(base)
    adapters = adapt(model, FIRST_LAYER)

    def loss(batch: list[Example]) -> torch.Tensor:
        groups = [_contest(example) for example in batch]
        pairs = [(e.query, p.headed) for e, group in zip(batch, groups, strict=True) for p in group]
        logits = by_length(lambda inputs: model(**inputs).logits[:, 0], tokenizer, pairs)
        total = torch.zeros(())
        for example, scores in zip(batch, logits.split([*map(len, groups)]), strict=True):
            # Silence scores 0: the right sentence must beat it, and it must beat the wrong ones.
            wrong = torch.cat([scores[1:] if example.right else scores, torch.zeros(1)]).logsumexp(
                0
            )
            if example.right:
                total = total + torch.nn.functional.softplus(wrong - scores[0]) + 0.5 * wrong
            else:
                total = total + wrong
        return total / len(batch)

    order = [e for _ in range(EPOCHS) for e in random.sample(list(examples), len(examples))]
    batches = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
    train(adapters, batches, loss, RATE, delta)


def _contest(example: Example) -> list[Passage]:
    """A right sentence if there is one, then two of the first stage's best wrong ones."""
    first = random.choice(example.wrong[:2]) if example.right else example.wrong[0]
    second = random.choice([passage for passage in example.wrong[:6] if passage != first])
    return [*random.sample(example.right, min(1, len(example.right))), first, second]
