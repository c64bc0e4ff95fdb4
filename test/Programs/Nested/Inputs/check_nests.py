"""Compares nests.mlir with NumPy, at shapes that reach each version of the row schedules."""

from functools import partial

import numpy as np
from entries import IS_INTERPRETED, check_entry

RANDOM = np.random.default_rng(5)
check = partial(check_entry, "nests.mlir", tolerance=1e-4)


def uniform(*shape):
    return RANDOM.random(shape, dtype=np.float32)


def last_large(row):
    return row[row > 0.5][-1] if (row > 0.5).any() else -1


shapes = [(3, 0), (37, 3), (9, 77), (2, 1100)]
if not IS_INTERPRETED:
    shapes += [(1100, 1030), (2, 300_001)]
for shape in shapes:
    m = uniform(*shape)
    wide = m.astype(np.float64)
    check("row_sums", [m], [wide.sum(1)])
    check("row_prefixes", [m], [wide.cumsum(1)])
    check("last_large", [m], [np.array([last_large(row) for row in m])])
    check("normalized", [m], [np.exp(wide) / np.exp(wide).sum(1, keepdims=True)])

for shape in [(0, 3), (70, 5), (3, 200)]:
    m = uniform(*shape)
    wide = m.astype(np.float64)
    check("column_sums", [m], [wide.sum(0)])
    check("column_prefixes", [m], [wide.cumsum(0) - wide])

m = uniform(21, 6)
leaders = [m[: i + 1].sum(1).argmax() for i in range(len(m))]
check("heaviest", [m], [m[leaders[-1]], m[leaders]])

xs = uniform(1500)
counts = np.concatenate([RANDOM.integers(0, 40, 270), [1500, 0, 700, 1025]])
check("uneven_sums", [xs, counts], [np.array([xs[:n].sum(dtype=np.float64) for n in counts])])
counts = np.array([0, 3, 150, 1, 20])
grown = [np.tile(xs[:n], 8).cumsum(dtype=np.float64).sum() for n in counts]
check("growing", [xs, counts], [np.array(grown)])
check("taken_rows", [xs, np.full(4, 50)], [np.tile(xs[:50], (4, 1))])
check("taken_rows", [xs, np.full(0, 50)], [np.empty((0, 0))])

cube = uniform(3, 5, 7)
check("chosen", [cube], [np.where(cube[..., :1] > 0.5, cube.cumsum(2), cube)])
