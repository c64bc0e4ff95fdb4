"""Numba with `parallel=True`. A function is given its results' memory, after its arguments.

Numba calls `exp` and `log` an element at a time, so workloads that need them are left out.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numba import get_num_threads, prange

from inputs import Array
from peers.frameworks import Loaded

TAKES_RESULTS = True

_BLOCK = 1 << 15
_f32 = np.float32
# Regrouping is what lets a reduction use vectors. The others let a minimum do so.
_FREEDOM = {"contract", "reassoc", "nsz", "nnan"}


@functools.cache
def _compiled(function: Callable[..., Any]) -> Any:
    return numba.njit(function, parallel=True, fastmath=_FREEDOM, error_model="numpy")


def load(function: Callable[..., Any], arguments: Sequence[Any], on_gpu: bool) -> Loaded:
    given = [x if isinstance(x, np.generic) else np.asarray(x) for x in arguments]
    compiled = _compiled(function)
    return Loaded(lambda: compiled(*given))


def saxpy(a: float, xs: Array, ys: Array, zs: Array) -> None:
    for i in prange(len(xs)):
        zs[i] = a * xs[i] + ys[i]


def _sum_of(xs: Array) -> Any:
    total = _f32(0)
    for i in range(len(xs)):
        total += xs[i]
    return total


_block_sum = numba.njit(_sum_of, fastmath=_FREEDOM)


def sum(xs: Array, result: Array) -> None:
    # One running sum in f32 would lose digits, so each block starts afresh.
    total = 0.0
    for block in prange(-(-len(xs) // _BLOCK)):
        total += _block_sum(xs[block * _BLOCK : (block + 1) * _BLOCK])
    result[()] = total


def rowsum(m: Array, sums: Array) -> None:
    rows, width = m.shape
    if width <= _BLOCK:
        for row in prange(rows):
            short = _f32(0)
            for column in range(width):
                short += m[row, column]
            sums[row] = short
        return
    for row in range(rows):
        total = 0.0
        for block in prange(-(-width // _BLOCK)):
            total += _block_sum(m[row, block * _BLOCK : (block + 1) * _BLOCK])
        sums[row] = total


def hist(keys: Array, bins: int, counts: Array) -> None:
    threads = get_num_threads()
    copies = np.zeros((threads, bins), np.int32)
    for thread in prange(threads):
        mine = copies[thread]
        for key in keys[thread * len(keys) // threads : (thread + 1) * len(keys) // threads]:
            if np.uint64(key) < np.uint64(bins):
                mine[np.uint64(key)] += 1
    for place in prange(bins):
        count = 0
        for copy in range(threads):
            count += copies[copy, place]
        counts[place] = count


def stencil(grid: Array, means: Array) -> None:
    height, width = grid.shape
    for row in prange(height):
        i: Any = np.int64(row)
        own, north, south = grid[i], grid[max(i - 1, 0)], grid[min(i + 1, height - 1)]
        out = means[i]
        for j in range(width - 2):
            out[j + 1] = (own[j + 1] + north[j + 1] + south[j + 1] + own[j] + own[j + 2]) * _f32(
                0.2
            )
        for j in (0, width - 1):
            sides = own[max(j - 1, 0)] + own[min(j + 1, width - 1)]
            out[j] = (own[j] + north[j] + south[j] + sides) * _f32(0.2)


def spmv(starts: Array, columns: Array, values: Array, xs: Array, ys: Array) -> None:
    for row in prange(len(ys)):
        total = _f32(0)
        for i in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
            total += values[i] * xs[np.uint32(columns[i])]
        ys[row] = total


def kmeans_assign(points: Array, centres: Array, nearest: Array) -> None:
    """A block of points is transposed, so that the vectors run across points."""
    n, size = points.shape
    for block in prange(-(-n // 512)):
        across = np.ascontiguousarray(points[block * 512 : (block + 1) * 512].T)
        count = across.shape[1]
        least, distances = np.empty(count, _f32), np.empty(count, _f32)
        best = nearest[block * 512 : (block + 1) * 512]
        least[:] = np.inf
        for centre in range(len(centres)):
            distances[:] = 0
            for d in range(size):
                coordinate = centres[centre, d]
                for i in range(count):
                    offset = across[d, i] - coordinate
                    distances[i] += offset * offset
            for i in range(count):
                best[i] = centre if distances[i] < least[i] else best[i]
                least[i] = min(least[i], distances[i])


def min_plus(a: Array, b: Array, c: Array) -> None:
    """A band of the result stays in the cache while each row of `b` passes by once."""
    rows, depth = a.shape
    for band in prange(-(-rows // 8)):
        own, out = a[band * 8 : band * 8 + 8], c[band * 8 : band * 8 + 8]
        out[:] = np.inf
        for k in range(depth):
            for i in range(len(own)):
                first = own[i, k]
                for j in range(b.shape[1]):
                    out[i, j] = min(out[i, j], first + b[k, j])
