"""Random numbers that are a function of a key and a counter, with the same bits on every device.

The key and the counter are integers, or arrays of them that broadcast. Use each pair once.
"""

from typing import Any

import numpy as np

from ._operations import run_compiled

__all__ = ["bits", "normal", "uniform"]


def bits(key: Any, counter: Any, dtype: Any = np.float32) -> Any:
    """Random bits: of an integer `dtype`, or the unsigned integers as wide as a float one."""
    return run_compiled(bits, key, counter, dtype)


def uniform(key: Any, counter: Any, dtype: Any = np.float32) -> Any:
    """Uniform in [0, 1)."""
    return run_compiled(uniform, key, counter, dtype)


def normal(key: Any, counter: Any, dtype: Any = np.float32) -> Any:
    """Normal, with mean 0 and variance 1."""
    return run_compiled(normal, key, counter, dtype)
