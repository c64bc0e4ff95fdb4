"""Programs in MLIR, compiled and called from Python."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sarek as sk

SCALE = """
func.func @main(%x: tensor<?xf32>, %k: f32) -> (tensor<?xf32>, f32) {
  %y = sarek.map ins(%x : tensor<?xf32>) -> tensor<?xf32> (%a: f32) {
    %m = arith.mulf %a, %k : f32
    sarek.yield %m : f32
  }
  %zero = arith.constant 0.0 : f32
  %s = sarek.reduce ins(%y : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    %t = arith.addf %l, %r : f32
    sarek.yield %t : f32
  }
  return %y, %s : tensor<?xf32>, f32
}
"""

FILL = """
sarek.kernel @fill(%x: memref<?xi32>, %v: i32) {
  %i = sarek.global_id x
  memref.store %v, %x[%i] : memref<?xi32>
  sarek.return
}
func.func @main(%x: memref<?xi32>, %n: index, %v: i32) -> memref<?xi32> {
  sarek.launch @fill range(%n) args(%x, %v : memref<?xi32>, i32)
  return %x : memref<?xi32>
}
"""

RECORDS = """
!Padded = !sarek.record<"Padded", a: i8, b: f64, c: i32>
func.func @main(%all: tensor<?x!Padded>, %one: !Padded, %i: index) -> !Padded {
  %found = tensor.extract %all[%i] : tensor<?x!Padded>
  %b = sarek.get %one["b"] : !Padded
  %changed = sarek.with %found["b"] = %b : !Padded
  return %changed : !Padded
}
"""


@dataclass
class Padded:
    a: np.int8
    b: float
    c: np.int32


def test_arrays_lists_and_numbers(device):
    scale = sk.compile(SCALE)
    x = np.arange(10, dtype=np.float32)
    for given in (x, x[::-3], x[:0], sk.array(x), sk.array(x)[2:], [1, 2.5]):
        y, total = scale(given, 2)
        assert y.device is sk.device(device)
        assert_array_equal(y, 2 * np.asarray(given, np.float32), strict=True)
        assert float(total) == 2 * np.sum(np.asarray(given))


def test_a_memref_is_written_in_place(device):
    fill = sk.compile(FILL)
    x = np.zeros(6, np.uint32)
    fill(x[::2], 2, 2**32 - 1)
    assert x.tolist() == [2**32 - 1, 0, 2**32 - 1, 0, 0, 0]

    returned = fill(np.zeros(100_000, np.int32), 100_000, 7)
    np.ones(100_000, np.int32)
    assert_array_equal(returned, 7)


def test_records(device):
    packed = np.array([(1, 2.0, 3), (4, 5.0, 6)], [("a", "i1"), ("b", "f8"), ("c", "i4")])
    for one in (Padded(0, 0.3, 0), (0, 0.3, 0), {"a": 0, "b": 0.3, "c": 0}):
        assert sk.compile(RECORDS)(packed, one, 1).tolist() == (4, 0.3, 6)


def test_files_entries_and_libraries(tmp_path):
    library = "module @Mine { func.func @seven() -> i32 { %c = arith.constant 7 : i32\n return %c : i32 } }"  # noqa: E501
    file = tmp_path / "program.mlir"
    file.write_text("""
        func.func @other() -> i32 {
          %c = sarek.intrinsic "Mine.seven"() : () -> i32
          return %c : i32
        }""")
    for path in (file, str(file)):
        program = sk.compile(path, entry="other", libraries=[library])
        assert program() == 7
    assert pickle.loads(pickle.dumps(program))() == 7
    assert sk.compile(file, entry="other", libraries=[library.replace("7", "8")])() == 8


def test_wrong_arguments():
    scale, fill = sk.compile(SCALE), sk.compile(FILL)
    with pytest.raises(TypeError, match="takes 2 arguments, not 1"):
        scale([1.0])
    with pytest.raises(TypeError, match="rank-1 array of float32, not a rank-1 array of float64"):
        scale(np.zeros(3), 1)
    with pytest.raises(TypeError, match="argument 1 must be a rank-1 array"):
        scale(1.0, 1)
    with pytest.raises(TypeError, match="expected a number"):
        scale([1.0], "2")
    with pytest.raises(OverflowError, match="does not fit in int32"):
        fill(np.zeros(1, np.int32), 1, 2**32)
    with pytest.raises(ValueError, match="cannot be read-only"):
        fill(np.broadcast_to(np.int32(0), 1), 1, 1)


def test_errors_name_their_place(device, tmp_path):
    file = tmp_path / "fill.mlir"
    file.write_text(FILL)
    with pytest.raises(IndexError, match=r"fill\.mlir:4: index 3 .*\n    memref\.store"):
        sk.compile(file)(np.zeros(3, np.int32), 4, 1)
    with pytest.raises(sk.CompileError, match="<string>:2"):
        sk.compile("func.func @main() {\n  nonsense\n}")
