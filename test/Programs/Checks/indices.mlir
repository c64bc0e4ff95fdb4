// An index out of bounds is an error at its op, with the index and the size.

// RUN: %on-each-device not sarek-run %s --entry gather --input '[1, 2, 3]' --input '[0, 3, 1]' 2>&1 | FileCheck %s --check-prefix=BEYOND
// RUN: %on-each-device not sarek-run %s --entry gather --input '[1, 2, 3]' --input '[0, -1, 1]' 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: %on-each-device not sarek-run %s --entry gather --input '[1, 2, 3]' --input '[4294967297]' 2>&1 | FileCheck %s --check-prefix=HUGE
// RUN: %on-each-device not sarek-run %s --entry gather --input '[]' --input '[0]' 2>&1 | FileCheck %s --check-prefix=EMPTY
func.func @gather(%x: tensor<?xf32>, %indices: tensor<?xindex>) -> tensor<?xf32> {
  %r = sarek.map ins(%indices : tensor<?xindex>) -> tensor<?xf32> (%i: index) {
    // BEYOND: indices.mlir:[[@LINE+4]]:10: error: index 3 is out of bounds for size 3{{$}}
    // NEGATIVE: indices.mlir:[[@LINE+3]]:10: error: index -1 is out of bounds for size 3{{$}}
    // HUGE: indices.mlir:[[@LINE+2]]:10: error: index 4294967297 is out of bounds for size 3{{$}}
    // EMPTY: indices.mlir:[[@LINE+1]]:10: error: index 0 is out of bounds for size 0{{$}}
    %a = tensor.extract %x[%i] : tensor<?xf32>
    sarek.yield %a : f32
  }
  return %r : tensor<?xf32>
}

// Each dimension is checked, though the offset lies inside the array.
// RUN: %on-each-device not sarek-run %s --entry host --input '[[1, 2], [3, 4], [5, 6]]' --input 0 --input 2 2>&1 | FileCheck %s --check-prefix=COLUMN
func.func @host(%m: tensor<?x?xi32>, %i: index, %j: index) -> i32 {
  // COLUMN: indices.mlir:[[@LINE+1]]:8: error: index 2 is out of bounds for size 2{{$}}
  %a = tensor.extract %m[%i, %j] : tensor<?x?xi32>
  return %a : i32
}

// The check stays when the array is never stored. One element among many fails, and the scan that
// waits for it does not hang.
// RUN: %on-each-device not sarek-run %s --entry shifted --input 20000 2>&1 | FileCheck %s --check-prefix=FUSED
func.func @shifted(%n: index) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %numbers = sarek.iota %n : tensor<?xindex>
  %before = sarek.map ins(%numbers : tensor<?xindex>) -> tensor<?xindex> (%i: index) {
    %j = arith.subi %i, %c1 : index
    // FUSED: indices.mlir:[[@LINE+1]]:10: error: index -1 is out of bounds for size 20000{{$}}
    %a = tensor.extract %numbers[%j] : tensor<?xindex>
    sarek.yield %a : index
  }
  %sums = sarek.scan ins(%before : tensor<?xindex>) neutral(%c0 : index) (%l: index, %r: index) {
    %s = arith.addi %l, %r : index
    sarek.yield %s : index
  }
  return %sums : tensor<?xindex>
}

// Nor does it go when the array is a constant.
// RUN: %on-each-device not sarek-run %s --entry splat --input 4 2>&1 | FileCheck %s --check-prefix=SPLAT
func.func @splat(%i: index) -> i32 {
  %sevens = arith.constant dense<7> : tensor<4xi32>
  // SPLAT: indices.mlir:[[@LINE+1]]:8: error: index 4 is out of bounds for size 4{{$}}
  %a = tensor.extract %sevens[%i] : tensor<4xi32>
  return %a : i32
}

// An access that does not run does not fail.
// RUN: %on-each-device sarek-run %s --entry guarded --input '[1, 2]' --input '[1, 5, -1, 0]' --input 0 | FileCheck %s --match-full-lines --check-prefix=GUARDED
// GUARDED: [2, 0, 0, 1]
func.func @guarded(%x: tensor<?xi32>, %indices: tensor<?xindex>, %rounds: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %r = sarek.map ins(%indices : tensor<?xindex>) -> tensor<?xi32> (%i: index) {
    %is_inside = arith.cmpi ult, %i, %n : index
    %found = scf.if %is_inside -> i32 {
      %a = tensor.extract %x[%i] : tensor<?xi32>
      scf.yield %a : i32
    } else {
      scf.yield %zero : i32
    }
    %sum = scf.for %round = %c0 to %rounds step %c1 iter_args(%so_far = %found) -> i32 {
      %beyond = tensor.extract %x[%n] : tensor<?xi32>
      %next = arith.addi %so_far, %beyond : i32
      scf.yield %next : i32
    }
    sarek.yield %sum : i32
  }
  return %r : tensor<?xi32>
}

// RUN: %on-each-device not sarek-run %s --entry dimension --input '[1]' --input 1 2>&1 | FileCheck %s --check-prefix=DIMENSION
func.func @dimension(%x: tensor<?xi32>, %which: index) -> index {
  // DIMENSION: indices.mlir:[[@LINE+1]]:8: error: dimension 1 is out of bounds for rank 1{{$}}
  %n = tensor.dim %x, %which : tensor<?xi32>
  return %n : index
}
