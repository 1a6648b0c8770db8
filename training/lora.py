"""Low-rank training of an encoder's linear layers, on a CPU."""

import random
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

B = TypeVar("B")
RANK, SCALE = 16, 2.0


class Adapted(torch.nn.Module):
    def __init__(self, base: torch.nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.a = torch.nn.Parameter(torch.randn(RANK, base.in_features) * base.in_features**-0.5)
        self.b = torch.nn.Parameter(torch.zeros(base.out_features, RANK))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.base(states) + (states @ self.a.T) @ (SCALE * self.b.T)


def adapt(model: Any, first_layer: int) -> dict[str, Adapted]:
    """Freezes the model, and adapts its layers from `first_layer` up, and its head."""
    model.requires_grad_(False).eval()  # Dropout costs a CPU more than it gives.
    adapters = {}
    for name, module in list(model.named_modules()):
        layer = re.search(r"layer\.(\d+)\.", name)
        wanted = int(layer[1]) >= first_layer if layer else name.startswith("classifier")
        if wanted and isinstance(module, torch.nn.Linear):
            adapters[name] = Adapted(module)
            model.set_submodule(name, adapters[name])
    return adapters


def by_length(
    run: Callable[[dict[str, torch.Tensor]], torch.Tensor], tokenizer: Any, inputs: Sequence[Any]
) -> torch.Tensor:
    """Runs texts or pairs in groups of like length, since padding is paid for in full."""
    ids = tokenizer(list(inputs), truncation=True, max_length=160).input_ids
    order = sorted(range(len(ids)), key=lambda index: len(ids[index]))
    groups = (order[start : start + 8] for start in range(0, len(order), 8))
    padded = (
        tokenizer.pad({"input_ids": [ids[index] for index in group]}, return_tensors="pt")
        for group in groups
    )
    return torch.cat([run(batch) for batch in padded])[torch.tensor(order).argsort()]


def train(
    adapters: dict[str, Adapted],
    batches: Sequence[B],
    loss: Callable[[B], torch.Tensor],
    rate: float,
    delta: Path,
) -> None:
    weights = [weight for adapter in adapters.values() for weight in (adapter.a, adapter.b)]
    optimiser = torch.optim.AdamW(weights, rate, weight_decay=0.01)
    started, recent = time.monotonic(), []
    for step, batch in enumerate(batches, 1):
        optimiser.param_groups[0]["lr"] = rate * min(step / 15, 1.03 - step / len(batches))
        value = loss(batch)
        value.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        recent.append(value.item())
        if step % 25 == 0 or step == len(batches):
            seconds = time.monotonic() - started
            print(f"{step}/{len(batches)} loss {np.mean(recent):.3f}, {seconds:.0f} s", flush=True)
            recent.clear()
            _save(adapters, delta)


def seed() -> None:
    random.seed(0)
    torch.manual_seed(0)


def _save(adapters: dict[str, Adapted], delta: Path) -> None:
    arrays = {
        f"{name}.weight.{half}": weight.detach().half().numpy()
        for name, adapter in adapters.items()
        for half, weight in (("a", adapter.a), ("b", SCALE * adapter.b))
    }
    np.savez(delta, **arrays)
