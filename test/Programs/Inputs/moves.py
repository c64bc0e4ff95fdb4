"""Checks `filter` and `scatter` against NumPy on more elements than one tile or chunk holds.

Usage: moves.py LENGTH sarek-run --device DEVICE
"""

import sys

import numpy as np
from runner import expect_same, run

# Two filters, and a map that is also kept, all in one loop.
PARTITION = """
func.func @main(%x: tensor<?xT>, %tags: tensor<?xi32>, %limit: i32)
    -> (tensor<?xT>, tensor<?xi32>, tensor<?xT>, tensor<?xi32>) {
  %doubled = arith.addi %tags, %tags : tensor<?xi32>
  %low:2 = sarek.filter ins(%x, %doubled : tensor<?xT>, tensor<?xi32>) (%a: T, %tag: i32) {
    %keep = arith.cmpi slt, %tag, %limit : i32
    sarek.yield %keep : i1
  }
  %high:2 = sarek.filter ins(%x, %doubled : tensor<?xT>, tensor<?xi32>) (%a: T, %tag: i32) {
    %keep = arith.cmpi sge, %tag, %limit : i32
    sarek.yield %keep : i1
  }
  return %low#0, %low#1, %high#0, %doubled : tensor<?xT>, tensor<?xi32>, tensor<?xT>, tensor<?xi32>
}
"""

POSITIVE = """
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %zero = arith.constant 0.0 : f32
  %kept = sarek.filter ins(%x : tensor<?xf32>) (%a: f32) {
    %keep = arith.cmpf ogt, %a, %zero : f32
    sarek.yield %keep : i1
  }
  return %kept : tensor<?xf32>
}
"""

CONTEST = """
func.func @main(%numbers: tensor<?xi32>, %rows: tensor<?x?xf32>, %at: tensor<?xi32>,
                %new_rows: tensor<?x?xf32>) -> (tensor<?xi32>, tensor<?x?xf32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %at, %c0 : tensor<?xi32>
  %points = sarek.iota %n : tensor<?xi32>
  %both:2 = sarek.scatter into(%numbers, %rows : tensor<?xi32>, tensor<?x?xf32>)
      at(%at : tensor<?xi32>) ins(%points, %new_rows : tensor<?xi32>, tensor<?x?xf32>)
  %alone = sarek.scatter into(%numbers : tensor<?xi32>) at(%at : tensor<?xi32>)
      ins(%points : tensor<?xi32>)
  return %both#0, %both#1, %alone : tensor<?xi32>, tensor<?x?xf32>, tensor<?xi32>
}
"""


def check_filters(command: list[str], length: int, random: np.random.Generator) -> None:
    x = random.standard_normal(length, dtype=np.float32)
    # Long stretches keep everything, or nothing.
    x[: length // 4] = 1
    x[length // 4 : length // 2] = -1
    expect_same(run(command, POSITIVE, [x], 1)[0], x[x > 0], "positive")

    tags = random.integers(0, 100, length // 2, dtype=np.int32)
    for name, dtype in (("i1", np.bool_), ("i8", np.int8), ("f64", np.float64)):
        values = random.integers(0, 3, len(tags)).astype(dtype)
        inputs = [values, tags, np.array(60, dtype=np.int32)]
        low = tags < 30
        expected = [values[low], 2 * tags[low], values[~low], 2 * tags]
        results = run(command, PARTITION.replace("T", name), inputs, 4)
        for actual, wanted in zip(results, expected, strict=True):
            expect_same(actual, wanted, f"partition of {name}")


def check_winners(command: list[str], length: int, random: np.random.Generator) -> None:
    """Any of the writes to a place may win, but whole, and the same one in each array."""
    bins = 37
    at = random.integers(0, bins, length, dtype=np.int32)
    new_rows = random.standard_normal((length, 3), dtype=np.float32)
    old = [np.zeros(bins, dtype=np.int32), np.zeros((bins, 3), dtype=np.float32)]
    winners, rows, alone = run(command, CONTEST, [*old, at, new_rows], 3)
    expect_same(rows, new_rows[winners], "rows of the winners")
    for chosen in (winners, alone):
        expect_same(at[chosen], np.arange(bins, dtype=np.int32), "places of the winners")


def main() -> None:
    length, command = int(sys.argv[1]), sys.argv[2:]
    random = np.random.default_rng(5)
    check_filters(command, length, random)
    check_winners(command, length // 8, random)


if __name__ == "__main__":
    main()
