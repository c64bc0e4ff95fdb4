"""torch.compile, which is free to specialise for the sizes."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from peers import median_milliseconds
from workloads import Array


def measure(
    function: Callable[..., Tensor], arguments: Sequence[Array], repeat: int
) -> tuple[float, Array]:
    on_device = [torch.from_numpy(x).cuda() if x.ndim else x.item() for x in arguments]
    if function is spmv:
        # One call to cuSPARSE, on a matrix that is put together in advance.
        *parts, xs = on_device
        on_device = [torch.sparse_csr_tensor(*parts, size=(len(xs), len(xs))), xs]
    is_one_call = function in (spmv, matmul)
    compiled = function if is_one_call else torch.compile(function, dynamic=False, fullgraph=True)

    def run() -> Tensor:
        result = compiled(*on_device)
        torch.cuda.synchronize()
        return result

    run()
    return median_milliseconds(run, repeat), run().cpu().numpy()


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


def spmv(matrix: Tensor, xs: Tensor) -> Tensor:
    return matrix @ xs


def kmeans_assign(points: Tensor, centres: Tensor) -> Tensor:
    return ((points[:, None] - centres) ** 2).sum(2).argmin(1).int()


def matmul(a: Tensor, b: Tensor) -> Tensor:
    return a @ b
