"""Usage: narrow_slices.py sarek-run --device DEVICE

A GPU reads narrow elements in words. These slices start anywhere in one, and end with their array.
"""

import sys

import numpy as np
from runner import expect_same, run

SOURCE = """
!Xs = tensor<?x!T>
func.func @main(%xs: !Xs, %start: index) -> (!T, !Xs, !Xs) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : !T
  %n = tensor.dim %xs, %c0 : !Xs
  %count = arith.subi %n, %start : index
  %head = tensor.extract_slice %xs[0] [%count] [1] : !Xs to !Xs
  %tail = tensor.extract_slice %xs[%start] [%count] [1] : !Xs to !Xs
  %sum = sarek.reduce ins(%tail : !Xs) neutral(%zero : !T) (%l: !T, %r: !T) {
    %s = arith.addi %l, %r : !T
    sarek.yield %s : !T
  }
  %steps = arith.subi %tail, %head : !Xs
  %sums = sarek.scan ins(%tail : !Xs) neutral(%zero : !T) (%l: !T, %r: !T) {
    %s = arith.addi %l, %r : !T
    sarek.yield %s : !T
  }
  return %sum, %steps, %sums : !T, !Xs, !Xs
}
"""

random = np.random.default_rng(0)
for dtype, start, count in ("i1", 3, 8192), ("i1", 6, 8197), ("i2", 1, 8196), ("i2", 0, 4096):
    xs = random.integers(-99, 99, start + count, dtype)
    source = f"!T = i{8 * xs.itemsize}{SOURCE}"
    results = run(sys.argv[1:], source, [xs, np.array(start)], 3)
    sums = xs[start:].cumsum(dtype=dtype)
    for actual, expected in zip(results, (sums[-1], xs[start:] - xs[:count], sums), strict=True):
        expect_same(actual, np.asarray(expected), f"{count} of {xs.dtype} from {start}")
