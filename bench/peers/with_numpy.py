"""NumPy, where it has a specialist: OpenBLAS's product, and a vectorised sort on one thread."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from inputs import Array
from peers.frameworks import Loaded


def load(function: Callable[..., Any], arguments: Sequence[Any], on_gpu: bool) -> Loaded:
    given = list(map(np.asarray, arguments))
    return Loaded(lambda: function(*given))


def sort(keys: Array) -> Array:
    return np.sort(keys)


def matmul(a: Array, b: Array) -> Array:
    return a @ b
