"""NumPy, where it has a specialist: OpenBLAS's product, and a vectorised sort on one thread."""

from collections.abc import Callable, Sequence

import numpy as np

from peers import median_milliseconds
from workloads import Array


def measure(
    function: Callable[..., Array], arguments: Sequence[Array], repeat: int
) -> tuple[float, Array]:
    in_memory = [np.array(x) for x in arguments]
    result = function(*in_memory)
    return median_milliseconds(lambda: function(*in_memory), repeat), result


def sort(keys: Array) -> Array:
    return np.sort(keys)


def matmul(a: Array, b: Array) -> Array:
    return a @ b
