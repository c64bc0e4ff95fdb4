"""Descriptions of the workloads' arguments.

Each contender's process makes its own, on the device, so no large array is ever stored or sent. An
element is a hash of its place and a seed, and is the same on every device.
"""

import functools
import math
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tool import sk

Array = NDArray[Any]

# The hash is two rounds of multiplying and folding, with the constants of MurmurHash3's finaliser.
_UNIFORM = """
func.func @main(%count: index, %seed: i32, %least: i64, %span: i64, %step: f32)
    -> (tensor<?x{type}> {{{attributes}}}) {{
  %c13 = arith.constant 13 : i32
  %c16 = arith.constant 16 : i32
  %c32 = arith.constant 32 : i64
  %first = arith.constant 0x85EBCA6B : i32
  %second = arith.constant 0xC2B2AE35 : i32
  %places = sarek.iota %count : tensor<?xi32>
  %values = sarek.map ins(%places : tensor<?xi32>) -> tensor<?x{type}> (%place: i32) {{
    %0 = arith.addi %place, %seed : i32
    %1 = arith.shrui %0, %c16 : i32
    %2 = arith.xori %0, %1 : i32
    %3 = arith.muli %2, %first : i32
    %4 = arith.shrui %3, %c13 : i32
    %5 = arith.xori %3, %4 : i32
    %6 = arith.muli %5, %second : i32
    %7 = arith.shrui %6, %c16 : i32
    %8 = arith.xori %6, %7 : i32
    %bits = arith.extui %8 : i32 to i64
    %stretched = arith.muli %bits, %span : i64
    %above = arith.shrui %stretched, %c32 : i64
    %whole = arith.addi %least, %above : i64
    %narrow = arith.trunci %whole : i64 to i32
    %steps = arith.sitofp %narrow : i32 to f32
    %real = arith.mulf %steps, %step : f32
    %value = {conversion} to {type}
    sarek.yield %value : {type}
  }}
  return %values : tensor<?x{type}>
}}
"""


@functools.cache
def _generator(dtype: "np.dtype[Any]") -> sk.Program:
    bits = 8 * dtype.itemsize
    if dtype.kind == "f":
        type_, cast = f"f{bits}", {16: "truncf", 32: "bitcast", 64: "extf"}[bits]
        conversion = f"arith.{cast} %real : f32"
    else:
        type_, conversion = f"i{bits}", f"arith.{'trunci' if bits < 64 else 'bitcast'} %whole : i64"
    attributes = "sarek.unsigned" if dtype.kind == "u" else ""
    return sk.compile(_UNIFORM.format(type=type_, attributes=attributes, conversion=conversion))


def _uniform(
    shape: tuple[int, ...], dtype: str, seed: int, least: int, most: int, step: float = 1
) -> sk.Array:
    """`step` times an integer from `least` to `most`, which are less than 2³² apart."""
    start = (seed + 1) * 0x9E3779B9 % 2**32
    generate = _generator(np.dtype(dtype))
    values: sk.Array = generate(math.prod(shape), start, least, most - least + 1, step)
    return values.reshape(shape)


class Argument(Protocol):
    """It is hashable, and equal ones make equal values."""

    def make(self) -> Any:
        """An `sk.Array` on the chosen device, or a NumPy scalar."""


@dataclass(frozen=True)
class Floats:
    """Uniform in (0, 1]."""

    shape: tuple[int, ...]
    seed: int = 0
    dtype: str = "f4"
    #: They are multiples of 2 to the minus this. With few, short sums are exact in any order.
    bits: int = 24

    def make(self) -> sk.Array:
        return _uniform(self.shape, self.dtype, self.seed, 1, 2**self.bits, 2.0**-self.bits)


@dataclass(frozen=True)
class Centred:
    """f32, uniform in [-1, 1]."""

    shape: tuple[int, ...]
    seed: int = 0

    def make(self) -> sk.Array:
        return _uniform(self.shape, "f4", self.seed, -(2**23), 2**23, 2.0**-23)


@dataclass(frozen=True)
class Integers:
    """Uniform in [least, most]."""

    shape: tuple[int, ...]
    most: int
    least: int = 1
    dtype: str = "i4"
    seed: int = 2

    def make(self) -> sk.Array:
        return _uniform(self.shape, self.dtype, self.seed, self.least, self.most)


@dataclass(frozen=True)
class Records:
    """Each field is an f32, uniform in (0, 1]."""

    count: int
    fields: tuple[str, ...]

    def make(self) -> sk.Array:
        floats = np.asarray(Floats((self.count * len(self.fields),)).make())
        return sk.array(floats.view([(name, "f4") for name in self.fields]))


@functools.lru_cache(maxsize=2)
def _row_starts(rows: int, entries: int) -> Array:
    ends = np.cumsum(np.random.default_rng(0).pareto(1.5, rows) + 1)
    return np.array(np.rint(np.append(0, ends) * (entries / ends[-1])), np.int32)


@dataclass(frozen=True)
class RowStarts:
    """Where the rows of a sparse matrix start. Their lengths follow a power law, exponent 2.5."""

    rows: int
    entries: int

    def make(self) -> sk.Array:
        return sk.array(_row_starts(self.rows, self.entries))


@dataclass(frozen=True)
class Scalar:
    value: float
    dtype: str

    def make(self) -> Any:
        return np.dtype(self.dtype).type(self.value)


def matrix_of(elements: int, width: int) -> tuple[int, int]:
    return max(1, elements // width), min(elements, width)
