"""torch.compile, which is free to specialise for the sizes."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from peers import median_milliseconds
from workloads import Array


def measure(
    function: Callable[..., Tensor], arguments: Sequence[Array], repeat: int
) -> tuple[float, Array]:
    compiled = torch.compile(function, dynamic=False, fullgraph=True)
    on_device = [torch.from_numpy(x).cuda() if x.ndim else x.item() for x in arguments]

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
