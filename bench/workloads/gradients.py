"""Functions with their gradients. Each program has the function alone as `@value`."""

from inputs import Centred, Floats, Scalar
from workload import Workload

FEATURES = 64
COMPONENTS, DIMENSIONS = 32, 16
STEPS = 100

WORKLOADS = [
    Workload(
        "grad-logistic",
        {"cuda": 2**22, "cpu": 2**20},
        lambda n: [Centred((FEATURES,)), Centred((n, FEATURES), seed=1), Floats((n,), seed=2)],
        tolerance=1e-3,
        primal="value",
    ),
    Workload(
        "grad-mixture",
        {"cuda": 2**21, "cpu": 2**18},
        lambda n: [
            Centred((COMPONENTS,)),
            Centred((COMPONENTS, DIMENSIONS), seed=1),
            Centred((COMPONENTS, DIMENSIONS), seed=2),
            Centred((n, DIMENSIONS), seed=3),
        ],
        tolerance=1e-3,
        operations=lambda n: 6 * n * COMPONENTS * DIMENSIONS,
        primal="value",
    ),
    Workload(
        "grad-recurrence",
        {"cuda": 2**26, "cpu": 2**24},
        lambda n: [Floats((n,)), Centred((n,), seed=1)],
        tolerance=1e-4,
        primal="value",
    ),
    Workload(
        "grad-stencil",
        {"cuda": 8192, "cpu": 1024},
        lambda side: [Floats((side, side)), Floats((side, side), seed=1), Scalar(STEPS, "i8")],
        tolerance=1e-3,
        operations=lambda side: 2 * 5 * STEPS * side**2,
        dimensions=2,
        primal="value",
    ),
]
