"""Runs rows.mlir at the sizes that reach each schedule for rows. The arguments are the command."""

import sys
from itertools import accumulate
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[2] / "Inputs"))
from runner import expect_same, run

SOURCE = Path(__file__).with_name("rows.mlir").read_text()
RANDOM = np.random.default_rng(0)
LONG = 100_003


def digits(*shape):
    return RANDOM.integers(1, 100, shape, np.int32)


def number(row):
    powers = np.cumprod(np.append(1, np.full(len(row), 3)), dtype=np.uint32)[:-1][::-1]
    return (row.view(np.uint32) * powers).sum(dtype=np.uint32).view(np.int32)


def shares(matrix):
    return 2_000_000_000 // matrix.sum(1) + matrix.sum(1)


def numbers(matrix):
    return [number(row.copy()) for row in matrix]


def check(entry, inputs, *expected):
    results = run([*sys.argv[1:], "--entry", entry], SOURCE, inputs, len(expected))
    shapes = ", ".join(str(array.shape) for array in inputs)
    for actual, right in zip(results, expected, strict=True):
        expect_same(actual, np.array(right, np.int32), f"{entry} of {shapes}")


for matrix in digits(70, 7), digits(37, 11), digits(35, 43), digits(3, 20_001), digits(1, 150_001):
    check("shares", [matrix], shares(matrix))
for ordered in matrix, digits(5, 131):
    check("numbers", [ordered], numbers(ordered))
for matrix in digits(301, 9), digits(3001, 13):
    check("column_shares", [matrix], shares(matrix.T))
check("column_numbers", [matrix], numbers(matrix.T))
if not any("interp" in word for word in sys.argv):
    # On a small GPU, a block takes several groups of short rows.
    matrix = digits(70_001, 11)
    check("shares", [matrix], shares(matrix))
    # On the CPU, a part has several rounds of sweeps, and a task has only some of the columns.
    for matrix in digits(300_001, 3), digits(70, 1100):
        check("column_numbers", [matrix], numbers(matrix.T))
# On a GPU, these fill the registers of a team, or just over half of them.
for shape in (9, 1), (300, 3), (70, 5), (13, 9), (13, 41), (5, 256), (3, 513), (2, 8192):
    matrix = digits(*shape)
    check("less_sums", [matrix], matrix - matrix.sum(1, keepdims=True))
# A row that fills its team's registers meets the neutral value, as any other does.
check("peaks", [-digits(3, 16)], [0, 0, 0])


def check_running(matrix):
    before = [
        list(accumulate(row, lambda n, d: (3 * n + d) % 2**32, initial=0))
        for row in matrix.tolist()
    ]
    less = np.array(before)[:, :-1] - matrix.sum(1, keepdims=True)
    check("running_numbers", [matrix], less.astype(np.int32))


def check_chained(matrix, other):
    share = (2_000_000_000 // matrix.sum(1)).astype(np.int32)
    raised = other + share[:, None]
    mixed = matrix ^ np.array(numbers(raised))[:, None]
    check("chained", [matrix, other], share, raised, numbers(mixed))


# On a GPU, the last of each run in parts, with a pass for each total.
for shape in (5, 131), (2, 5001), (2, LONG):
    check_running(digits(*shape))
for shape, length in ((3, 300), 40), ((2, LONG), 4100), ((3, 50), LONG), ((1, LONG), 0):
    check_chained(digits(*shape), digits(length))


def check_slices(xs, starts, lengths):
    slices = [xs[start : start + length] for start, length in zip(starts, lengths, strict=True)]
    check("slice_numbers", [xs, np.array(starts), np.array(lengths)], numbers(slices))


# These overlap, so that the list of long rows fills up.
check_slices(
    digits(140_000),
    [0, 7, 100, 5, 9, 1, 77, 3],
    [0, 33_000, 20, 100_001, 500, 70_000, 2000, 17_000],
)
# These lie end to end: empty rows, rows that span a subgroup's turns, and rows that are split.
lengths = RANDOM.permutation([*[0] * 40, *RANDOM.integers(1, 40, 90), 300, 2048, 2049, 9000])
check_slices(digits(lengths.sum()), lengths.cumsum() - lengths, lengths)
