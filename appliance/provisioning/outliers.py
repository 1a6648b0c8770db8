"""Evens out the inputs of an encoder's feed-forward layers, so that int8 loses less of them.

A few channels there run thirty times larger than the rest, and a tensor has one int8 scale.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

# These cut the tuned reranker's rounding error by a third, on 200 development pairs.
_USUAL, _SHARE_MOVED = 1.5, 0.6


@contextmanager
def levelled_outliers(model: Any) -> Iterator[None]:
    """Watches what the model reads in the block. Then each large channel is divided by a factor,
    and its weights multiplied by it, which changes no exact result."""
    peaks: dict[Any, torch.Tensor] = {}

    def watch(layer: Any, inputs: tuple[torch.Tensor]) -> None:
        peak = inputs[0].abs().amax((0, 1))
        peaks[layer] = torch.maximum(peak, peaks.get(layer, peak))

    with ExitStack() as hooks:
        for name, layer in model.named_modules():
            if name.endswith("intermediate.dense"):
                hooks.enter_context(layer.register_forward_pre_hook(watch))
        yield
    for layer, peak in peaks.items():
        factors = (peak / (_USUAL * peak.median())).clamp(min=1) ** _SHARE_MOVED
        layer.weight.data *= factors
        layer.register_forward_pre_hook(lambda _, inputs, by=1 / factors: (inputs[0] * by,))
