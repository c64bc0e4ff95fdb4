"""jax.jit, which specialises for the sizes."""

from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import erf

from peers import median_milliseconds
from workloads import Array


def measure(
    function: Callable[..., jax.Array], arguments: Sequence[Array], repeat: int
) -> tuple[float, Array]:
    # Without a GPU this raises, where JAX would otherwise fall back to the CPU.
    gpu = jax.devices("gpu")[0]
    compiled = jax.jit(function)
    on_device = [jax.device_put(np.asarray(x), gpu) for x in arguments]

    def run() -> jax.Array:
        return compiled(*on_device).block_until_ready()

    run()
    return median_milliseconds(run, repeat), np.asarray(run())


def saxpy(a: jax.Array, xs: jax.Array, ys: jax.Array) -> jax.Array:
    return a * xs + ys


def _normal_cdf(x: jax.Array) -> jax.Array:
    return 0.5 + 0.5 * erf(x * 0.70710678)


def black_scholes(price: jax.Array, years: jax.Array) -> jax.Array:
    strike, rate, volatility = 0.5, 0.02, 0.3
    spread = volatility * jnp.sqrt(years)
    d1 = (jnp.log(price / strike) + (rate + volatility**2 / 2) * years) / spread
    return price * _normal_cdf(d1) - strike * jnp.exp(-rate * years) * _normal_cdf(d1 - spread)


def sum(xs: jax.Array) -> jax.Array:
    return xs.sum()


def argmax(xs: jax.Array) -> jax.Array:
    return xs.argmax()
