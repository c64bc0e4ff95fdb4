"""Nested parallelism, and the operations that move elements."""

from collections.abc import Mapping

from inputs import Floats, Integers, RowStarts, Scalar, matrix_of
from workload import LARGE, Workload


def histogram(name: str, bins: int) -> Workload:
    return Workload(
        name,
        LARGE,
        lambda n: [Integers((n,), least=0, most=bins - 1), Scalar(bins, "i8")],
        lambda n: [((bins,), "i4")],
        shared="hist",
    )


def row_sums(name: str, width: int) -> Workload:
    return Workload(
        name,
        LARGE,
        lambda n: [Floats(matrix_of(n, width))],
        lambda n: [(matrix_of(n, width)[:1], "f4")],
        tolerance=1e-5,
        shared="rowsum",
    )


def of_squares(
    name: str, sides: Mapping[str, int], count: int, tolerance: float, per_term: int = 0
) -> Workload:
    """A square matrix from `count` others. A product has `per_term` operations for each term."""
    return Workload(
        name,
        sides,
        lambda side: [Floats((side, side), seed) for seed in range(count)],
        lambda side: [((side, side), "f4")],
        tolerance,
        operations=lambda side: per_term * side**3,
        dimensions=2,
    )


WORKLOADS = [
    Workload(
        "filter", LARGE, lambda n: [Floats((n,)), Scalar(0.5, "f4")], lambda n: [((n,), "f4")]
    ),
    histogram("hist-256", 256),
    histogram("hist-1m", 2**20),
    Workload(
        "sort",
        {"cuda": 2**26, "cpu": 2**24},
        lambda n: [Integers((n,), least=0, most=2**32 - 1, dtype="u4")],
        lambda n: [((n,), "u4")],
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
    ),
    Workload(
        "kmeans-assign",
        {"cuda": 2**22, "cpu": 2**20},
        lambda n: [Floats((n, 16), bits=8), Floats((64, 16), seed=1, bits=8)],
        lambda n: [((n,), "i4")],
        operations=lambda n: n * 64 * 16 * 2,
    ),
    of_squares("min-plus", {"cuda": 2048, "cpu": 1024}, count=2, tolerance=0, per_term=2),
    of_squares("matmul", {"cuda": 4096, "cpu": 2048}, count=2, tolerance=1e-5, per_term=1),
]
