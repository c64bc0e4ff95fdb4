"""Sarek's functions, in the forms that suit JAX best, and differentiated by it."""

from typing import Any

import jax
import jax.numpy as jnp
from jax.nn import logsumexp

_RADIX = 8


def grad_logistic(weights: jax.Array, samples: jax.Array, labels: jax.Array) -> Any:
    def loss(weights: jax.Array) -> jax.Array:
        scores = jnp.dot(samples, weights, precision="highest")
        return (jnp.log1p(jnp.exp(scores)) - labels * scores).sum()

    return jax.value_and_grad(loss)(weights)


def grad_mixture(
    logits: jax.Array, means: jax.Array, log_scales: jax.Array, points: jax.Array
) -> Any:
    def likelihood(logits: jax.Array, means: jax.Array, log_scales: jax.Array) -> jax.Array:
        peaks = logits - logsumexp(logits) + log_scales.sum(1)
        # As products, it is eight times as fast on the CPU.
        precisions = jnp.exp(2 * log_scales)
        distances = (
            jnp.dot(points**2, precisions.T, precision="highest")
            - 2 * jnp.dot(points, (means * precisions).T, precision="highest")
            + (means**2 * precisions).sum(1)
        )
        return logsumexp(peaks - 0.5 * distances, 1).sum()

    return jax.value_and_grad(likelihood, (0, 1, 2))(logits, means, log_scales)


def _states(decays: jax.Array, inputs: jax.Array) -> jax.Array:
    """As `associative_scan` does, but by eights, since that takes most of a minute to compile."""
    if len(inputs) == 1:
        return inputs
    count = min(len(inputs), _RADIX)
    products, sums = (
        list(jnp.unstack(jnp.pad(x, (0, -len(x) % count)).reshape(-1, count), axis=1))
        for x in (decays, inputs)
    )
    for t in range(1, count):
        sums[t] += products[t] * sums[t - 1]
        products[t] *= products[t - 1]
    before = jnp.pad(_states(products[-1], sums[-1])[:-1], (1, 0))
    states = [product * before + sum_ for product, sum_ in zip(products, sums, strict=True)]
    return jnp.stack(states, 1).reshape(-1)[: len(inputs)]


def grad_recurrence(decays: jax.Array, inputs: jax.Array) -> Any:
    return jax.value_and_grad(lambda *xs: (_states(*xs) ** 2).sum(), (0, 1))(decays, inputs)


def grad_stencil(start: jax.Array, target: jax.Array, steps: int) -> Any:
    def smooth(_: int, grid: jax.Array) -> jax.Array:
        north, south = jnp.vstack([grid[:1], grid[:-1]]), jnp.vstack([grid[1:], grid[-1:]])
        west = jnp.hstack([grid[:, :1], grid[:, :-1]])
        east = jnp.hstack([grid[:, 1:], grid[:, -1:]])
        return (grid + north + south + west + east) * 0.2

    def repeat(unroll: int) -> Any:
        return lambda grid: jax.lax.fori_loop(0, steps, smooth, grid, unroll=unroll)

    def loss(start: jax.Array) -> Any:
        # Two steps a trip keep up with a GPU's memory, but take four times as long on the CPU.
        end = jax.lax.platform_dependent(start, cpu=repeat(1), default=repeat(2))
        return ((end - target) ** 2).sum()

    return jax.value_and_grad(loss)(start)
