"""Compares tiles.mlir with NumPy, at shapes that end inside the tiles of each version."""

from functools import partial

import numpy as np
from entries import IS_INTERPRETED, check_entry

RANDOM = np.random.default_rng(7)
check = partial(check_entry, "tiles.mlir")


def whole(*shape, dtype=np.float32):
    """Small whole numbers, whose sums are exact in any order."""
    return RANDOM.integers(-9, 10, shape).astype(dtype)


def also_if_compiled(shapes, large):
    return shapes if IS_INTERPRETED else shapes + large


for rows, depth, columns in also_if_compiled(
    [(67, 35, 17), (13, 35, 17), (3, 0, 2)], [(1155, 19, 1157), (1540, 19, 1411), (33, 9001, 70)]
):
    a, b = whole(rows, depth), whole(depth, columns)
    check("product", [a, b], [a @ b])

if not IS_INTERPRETED:
    # Adding these one by one would be wrong by 4 parts in 100,000.
    a, b = np.full((70, 4099), 0.1, np.float32), np.ones((4099, 65), np.float32)
    check("product", [a, b], [a.astype(np.float64) @ b], tolerance=5e-6)

for rows, depth, columns in also_if_compiled([(12, 1030, 13)], [(70, 1100, 19)]):
    a, b, c = whole(depth, rows), whole(depth, columns), whole(rows, columns)
    check("spreads", [a, b, c], [(a[:, :, None] * abs(b[:, None] - c)).sum(0)])

a, b, c = whole(2, 19, 14), whole(2, 17, 19), whole(2, 14, 17)
check("batched", [a, b, c], [c - np.einsum("bki,bjk->bij", a, b)])

a, b = whole(13, 19, dtype=np.float64), whole(17, 19, dtype=np.float64)
a[a > 7] = a[::2, 0] = b[::2, -1] = np.nan
check("longest", [a, b], [np.nanmax(a[:, None] + b[None], 2)])

depth = 21 if IS_INTERPRETED else 290
a, b = whole(18, depth, dtype=np.int8), whole(19, depth, dtype=np.int8)
ways = a[:, None] + b[None]
check("shortest", [a, b], [ways.min(2), ways.argmin(2)])

if not IS_INTERPRETED:
    # The depth is split into parts, which are joined in order.
    a, b = whole(33, 1100, dtype=np.int8), whole(34, 1100, dtype=np.int8)
    ways = a[:, None] + b[None]
    check("shortest", [a, b], [ways.min(2), ways.argmin(2)])

a, b = whole(15, 20) > 5, whole(20, 33) > 5
check("reachable", [a, b], [a @ b])

for count, depth, centres in also_if_compiled(
    [(131, 17, 18), (131, 3, 133), (5, 64, 70)],
    [(1030, 9, 270), (70, 1, 5), (17_000, 16, 130), (300, 13, 900), (13, 67, 600)],
):
    points, others = whole(count, depth), whole(centres, depth)
    distances = (points**2).sum(1)[:, None] - 2 * points @ others.T + (others**2).sum(1)
    check("nearest", [points, others], [distances.min(1), distances.argmin(1)])

for shape in also_if_compiled(
    [(70, 131), (5, 40), (40, 3)], [(2051, 2077), (75, 1), (75, 8), (75, 11)]
):
    m = whole(*shape)
    check("transposed", [m], [m.T])
    edged, zeroed = np.pad(m, 2, "edge"), np.pad(m, 2)
    sums = edged[1:-3, 2:-2] - zeroed[4:, 2:-2] + edged[2:-2, 3:-1] - zeroed[2:-2, 1:-3]
    check("stencil", [m], [sums])
m = whole(17_001, 3)
check("transposed", [m], [m.T])

if not IS_INTERPRETED:
    # Large enough to bypass a CPU's cache.
    m = whole(2903, 2897, dtype=np.int16)
    check("narrow_stencil", [m], [np.diff(m, prepend=m[:, :1])])

for x, y, z in also_if_compiled(
    [(35, 2, 37)], [(3, 2, 37), (37, 2, 3), (2, 37, 3), (1031, 2, 1033)]
):
    a = whole(x, y, z, dtype=np.int8)
    b, c = whole(y, x, z, dtype=np.int64), whole(z, y, x, dtype=np.int64)
    check("turned", [a, b, c], [a.transpose(2, 1, 0) - b.transpose(2, 0, 1) + c])
