"""The workloads. Each has a program, in programs/ or among the examples, and at least one peer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

LARGE = {"cuda": 2**28, "cpu": 2**26}


@dataclass(frozen=True)
class Floats:
    """Random f32, uniform in (0, 1]; with `fields`, records of them."""

    shape: tuple[int, ...]
    seed: int = 0
    fields: tuple[str, ...] = ()

    def make(self) -> Array:
        values = np.empty(self.shape, [(name, "f4") for name in self.fields] or "f4")
        floats = values.view("f4")
        np.random.default_rng(self.seed).random(dtype=np.float32, out=floats)
        np.subtract(1, floats, out=floats)
        return values


@dataclass(frozen=True)
class Coarse(Floats):
    """Multiples of 1/256, so that short sums of their products are exact in any order."""

    def make(self) -> Array:
        values = super().make()
        values[...] = np.ceil(values * 256) / 256
        return values


@dataclass(frozen=True)
class Integers:
    """Random integers, uniform in [least, most]."""

    shape: tuple[int, ...]
    most: int
    least: int = 1
    dtype: str = "i4"

    def make(self) -> Array:
        random = np.random.default_rng(0)
        return random.integers(self.least, self.most + 1, self.shape, np.dtype(self.dtype))


@dataclass(frozen=True)
class RowStarts:
    """Where the rows of a sparse matrix start. Their lengths follow a power law, exponent 2.5."""

    rows: int
    entries: int

    def make(self) -> Array:
        ends = np.cumsum(np.random.default_rng(0).pareto(1.5, self.rows) + 1)
        return np.array(np.rint(np.append(0, ends) * (self.entries / ends[-1])), np.int32)


@dataclass(frozen=True)
class Scalar:
    value: float
    dtype: str

    def make(self) -> Array:
        return np.array(self.value, self.dtype)


Argument = Floats | Integers | RowStarts | Scalar


@dataclass(frozen=True)
class Workload:
    name: str
    #: By device. The arguments, and the shapes and dtypes of the results, are functions of it.
    sizes: Mapping[str, int]
    arguments: Callable[[int], Sequence[Argument]]
    results: Callable[[int], Sequence[tuple[tuple[int, ...], DTypeLike]]]
    #: How far results may differ, as a fraction of the largest magnitude nearby.
    tolerance: float = 0
    #: Each group has a geometric mean of its own.
    group: str = "arrays"
    #: For workloads that differ only in their inputs, the name of the program and peers they share.
    shared: str = ""

    @property
    def program(self) -> str:
        return self.shared or self.name


def histogram(name: str, bins: int) -> Workload:
    return Workload(
        name,
        LARGE,
        lambda n: [Integers((n,), least=0, most=bins - 1), Scalar(bins, "i8")],
        lambda n: [((bins,), "i4")],
        group="nests",
        shared="hist",
    )


def matrix_of(elements: int, row: int) -> tuple[int, int]:
    return max(1, elements // row), min(elements, row)


def row_sums(name: str, row: int) -> Workload:
    return Workload(
        name,
        LARGE,
        lambda n: [Floats(matrix_of(n, row))],
        lambda n: [(matrix_of(n, row)[:1], "f4")],
        tolerance=1e-5,
        group="nests",
        shared="rowsum",
    )


def of_squares(name: str, sides: Mapping[str, int], count: int, tolerance: float) -> Workload:
    """A square matrix from `count` others."""
    return Workload(
        name,
        sides,
        lambda side: [Floats((side, side), seed) for seed in range(count)],
        lambda side: [((side, side), "f4")],
        tolerance,
        group="nests",
    )


WORKLOADS = [
    Workload(
        "saxpy",
        LARGE,
        lambda n: [Scalar(2.5, "f4"), Floats((n,)), Floats((n,), seed=1)],
        lambda n: [((n,), "f4")],
        tolerance=1e-6,
    ),
    Workload(
        "black-scholes",
        LARGE,
        lambda n: [Floats((n,)), Floats((n,), seed=1)],
        lambda n: [((n,), "f4")],
        tolerance=1e-5,
    ),
    Workload("sum", LARGE, lambda n: [Floats((n,))], lambda n: [((), "f4")], tolerance=1e-5),
    Workload("argmax", LARGE, lambda n: [Floats((n,))], lambda n: [((), "i8")]),
    Workload("scan", LARGE, lambda n: [Integers((n,), most=100)], lambda n: [((n,), "i4")]),
    Workload(
        "recurrence",
        {"cuda": 2**27, "cpu": 2**25},
        lambda n: [Floats((n,)), Floats((n,), seed=1)],
        lambda n: [((n,), "f4"), ((n,), "f4")],
        tolerance=1e-5,
    ),
    Workload(
        "fused-scan",
        LARGE,
        lambda n: [Floats((n,)), Floats((n,), seed=1)],
        lambda n: [((n,), "f4")],
        tolerance=2e-4,
    ),
    Workload(
        "collatz",
        {"cpu": 2**22},
        # No start up to here climbs past 2^31.
        lambda n: [Integers((n,), most=100_000)],
        lambda n: [((n,), "i4")],
    ),
    Workload(
        "filter",
        LARGE,
        lambda n: [Floats((n,)), Scalar(0.5, "f4")],
        lambda n: [((n,), "f4")],
        group="nests",
    ),
    histogram("hist-256", 256),
    histogram("hist-1m", 2**20),
    Workload(
        "sort",
        {"cuda": 2**26, "cpu": 2**24},
        lambda n: [Integers((n,), least=0, most=2**32 - 1, dtype="u4")],
        lambda n: [((n,), "u4")],
        group="nests",
    ),
    row_sums("rowsum-16", 16),
    row_sums("rowsum-16k", 2**14),
    row_sums("rowsum-16m", 2**24),
    Workload(
        "softmax",
        LARGE,
        lambda n: [Floats(matrix_of(n, 4096))],
        lambda n: [(matrix_of(n, 4096), "f4")],
        tolerance=1e-5,
        group="nests",
    ),
    of_squares("stencil", {"cuda": 16384, "cpu": 8192}, count=1, tolerance=1e-6),
    of_squares("transpose", {"cuda": 16384, "cpu": 8192}, count=1, tolerance=0),
    Workload(
        "spmv",
        {"cuda": 2**26, "cpu": 2**24},
        lambda n: [
            RowStarts(n // 16, n),
            Integers((n,), least=0, most=n // 16 - 1),
            Floats((n,)),
            Floats((n // 16,), seed=1),
        ],
        lambda n: [((n // 16,), "f4")],
        tolerance=1e-4,
        group="nests",
    ),
    Workload(
        "kmeans-assign",
        {"cuda": 2**22, "cpu": 2**20},
        lambda n: [Coarse((n, 16)), Coarse((64, 16), seed=1)],
        lambda n: [((n,), "i4")],
        group="nests",
    ),
    of_squares("min-plus", {"cuda": 2048, "cpu": 1024}, count=2, tolerance=0),
    of_squares("matmul", {"cuda": 4096, "cpu": 2048}, count=2, tolerance=1e-5),
    Workload(
        "nbody",
        {"cuda": 131_072, "cpu": 8192},
        lambda n: [Floats((n,), fields=("x", "y", "z", "mass"))],
        lambda n: [((n,), [("x", "f4"), ("y", "f4"), ("z", "f4")])],
        tolerance=1e-4,
        group="kernels",
    ),
    Workload(
        "mandelbrot",
        {"cuda": 8192, "cpu": 1536},
        lambda side: [Scalar(side, "i8"), Scalar(3 / side, "f4"), Scalar(256, "i4")],
        lambda side: [((side, side), "i4")],
        group="kernels",
    ),
    Workload(
        "tiled-matmul",
        {"cuda": 4096, "cpu": 512},
        lambda side: [Floats((side, side)), Floats((side, side), seed=1)],
        lambda side: [((side, side), "f4")],
        tolerance=1e-5,
        group="kernels",
    ),
]
