"""Removes the attention heads and feed-forward units that a BERT needs least. It needs PyTorch.

This is Optimal Brain Surgeon with Kronecker factors, as in "The LLM Surgeon" (van der Ouderaa and others,
2024). The harm of a removal is estimated from a layer's inputs and from the gradients of its outputs, and
the weights that remain are changed to make up for it.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

BLOCK = 32  # the width of a head; feed-forward units go in blocks of the same size
DAMPING = 1e-3


class Part:
    """The heads or the feed-forward units of one layer, which `sources` compute and `output` adds up."""

    def __init__(self, sources: list[nn.Linear], output: nn.Linear, block_cost: float) -> None:
        self._sources, self._output, self._block_cost = sources, output, block_cost
        self._inputs = torch.zeros(output.in_features + 1, output.in_features + 1)
        self._gradients = torch.zeros(output.out_features, output.out_features)
        self._hook = output.register_forward_hook(self._observe)

    def _observe(self, _: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        def add(total: Tensor, rows: Tensor) -> None:
            with torch.autocast("cpu", enabled=False):
                total += rows.float().T @ rows.float()

        add(self._inputs, nn.functional.pad(inputs[0].detach(), (0, 1), value=1.0))
        output.register_hook(lambda gradient: add(self._gradients, gradient))

    def start(self) -> None:
        """Stops observing. The bias is treated as the weight of an input that is always 1."""
        self._hook.remove()
        moments = (self._inputs / self._inputs[-1, -1]).double()
        damping = DAMPING * moments.diagonal().mean() * torch.eye(len(moments))
        self._inverse = torch.linalg.inv(moments + damping).float()
        self._weight = torch.cat([self._output.weight, self._output.bias[:, None]], 1)
        self._kept = torch.arange(self._output.in_features)
        self._choose()

    @property
    def cost(self) -> float:
        return len(self._kept) / BLOCK * self._block_cost

    def _choose(self) -> None:
        """Finds the next block to remove, and its harm for each unit of cost that it saves."""
        kept, weighted = self._kept, self._gradients @ self._weight
        if len(self._sources) > 1:
            blocks = list(kept.split(BLOCK))
        else:
            harms = (self._weight * weighted).sum(0)[kept] / self._inverse.diagonal()[kept]
            blocks = [kept[harms.argsort()[:BLOCK]]]
        harms = torch.stack([(self._correction(block) * weighted[:, block]).sum() for block in blocks])
        self._block = blocks[harms.argmin()]
        self.harm = float(harms.min()) / self._block_cost if len(kept) > BLOCK else torch.inf

    def _correction(self, block: Tensor) -> Tensor:
        found: Tensor = torch.linalg.solve(self._inverse[block][:, block], self._weight[:, block], left=False)
        return found

    def remove_block(self) -> None:
        block, rows = self._block, self._inverse[self._block]
        self._weight -= self._correction(block) @ rows
        self._inverse -= rows.T @ torch.linalg.solve(rows[:, block], rows)
        self._kept = self._kept[~torch.isin(self._kept, block)]
        self._choose()

    def finish(self) -> None:
        for source in self._sources:
            _replace(source, source.weight[self._kept], source.bias[self._kept])
        _replace(self._output, self._weight[:, self._kept], self._weight[:, -1])


def _replace(linear: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    linear.weight, linear.bias = nn.Parameter(weight.clone()), nn.Parameter(bias.clone())
    linear.out_features, linear.in_features = weight.shape


def prune(
    layers: Iterable[Any], costs: Sequence[tuple[float, float]], losses: Iterable[Tensor], budget: float
) -> None:
    """Shrinks the layers in place, until they cost no more than `budget`.

    `costs` has, for each layer, the cost of a head and that of a block of units. `losses` must run the
    layers as it is iterated, on a sample of their inputs.
    """
    parts = []
    for layer, (head, units) in zip(layers, costs, strict=True):
        own = layer.attention.self
        parts.append(Part([own.query, own.key, own.value], layer.attention.output.dense, head))
        parts.append(Part([layer.intermediate.dense], layer.output.dense, units))
    for loss in losses:
        loss.backward()
    with torch.no_grad():
        for part in parts:
            part.start()
        while sum(part.cost for part in parts) > budget:
            min(parts, key=lambda part: part.harm).remove_block()
        for part in parts:
            part.finish()
