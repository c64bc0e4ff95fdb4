"""The programs of `programs/`, as one would write them in Python."""

import math
import operator
from dataclasses import dataclass

import numpy as np

from tool import sk


def saxpy(a, x, y):
    return a * x + y


def black_scholes(prices, times):
    strike, rate, volatility = 0.5, 0.02, 0.3

    def normal_cdf(x):
        return 0.5 + 0.5 * math.erf(x * math.sqrt(0.5))

    def call(price, years):
        spread = volatility * math.sqrt(years)
        d1 = (math.log(price / strike) + (rate + volatility**2 / 2) * years) / spread
        return price * normal_cdf(d1) - strike * math.exp(-rate * years) * normal_cdf(d1 - spread)

    return sk.map(call, prices, times)


def total(x):
    return x.sum()


def argmax(x):
    return x.argmax()


def scan(x):
    return np.cumsum(x, dtype=x.dtype)


def recurrence(scales, shifts):
    return sk.scan(lambda f, g: (f[0] * g[0], f[1] * g[0] + g[1]), (1, 0), (scales, shifts))


def fused_scan(a, b):
    return np.cumsum(np.exp(a * b)) * 0.5 + a


def collatz(starts):
    def steps(x):
        count = np.int32(0)
        while x > 1:
            x = 3 * x + 1 if x % 2 else x // 2
            count += 1
        return count

    return sk.map(steps, starts)


def above(x, threshold):
    return x[x > threshold]


def hist(keys, bins):
    return sk.hist(operator.add, 0, np.zeros(bins, np.int32), keys, 1)


def bincount(keys, bins):
    return np.bincount(keys, minlength=bins).astype(np.int32)


def sort(keys):
    return np.sort(keys)


def rowsum(m):
    return m.sum(axis=1)


def softmax(m):
    powers = np.exp(m - m.max(axis=1, keepdims=True))
    return powers * (1 / powers.sum(axis=1, keepdims=True))


def stencil(grid):
    height, width = grid.shape

    def mean(i, j):
        north, south = grid[max(i - 1, 0), j], grid[min(i + 1, height - 1), j]
        west, east = grid[i, max(j - 1, 0)], grid[i, min(j + 1, width - 1)]
        return (grid[i, j] + north + south + west + east) * 0.2

    return sk.tabulate(grid.shape, mean)


def slices(g):
    """The stencil without its edges."""
    return (g[1:-1, 1:-1] + g[:-2, 1:-1] + g[2:, 1:-1] + g[1:-1, :-2] + g[1:-1, 2:]) * 0.2


def transpose(m):
    return m.T


def spmv(starts, columns, values, x):
    return sk.map(lambda a, b: values[a:b] @ x[columns[a:b]], starts[:-1], starts[1:])


def kmeans_assign(points, centres):
    return ((points[:, None] - centres) ** 2).sum(-1).argmin(1).astype(np.int32)


def min_plus(a, b):
    return np.fmin.reduce(a[:, :, None] + b, axis=1, initial=np.inf)


def matmul(a, b):
    return a @ b


@dataclass
class Body:
    x: np.float32
    y: np.float32
    z: np.float32
    mass: np.float32


@dataclass
class Pull:
    x: np.float32
    y: np.float32
    z: np.float32


rsqrt = sk.intrinsic("Float32.rsqrt")


@sk.kernel
def add_pulls(bodies, pulls):
    def body_at(k):
        return bodies[k] if k < len(bodies) else Body(0, 0, 0, 0)

    tile = sk.shared(256, Body)
    t, i = sk.thread_id(0), sk.global_id(0)
    me, pull = body_at(i), Pull(0, 0, 0)
    for start in range(0, len(bodies), 256):
        tile[t] = body_at(start + t)
        sk.barrier()
        for other in tile:
            dx, dy, dz = other.x - me.x, other.y - me.y, other.z - me.z
            inverse = rsqrt(0.01 + dx * dx + dy * dy + dz * dz)
            strength = other.mass * inverse * inverse * inverse
            pull = Pull(pull.x + dx * strength, pull.y + dy * strength, pull.z + dz * strength)
        sk.barrier()
    if i < len(bodies):
        pulls[i] = pull


def nbody(bodies):
    pulls = np.empty(len(bodies), Pull)
    add_pulls.launch(bodies, pulls, grid=(len(bodies) + 255) // 256, block=256)
    return pulls


# Rounding is spelled out, so that every device and peer counts the same steps.
fma = sk.intrinsic("Float32.fma")


@sk.kernel
def escape(counts, spacing, limit):
    row, column = sk.index()
    cx, cy = fma(np.float32(column), spacing, -2), fma(np.float32(row), spacing, -1.5)
    x, y, steps = 0.0, 0.0, np.int32(0)
    while steps < limit and fma(x, x, y * y) <= 4:
        x, y = fma(x, x, fma(-y, y, cx)), fma(2 * x, y, cy)
        steps += 1
    counts[row, column] = steps


def mandelbrot(side, spacing, limit):
    counts = np.empty((side, side), np.int32)
    escape.launch(counts, spacing, limit, shape=counts.shape)
    return counts


@sk.kernel
def multiply(a, b, c):
    def holds(m, i, j):
        return i < m.shape[0] and j < m.shape[1]

    a_tile, b_tile = sk.shared((16, 16), a.dtype), sk.shared((16, 16), b.dtype)
    x, y = sk.thread_id(0), sk.thread_id(1)
    column, row = sk.global_id(0), sk.global_id(1)
    total = 0
    for start in range(0, a.shape[1], 16):
        a_tile[y, x] = a[row, start + x] if holds(a, row, start + x) else 0
        b_tile[y, x] = b[start + y, column] if holds(b, start + y, column) else 0
        sk.barrier()
        for k in range(16):
            total += a_tile[y, k] * b_tile[k, x]
        sk.barrier()
    if holds(c, row, column):
        c[row, column] = total


def tiled_matmul(a, b):
    assert a.shape[1] == b.shape[0]
    rows, columns = a.shape[0], b.shape[1]
    c = np.empty((rows, columns), a.dtype)
    multiply.launch(a, b, c, grid=((columns + 15) // 16, (rows + 15) // 16), block=(16, 16))
    return c
