"""Usage: nested_examples.py FOLDER sarek-run --device DEVICE"""

import sys
from collections import deque
from pathlib import Path

import numpy as np
from runner import Array, expect_same, run

folder, command = Path(sys.argv[1]), sys.argv[2:]
random = np.random.default_rng(0)
is_interpreted = command[-1].startswith("interp")


def example(name: str, inputs: list[Array], results: int = 1) -> list[Array]:
    return run(command, (folder / f"{name}.mlir").read_text(), inputs, results)


def compressed_rows(lengths: Array, columns: int) -> tuple[Array, Array]:
    starts = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    return starts, random.integers(0, columns, starts[-1], dtype=np.int32)


def check_matmul() -> None:
    a, b = random.random((37, 19), np.float32), random.random((19, 45), np.float32)
    np.testing.assert_allclose(example("matmul", [a, b])[0], a @ b, rtol=1e-5)


def check_softmax() -> None:
    m = random.normal(1000, 5, (13, 150)).astype(np.float32)
    powers = np.exp(m.astype(np.float64) - m.max(1, keepdims=True))
    expected = powers / powers.sum(1, keepdims=True)
    np.testing.assert_allclose(example("softmax", [m])[0], expected, rtol=1e-5)


def check_spmv() -> None:
    lengths = np.concatenate([random.integers(0, 12, 300), [1500, 0, 90]])
    starts, columns = compressed_rows(lengths, 200)
    values, xs = random.random(len(columns), np.float32), random.random(200, np.float32)
    dense = np.zeros((len(lengths), len(xs)))
    np.add.at(dense, (np.repeat(np.arange(len(lengths)), lengths), columns), values)
    [ys] = example("spmv", [starts, columns, values, xs])
    np.testing.assert_allclose(ys, dense @ xs, rtol=1e-5)


def check_kmeans() -> None:
    # Whole coordinates add up exactly, in any order. The last centre never gets a point.
    points = random.integers(0, 1000, (60 if is_interpreted else 2000, 3)).astype(np.float32)
    start = np.vstack([points[:4], np.full((1, 3), 1e6, np.float32)])

    def nearest(centres: Array) -> Array:
        return np.asarray(((points[:, None] - centres) ** 2).sum(2).argmin(1), np.int32)

    centres, clusters, rounds = start.copy(), nearest(start), 0
    while True:
        for cluster in np.unique(clusters):
            centres[cluster] = points[clusters == cluster].mean(0)
        before, clusters, rounds = clusters, nearest(centres), rounds + 1
        if (before == clusters).all():
            break
    found = example("kmeans", [points, start], 3)
    np.testing.assert_allclose(found[0], centres, rtol=1e-6)
    expect_same(found[1], clusters, "kmeans")
    assert found[2] == rounds > 1


def check_bfs() -> None:
    vertices = 100 if is_interpreted else 20_000
    degrees = random.integers(0, 6, vertices)
    degrees[0] = 3
    starts, targets = compressed_rows(degrees, vertices)
    depths, waiting = np.full(vertices, -1, np.int32), deque([0])
    depths[0] = 0
    while waiting:
        vertex = waiting.popleft()
        for target in targets[starts[vertex] : starts[vertex + 1]]:
            if depths[target] < 0:
                depths[target] = depths[vertex] + 1
                waiting.append(target)
    assert depths.min() == -1 and depths.max() > 3
    expect_same(example("bfs", [starts, targets, np.array(0)])[0], depths, "bfs")


def check_heat() -> None:
    rate, steps = np.float32(0.2), 5 if is_interpreted else 1000
    start = random.random((35, 50), np.float32)
    grid = start.copy()
    for _ in range(steps):
        inflow = (grid[:-2, 1:-1] + grid[2:, 1:-1]) + (grid[1:-1, :-2] + grid[1:-1, 2:])
        grid[1:-1, 1:-1] += rate * (inflow - 4 * grid[1:-1, 1:-1])
    expect_same(example("heat", [start, np.array(rate), np.array(steps)])[0], grid, "heat")


def check_monte_carlo() -> None:
    spot, strike, rate, volatility, years = terms = np.array([100, 95, 0.05, 0.2, 2], np.float32)
    paths = 1000 if is_interpreted else 400_000
    [price] = example("monte_carlo", [*terms, np.array(paths), np.array(3)])
    # The same mean as an integral, which the estimate should miss by few standard errors.
    z = np.linspace(-8, 8, 20_001)
    weights = np.exp(-z * z / 2)
    final = spot * np.exp((rate - volatility**2 / 2) * years + volatility * np.sqrt(years) * z)
    payoffs = np.maximum(final - strike, 0) * np.exp(-rate * years)
    mean = np.average(payoffs, weights=weights)
    error = np.sqrt(np.average((payoffs - mean) ** 2, weights=weights) / paths)
    np.testing.assert_allclose(price, mean, atol=4 * error)


check_matmul()
check_softmax()
check_spmv()
check_kmeans()
check_bfs()
check_heat()
check_monte_carlo()
