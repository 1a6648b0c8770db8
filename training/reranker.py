"""Tunes the reranker to score whether a sentence answers, and not whether it is on the subject."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from appliance.knowledge.passages import Passage
from appliance.provisioning.encoder_export import first_token_only
from training.examples import Example
from training.lora import WORKERS, adapt, train

EPOCHS, BATCH, RATE, FIRST_LAYER = 2, 16, 5e-4, 2
_MOST_TOKENS = 288
_FAINT = 0.2
"""A pair whose slope is under this is followed back only now and then, and counts for more."""
_LEARNT, _REVIEWED = 0.15, 0.25
"""The loss under which a question has been learnt, and the share of those that come again."""


@dataclass
class Contest:
    """One question's sentences, with what the last pass made of them."""

    example: Example
    scores: dict[Passage, float] = field(default_factory=dict)
    loss: float = float("inf")

    def rivals(self) -> list[Passage]:
        """The wrong sentence that did best so far, then the first stage's next ones."""
        fresh = [passage for passage in self.example.wrong if passage not in self.scores]
        strongest = sorted(self.scores, key=self.scores.__getitem__)[-1:]
        further = random.sample(fresh[1:6], min(1, len(fresh[1:6])))
        return [*strongest, *fresh[:1], *further]


def tune(examples: Sequence[Example], base: Path, delta: Path) -> None:
    model = AutoModelForSequenceClassification.from_pretrained(base)
    tokenizer = AutoTokenizer.from_pretrained(base)
    adapters = adapt(model, FIRST_LAYER, delta)
    first_token_only(model)

    def score(query: str, passage: Passage) -> torch.Tensor:
        ids = tokenizer(query, passage.headed, truncation=True, max_length=_MOST_TOKENS).input_ids
        logit: torch.Tensor = model(torch.tensor([ids])).logits[0, 0]
        return logit

    def play(contest: Contest) -> None:
        example, rivals = contest.example, contest.rivals()
        right = random.sample(example.right, min(1, len(example.right)))
        query = example.as_asked()
        logits = [score(query, passage) for passage in (*right, *rivals)]
        scores = torch.stack(logits).detach().requires_grad_()
        loss = _loss(scores, answerable=bool(right))
        for logit, slope in zip(logits, torch.autograd.grad(loss, scores)[0], strict=True):
            chance = min(1.0, abs(slope.item()) / _FAINT)
            if random.random() < chance:
                logit.backward(slope / chance / BATCH)
        contest.scores.update(zip(rivals, scores[len(right) :].tolist(), strict=True))
        contest.loss = loss.item()

    def backward(batch: list[Contest]) -> float:
        for contest in batch:
            if contest.loss > _LEARNT or random.random() < _REVIEWED:
                play(contest)
        return sum(contest.loss for contest in batch) / len(batch)

    contests = [Contest(example) for example in random.sample(list(examples), len(examples))]
    shares = [_batches(contests[worker::WORKERS]) for worker in range(WORKERS)]
    train(adapters, shares, backward, RATE, delta)


def _loss(scores: torch.Tensor, answerable: bool) -> torch.Tensor:
    """Silence scores 0: the right sentence must beat it, and it must beat the wrong ones."""
    wrong = torch.cat([scores[1:] if answerable else scores, torch.zeros(1)]).logsumexp(0)
    return torch.nn.functional.softplus(wrong - scores[0]) + 0.5 * wrong if answerable else wrong


def _batches(contests: list[Contest]) -> list[list[Contest]]:
    order = [each for _ in range(EPOCHS) for each in random.sample(contests, len(contests))]
    return [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
