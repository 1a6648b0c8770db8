"""Low-rank training of an encoder's linear layers, on a CPU."""

import multiprocessing
import random
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from training.quantised import Frozen, LowRankProduct

B = TypeVar("B")
RANK, SCALE, WORKERS = 16, 2.0, 2
_WARM_UP, _REPORTED = 15, 25


class Adapted(torch.nn.Module):
    def __init__(self, base: torch.nn.Linear) -> None:
        super().__init__()
        self.frozen = Frozen(base)
        self.a = torch.nn.Parameter(torch.randn(RANK, base.in_features) * base.in_features**-0.5)
        self.b = torch.nn.Parameter(torch.zeros(base.out_features, RANK))

    def forward(self, states: torch.Tensor) -> Any:
        return LowRankProduct.apply(states, self.a, self.b, self.frozen, SCALE)


def adapt(model: Any, first_layer: int, delta: Path) -> dict[str, Adapted]:
    """Freezes the model, and adapts its layers from `first_layer` up, and its head. They start
    from `delta` if that exists."""
    model.requires_grad_(False).eval()  # Dropout costs a CPU more than it gives.
    adapters = {}
    for name, module in list(model.named_modules()):
        layer = re.search(r"layer\.(\d+)\.", name)
        if not isinstance(module, torch.nn.Linear):
            continue
        if int(layer[1]) >= first_layer if layer else name.startswith("classifier"):
            adapters[name] = Adapted(module).share_memory()
            model.set_submodule(name, adapters[name])
        elif layer:
            module.forward = Frozen(module).forward
    if delta.exists():
        _load(adapters, delta)
    return adapters


def train(
    adapters: dict[str, Adapted],
    shares: Sequence[Sequence[B]],
    backward: Callable[[B], float],
    rate: float,
    delta: Path,
) -> None:
    """`backward` adds one batch's gradients and gives its loss.

    Each share of the batches has a process, and all step the same weights without a lock: these
    products are too small to keep two threads busy.
    """
    fork = multiprocessing.get_context("fork")
    workers = [
        fork.Process(target=_descend, args=(adapters, batches, backward, rate))
        for batches in shares
    ]
    for worker in workers:
        worker.start()
    while running := [worker for worker in workers if worker.is_alive()]:
        running[0].join(60)
        _save(adapters, delta)
    if any(worker.exitcode for worker in workers):
        raise SystemExit(f"Training failed, and {delta} is unfinished.")


def _descend(
    adapters: dict[str, Adapted], batches: Sequence[B], backward: Callable[[B], float], rate: float
) -> None:
    weights = [weight for adapter in adapters.values() for weight in (adapter.a, adapter.b)]
    optimiser = torch.optim.AdamW(weights, rate, weight_decay=0.01, fused=True)
    started, recent = time.monotonic(), []
    for step, batch in enumerate(batches, 1):
        optimiser.param_groups[0]["lr"] = rate * min(step / _WARM_UP, 1.02 - step / len(batches))
        recent.append(backward(batch))
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if step % _REPORTED == 0 or step == len(batches):
            seconds = time.monotonic() - started
            print(f"{step}/{len(batches)} loss {np.mean(recent):.3f}, {seconds:.0f} s", flush=True)
            recent.clear()


def seed() -> None:
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)


def _load(adapters: dict[str, Adapted], delta: Path) -> None:
    with np.load(delta) as arrays:
        for name, adapter in adapters.items():
            adapter.a.data.copy_(torch.tensor(arrays[f"{name}.weight.a"]))
            adapter.b.data.copy_(torch.tensor(arrays[f"{name}.weight.b"]) / SCALE)


def _save(adapters: dict[str, Adapted], delta: Path) -> None:
    arrays = {
        f"{name}.weight.{half}": weight.detach().half().numpy()
        for name, adapter in adapters.items()
        for half, weight in (("a", adapter.a), ("b", SCALE * adapter.b))
    }
    np.savez(delta, **arrays)
