"""Usage: many_arrays.py sarek-run --device DEVICE

Compares with NumPy a map, a reduction and a histogram that each use more arrays than a small
Vulkan device can bind.
"""

import sys

import numpy as np
from runner import expect_same, run

TYPES = ["i8", "i16", "i32", "i64"] * 4
LENGTH, BINS = 1500, 7


def each(pattern: str, separator: str = ", ") -> str:
    return separator.join(pattern.format(n=n, t=t) for n, t in enumerate(TYPES))


ARRAYS, SCALARS = each("tensor<?x{t}>"), each("{t}")
ADD = f"""neutral({each("%z{n}")} : {SCALARS}) ({each("%l{n}: {t}")}, {each("%r{n}: {t}")}) {{
    {each("%c{n} = arith.addi %l{n}, %r{n} : {t}", " ")}
    sarek.yield {each("%c{n}")} : {SCALARS}
  }}"""
SOURCE = f"""
func.func @main(%at: tensor<?xi64>, {each("%x{n}: tensor<?x{t}>")}, {each("%b{n}: tensor<?x{t}>")})
    -> ({ARRAYS}, {SCALARS}, {ARRAYS}) {{
  {each("%z{n} = arith.constant 0 : {t}", " ")}
  {each("%m{n}")} = sarek.map ins({each("%x{n}")} : {ARRAYS}) -> ({ARRAYS})
      ({each("%a{n}: {t}")}) {{
    {each("%c{n} = arith.muli %a{n}, %a{n} : {t}", " ")}
    sarek.yield {each("%c{n}")} : {SCALARS}
  }}
  {each("%s{n}")} = sarek.reduce ins({each("%x{n}")} : {ARRAYS}) {ADD}
  {each("%h{n}")} = sarek.hist into({each("%b{n}")} : {ARRAYS}) at(%at : tensor<?xi64>)
      ins({each("%x{n}")} : {ARRAYS}) {ADD}
  return {each("%m{n}")}, {each("%s{n}")}, {each("%h{n}")} : {ARRAYS}, {SCALARS}, {ARRAYS}
}}"""

random = np.random.default_rng(0)
at = random.integers(0, BINS, LENGTH)
xs = [random.integers(-100, 100, LENGTH, f"int{t[1:]}") for t in TYPES]
bins = [np.ones(BINS, x.dtype) for x in xs]
results = run(sys.argv[1:], SOURCE, [at, *xs, *bins], 3 * len(TYPES))

for number, (x, counted) in enumerate(zip(xs, bins, strict=True)):
    square, total, histogram = results[number :: len(TYPES)]
    np.add.at(counted, at, x)
    expect_same(square, x * x, f"square {number}")
    expect_same(total, np.asarray(x.sum(dtype=x.dtype)), f"sum {number}")
    expect_same(histogram, counted, f"histogram {number}")
