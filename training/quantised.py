"""A frozen linear layer in int8 with a low-rank addition, as one step of autograd.

The products are small, so each separate step of autograd costs about as much as they do.
"""

from typing import Any

import torch


class Frozen:
    def __init__(self, layer: torch.nn.Linear) -> None:
        self._bias = layer.bias
        self._there, self._back = _packed(layer.weight), _packed(layer.weight.T.contiguous())

    def forward(self, states: torch.Tensor) -> Any:
        return _times(states, self._there).add_(self._bias)

    def backward(self, gradient: torch.Tensor) -> Any:
        return _times(gradient, self._back)


class LowRankProduct(torch.autograd.Function):
    """`frozen(states) + scale * states @ a.T @ b.T`"""

    @staticmethod
    def forward(context: Any, states: Any, a: Any, b: Any, frozen: Frozen, scale: float) -> Any:
        rows = states.flatten(end_dim=-2)
        low = rows.mm(a.T).mul_(scale)
        context.kept = rows, low, a, b, frozen, scale
        result = frozen.forward(states)
        result.view(len(rows), -1).addmm_(low, b.T)
        return result

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        rows, low, a, b, frozen, scale = context.kept
        flat = gradient.flatten(end_dim=-2)
        narrow = flat.mm(b).mul_(scale)
        onward = frozen.backward(flat).addmm_(narrow, a).unflatten(0, gradient.shape[:-1])
        return onward, narrow.T.mm(rows), flat.T.mm(low), None, None


def _packed(weight: torch.Tensor) -> Any:
    scales = weight.abs().amax(1).double() / 127
    zeros = torch.zeros(len(weight), dtype=torch.long)
    rounded = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
    return torch.ops.quantized.linear_prepack(rounded, None)


def _times(rows: torch.Tensor, packed: Any) -> Any:
    """Each row takes its own scale, since a few tokens have far larger values than the others."""
    scales = rows.abs().amax(-1, keepdim=True).clamp_min_(1e-20)
    return torch.ops.quantized.linear_dynamic(rows / scales, packed, True).mul_(scales)
