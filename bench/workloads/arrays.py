"""Maps, reductions and scans of flat arrays."""

from inputs import Floats, Integers, Scalar
from workload import LARGE, Workload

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
        # No start up to here climbs past 2^31. They take 107.5 steps on average.
        lambda n: [Integers((n,), most=100_000)],
        lambda n: [((n,), "i4")],
        operations=lambda n: n * 107.5 * 5,
        arithmetic="i32",
    ),
]
