"""Kernels that are written by hand, a thread at a time."""

from inputs import Floats, Records, Scalar
from workload import Workload

WORKLOADS = [
    Workload(
        "nbody",
        {"cuda": 131_072, "cpu": 8192},
        lambda n: [Records(n, ("x", "y", "z", "mass"))],
        lambda n: [((n,), [("x", "f4"), ("y", "f4"), ("z", "f4")])],
        tolerance=1e-4,
        operations=lambda n: n * n * 13,
    ),
    Workload(
        "mandelbrot",
        {"cuda": 8192, "cpu": 1536},
        lambda side: [Scalar(side, "i8"), Scalar(3 / side, "f4"), Scalar(256, "i4")],
        lambda side: [((side, side), "i4")],
        # A point takes 48 steps on average.
        operations=lambda side: side * side * 48 * 7,
        dimensions=2,
    ),
    Workload(
        "tiled-matmul",
        {"cuda": 4096, "cpu": 512},
        lambda side: [Floats((side, side)), Floats((side, side), seed=1)],
        lambda side: [((side, side), "f4")],
        tolerance=1e-5,
        operations=lambda side: side**3,
        dimensions=2,
    ),
]
