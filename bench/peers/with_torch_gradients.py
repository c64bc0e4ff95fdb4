"""The same formulas as Sarek's programs, differentiated by PyTorch and compiled."""

from typing import Any

import torch
from torch import Tensor
from torch._higher_order_ops import associative_scan
from torch.func import grad_and_value

from peers.frameworks import only
from peers.with_torch import as_is


@only("cuda")
def grad_logistic(weights: Tensor, samples: Tensor, labels: Tensor) -> Any:
    def loss(weights: Tensor) -> Tensor:
        scores = (samples * weights).sum(1)
        return (scores.exp().log1p() - labels * scores).sum()

    return grad_and_value(loss)(weights)[::-1]


@only("cuda")
def grad_mixture(logits: Tensor, means: Tensor, log_scales: Tensor, points: Tensor) -> Any:
    def likelihood(logits: Tensor, means: Tensor, log_scales: Tensor) -> Tensor:
        peaks = logits - logits.logsumexp(0) + log_scales.sum(1)
        distances = (((points[:, None] - means) * log_scales.exp()) ** 2).sum(2)
        return (peaks - 0.5 * distances).logsumexp(1).sum()

    return grad_and_value(likelihood, (0, 1, 2))(logits, means, log_scales)[::-1]


def _compose(left: tuple[Tensor, Tensor], right: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
    return left[0] * right[0], left[1] * right[0] + right[1]


def _shifted(xs: Tensor) -> Tensor:
    return torch.cat([xs.new_zeros(1), xs[:-1]])


def _states(decays: Tensor, inputs: Tensor) -> Tensor:
    """In two levels, since Inductor gives each scan of pairs to one block."""
    width = 4096
    rows = [
        torch.nn.functional.pad(x, (0, -len(x) % width)).reshape(-1, width)
        for x in (decays, inputs)
    ]
    products, sums = associative_scan(_compose, tuple(rows), dim=1)
    _, ends = associative_scan(_compose, (products[:, -1], sums[:, -1]), dim=0)
    states: Tensor = products * _shifted(ends)[:, None] + sums
    return states.reshape(-1)[: len(inputs)]


@only("cuda")
def grad_recurrence(decays: Tensor, inputs: Tensor) -> Any:
    """Its adjoint is the same recurrence backwards, written out."""
    states = _states(decays, inputs)
    adjoints = _states(_shifted(decays.flip(0)), 2 * states.flip(0)).flip(0)
    return (states**2).sum(), adjoints * _shifted(states), adjoints


@torch.compile(dynamic=False, fullgraph=True)  # type: ignore[untyped-decorator]
def _smooth(grid: Tensor) -> Tensor:
    north, south = torch.cat([grid[:1], grid[:-1]]), torch.cat([grid[1:], grid[-1:]])
    west = torch.cat([grid[:, :1], grid[:, :-1]], 1)
    east = torch.cat([grid[:, 1:], grid[:, -1:]], 1)
    return (grid + north + south + west + east) * 0.2


@only("cuda")
@as_is
def grad_stencil(start: Tensor, target: Tensor, steps: int) -> Any:
    """One step is compiled, and its gradient: all of them together would take minutes."""
    grid = start = start.detach().requires_grad_()
    for _ in range(steps):
        grid = _smooth(grid)
    loss = ((grid - target) ** 2).sum()
    return loss.detach(), torch.autograd.grad(loss, start)
