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
    is_size = [x.ndim == 0 and x.dtype == np.int64 for x in arguments]
    compiled = jax.jit(function, static_argnums=np.flatnonzero(is_size).tolist())
    on_device = [
        int(x) if static else jax.device_put(np.asarray(x), gpu)
        for x, static in zip(arguments, is_size, strict=True)
    ]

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


def hist(keys: jax.Array, bins: int) -> jax.Array:
    return jnp.zeros(bins, jnp.int32).at[keys].add(1)


def transpose(m: jax.Array) -> jax.Array:
    return m.T


def min_plus(a: jax.Array, b: jax.Array) -> jax.Array:
    return (a[:, :, None] + b).min(1)
