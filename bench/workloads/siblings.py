"""Each pattern again, with another operator, another type and awkward sizes.

They show that speed comes from general schedules: each should reach 0.8 of its original's share of
the floor. They move about as many bytes as the originals, and are checked against NumPy.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from inputs import Argument, Array, Floats, Integers, RowStarts, Scalar, matrix_of
from workload import LARGE, Workload


def odd(share: float) -> dict[str, int]:
    return {device: int(size * share) + 13 for device, size in LARGE.items()}


def sibling(
    name: str,
    original: str,
    sizes: Mapping[str, int],
    arguments: Callable[[int], Sequence[Argument]],
    reference: Callable[..., Any],
    **others: Any,
) -> Workload:
    return Workload(name, sizes, arguments, original=original, reference=reference, **others)


def shorts(*shape: int, seed: int = 2) -> Integers:
    return Integers(shape, least=-10_000, most=10_000, dtype="i2", seed=seed)


def doubles(*shape: int, seed: int = 0) -> Floats:
    return Floats(shape, seed, "f8")


def row_maxima(name: str, original: str, width: Callable[[int], int]) -> Workload:
    def arguments(n: int) -> list[Argument]:
        return [shorts(*matrix_of(n, width(n)))]

    return sibling(name, original, odd(2), arguments, lambda m: m.max(1), shared="rowmax")


def segment_sums(marks: Array, xs: Array) -> Array:
    totals = np.cumsum(xs)
    starts = np.maximum.accumulate(np.where(marks == 0, np.arange(len(xs)), 0))
    return np.asarray(totals - (totals - xs)[starts])


def decay(xs: Array) -> Array:
    steps = np.zeros_like(xs)
    while (going := xs > 0).any():
        xs, steps = np.where(going, xs - (xs >> 4) - 1, xs), steps + going
    return steps


def binned(combine: np.ufunc, empty: float) -> Callable[[Array, Array, int], Array]:
    def reference(keys: Array, xs: Array, bins: int) -> Array:
        result = np.full(bins, empty, xs.dtype)
        combine.at(result, keys, xs)
        return result

    return reference


def standardise(m: Array) -> Array:
    offsets = m - m.mean(1, keepdims=True)
    return np.asarray(offsets / np.linalg.norm(offsets, axis=1, keepdims=True))


def dilate(grid: Array) -> Array:
    p = np.pad(grid, 1, mode="edge")
    return np.asarray(np.max([grid, p[:-2, :-2], p[:-2, 2:], p[2:, :-2], p[2:, 2:]], axis=0))


def relax(starts: Array, ends: Array, edges: Array, known: Array) -> Array:
    nodes = np.repeat(np.arange(len(known)), np.diff(starts))
    return binned(np.minimum, 32767)(nodes, known[ends] + edges, len(known))


WORKLOADS = [
    sibling("gaps", "saxpy", odd(3), lambda n: [shorts(n)], lambda x: np.abs(np.diff(x))),
    sibling(
        "damped",
        "black-scholes",
        odd(0.5),
        lambda n: [doubles(n), doubles(n, seed=1)],
        lambda x, y: np.hypot(x, y) * np.exp(-x),
        tolerance=1e-14,
    ),
    sibling(
        "checksum",
        "sum",
        odd(4),
        lambda n: [Integers((n,), least=-128, most=127, dtype="i1")],
        lambda x: np.bitwise_xor.reduce(x[3:]),
    ),
    sibling("argmin", "argmax", odd(0.5), lambda n: [doubles(n)], np.argmin),
    sibling(
        "records",
        "scan",
        odd(0.5),
        lambda n: [doubles(n)],
        lambda x: np.append(-np.inf, np.maximum.accumulate(x)[:-1]),
    ),
    sibling(
        "segment-sums",
        "recurrence",
        odd(0.5),
        lambda n: [Integers((n,), 99, 0, "i1", seed=3), Integers((n,), 10**9, dtype="i8")],
        segment_sums,
    ),
    sibling(
        "drawdown",
        "fused-scan",
        odd(2),
        lambda n: [shorts(n), shorts(n, seed=3)],
        lambda x, y: np.maximum.accumulate(x + y) - (x + y),
    ),
    sibling(
        "decay",
        "collatz",
        {"cpu": 2**21 + 13},
        lambda n: [Integers((n,), 100_000, dtype="i8")],
        decay,
        # They take 129 steps on average, and an operation on i64 is worth two on i32.
        operations=lambda n: n * 129 * 4 * 2,
        arithmetic="i32",
    ),
    sibling("thirds", "filter", odd(2), lambda n: [shorts(n)], lambda x: x[x % 3 == 0]),
    sibling(
        "bin-max",
        "hist-256",
        odd(0.67),
        lambda n: [Integers((n,), 1000, 0, "i2"), Floats((n,)), Scalar(1001, "i8")],
        binned(np.maximum, -np.inf),
    ),
    sibling(
        "bin-min",
        "hist-1m",
        odd(0.5),
        lambda n: [
            Integers((n,), 1_000_002, 0),
            Integers((n,), 10**9, dtype="i8", seed=3),
            Scalar(1_000_003, "i8"),
        ],
        binned(np.minimum, 2**63 - 1),
    ),
    sibling("sort-down", "sort", odd(0.25), lambda n: [Floats((n,))], lambda x: np.sort(x)[::-1]),
    row_maxima("rowmax-7", "rowsum-16", lambda n: 7),
    row_maxima("rowmax-10k", "rowsum-16k", lambda n: 10_007),
    row_maxima("rowmax-3-rows", "rowsum-16m", lambda n: n // 3),
    sibling(
        "colmin",
        "rowsum-16k",
        odd(0.5),
        lambda n: [doubles(*matrix_of(n, 1001))],
        lambda m: m.min(0),
    ),
    sibling(
        "standardise",
        "softmax",
        odd(0.5),
        lambda n: [doubles(*matrix_of(n, 1001))],
        standardise,
        tolerance=1e-12,
    ),
    sibling("dilate", "stencil", odd(2), lambda n: [shorts(*matrix_of(n, 1001))], dilate),
    *(
        sibling(
            f"flip-{width}",
            "transpose",
            odd(0.5),
            lambda n, width=width: [doubles(*matrix_of(n, width))],  # type: ignore[misc]
            lambda m: -m.T,
            shared="flip",
        )
        for width in (5, 3001)
    ),
    sibling(
        "relax",
        "spmv",
        odd(0.25),
        lambda n: [
            RowStarts(n // 11, n),
            Integers((n,), least=0, most=n // 11 - 1),
            shorts(n, seed=3),
            shorts(n // 11, seed=4),
        ],
        relax,
    ),
    sibling(
        "farthest",
        "kmeans-assign",
        odd(1 / 64),
        lambda n: [doubles(n, 7), doubles(101, 7, seed=1)],
        lambda points, centres: np.abs(points[:, None] - centres).sum(2).max(1),
        tolerance=1e-14,
        operations=lambda n: n * 101 * 7 * 2,
        arithmetic="f64",
        small_size=1003,
    ),
    sibling(
        "max-min",
        "min-plus",
        {"cuda": 2047, "cpu": 1023},
        lambda n: [Integers((n, n + 6), 10**9), Integers((n + 6, n + 2), 10**9, seed=3)],
        lambda a, b: np.minimum(a[:, :, None], b).max(1),
        operations=lambda n: n * (n + 6) * (n + 2) * 2,
        arithmetic="i32",
        dimensions=2,
        small_size=131,
    ),
    sibling(
        "gram",
        "matmul",
        {"cuda": 4099, "cpu": 2053},
        lambda n: [doubles(8 * n + 1, n // 4 + 1), doubles(n // 4 + 3, n // 4 + 1, seed=1)],
        lambda a, b: a @ b.T,
        tolerance=1e-13,
        operations=lambda n: (8 * n + 1) * (n // 4 + 1) * (n // 4 + 3),
        arithmetic="f64",
        dimensions=2,
        small_size=131,
    ),
]
