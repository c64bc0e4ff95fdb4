"""The workloads. Each has a program, programs/NAME.mlir, and at least one peer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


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
class Integers:
    """Random i32, uniform in [1, most]."""

    shape: tuple[int, ...]
    most: int

    def make(self) -> Array:
        return np.random.default_rng(0).integers(1, self.most + 1, self.shape, np.int32)


@dataclass(frozen=True)
class Scalar:
    value: float
    dtype: str

    def make(self) -> Array:
        return np.array(self.value, self.dtype)


Argument = Floats | Integers | Scalar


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


LARGE = {"cuda": 2**28, "cpu": 2**26}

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
