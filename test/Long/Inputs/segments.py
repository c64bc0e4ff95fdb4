"""Checks reverse mode against forward mode, on loops in maps that are long enough to be cut.

Usage: segments.py sarek-run --device DEVICE
"""

import math
import sys
from typing import Any

import numpy as np

import sarek as sk


def uneven_under_a_branch(x: Any, w: Any) -> Any:
    def settle(i: int) -> Any:
        h = x[i]
        if h < -0.5:
            return h
        bias = h * h
        for t in range(i % 7, len(w) - i % 600, 2):
            h = 0.999 * h + 0.01 * (h * w[t] + bias) / (1 + h * h)
        return h * bias

    return sk.tabulate(len(x), settle).sum()


def table_of_each_row(x: Any, w: Any) -> Any:
    def row(values: Any) -> Any:
        table = np.cumsum(values)

        def settle(h: Any) -> Any:
            t = 0
            while t < len(w) and h < 3:
                h += 0.001 * (h * table[t % 4] + w[t]) / (1 + h * h)
                t += 1
            return h

        return sk.map(settle, values).sum()

    return sk.map(row, x.reshape(len(x) // 8, 8)).sum()


def array_as_state(x: Any, w: Any) -> Any:
    def settle(start: Any) -> Any:
        h = start.copy()
        for t in range(len(w)):
            h = 0.999 * h + 0.01 * (h[0] * w[t] + start) / (1 + h * h)
        return (h * h).sum()

    return sk.map(settle, x.reshape(len(x) // 4, 4)).sum()


def main() -> None:
    random = np.random.default_rng(0)
    for f in uneven_under_a_branch, table_of_each_row, array_as_state:
        gradient = sk.grad(f, (0, 1))
        for sizes in (8192, 701), (8, 0), (0, 5):
            point, direction = (tuple(random.uniform(-1, 1, n) for n in sizes) for _ in range(2))
            parts = zip(gradient(*point), direction, strict=True)
            reverse = sum(np.asarray(part) @ along for part, along in parts)
            forward = float(sk.jvp(f, point, direction)[1])
            assert math.isclose(reverse, forward, rel_tol=1e-9), (f, sizes, reverse, forward)


if __name__ == "__main__":
    with sk.device(sys.argv[-1]):
        main()
