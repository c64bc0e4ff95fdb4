"""torch.compile, which is free to specialise for the sizes."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from inputs import Array
from peers.frameworks import Loaded

_Function = TypeVar("_Function")
_as_is: set[object] = set()


def as_is(function: _Function) -> _Function:
    """For one call to a library, and for a function that does its own compiling."""
    _as_is.add(function)
    return function


@functools.cache
def _compiled(function: Callable[..., Any]) -> Any:
    return (
        function if function in _as_is else torch.compile(function, dynamic=False, fullgraph=True)
    )


def _fetch(result: Tensor, starts: Sequence[int], length: int) -> list[Array]:
    flat = result.detach().reshape(-1)
    return [flat[start : start + length].cpu().numpy().copy() for start in starts]


def load(function: Callable[..., Any], arguments: Sequence[Any], on_gpu: bool) -> Loaded:
    given = [x.item() if isinstance(x, np.generic) else torch.from_dlpack(x) for x in arguments]
    if function is spmv:
        # The matrix is put together in advance.
        *parts, xs = given
        given = [torch.sparse_csr_tensor(*parts, size=(len(xs), len(xs))), xs]
    compiled = _compiled(function)

    def run() -> Any:
        results = compiled(*given)
        if on_gpu:
            torch.cuda.synchronize()
        return results

    return Loaded(run, _fetch, tidy=torch.cuda.empty_cache)


def saxpy(a: float, xs: Tensor, ys: Tensor) -> Tensor:
    return a * xs + ys


def _normal_cdf(x: Tensor) -> Tensor:
    return 0.5 + 0.5 * torch.erf(x * 0.70710678)


def black_scholes(price: Tensor, years: Tensor) -> Tensor:
    strike, rate, volatility = 0.5, 0.02, 0.3
    spread = volatility * torch.sqrt(years)
    d1 = (torch.log(price / strike) + (rate + volatility**2 / 2) * years) / spread
    return price * _normal_cdf(d1) - strike * torch.exp(-rate * years) * _normal_cdf(d1 - spread)


def sum(xs: Tensor) -> Tensor:
    return xs.sum()


def argmax(xs: Tensor) -> Tensor:
    return xs.argmax()


def fused_scan(a: Tensor, b: Tensor) -> Tensor:
    return torch.cumsum(torch.exp(a * b), 0) * 0.5 + a


def rowsum(m: Tensor) -> Tensor:
    return m.sum(1)


def softmax(m: Tensor) -> Tensor:
    return torch.softmax(m, 1)


def stencil(grid: Tensor) -> Tensor:
    p = torch.nn.functional.pad(grid[None], (1, 1, 1, 1), mode="replicate")[0]
    return (grid + p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:]) * 0.2


@as_is
def spmv(matrix: Tensor, xs: Tensor) -> Tensor:
    return matrix @ xs


def kmeans_assign(points: Tensor, centres: Tensor) -> Tensor:
    return ((points[:, None] - centres) ** 2).sum(2).argmin(1).int()


@as_is
def matmul(a: Tensor, b: Tensor) -> Tensor:
    return a @ b
