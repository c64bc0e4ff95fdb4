"""Usage: examples.py FOLDER LENGTH sarek-run --device DEVICE"""

import sys
from pathlib import Path

import numpy as np
from runner import expect_same, run

folder, length, command = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
random = np.random.default_rng(0)


def check_max_segment_sum() -> None:
    xs = random.integers(-100, 101, length, dtype=np.int32)
    [best] = run(command, (folder / "max_segment_sum.mlir").read_text(), [xs], 1)
    sums = xs.cumsum(dtype=np.int32)
    lowest_before = np.minimum.accumulate(np.minimum(sums, 0))
    expect_same(best, np.asarray((sums - lowest_before).max()), "max_segment_sum")


def check_smooth() -> None:
    alpha, piece = 0.25, 1 << 22
    xs = random.random(length, dtype=np.float32)
    source = (folder / "smooth.mlir").read_text()
    [ys] = run(command, source, [xs, np.array(alpha, np.float32)], 1)
    # Older elements weigh less than f32 can show.
    weights = alpha * (1 - alpha) ** np.arange(80)
    for start in range(0, length, piece):
        lead = min(start, len(weights))
        expected = np.convolve(xs[start - lead : start + piece], weights)[lead : 1 - len(weights)]
        np.testing.assert_allclose(ys[start : start + piece], expected, rtol=2e-6)


check_max_segment_sum()
check_smooth()
