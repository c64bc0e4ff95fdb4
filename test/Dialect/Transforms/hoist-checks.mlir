// Checks that depend only on sizes are tested once, on the host.
// RUN: sarek-opt %s --split-input-file --sarek-optimize | FileCheck %s

// CHECK-LABEL: sarek.kernel @clear_proven
// CHECK-NOT: sarek.check
// CHECK-LABEL: sarek.kernel @clear(
// CHECK: sarek.check
// CHECK-LABEL: func.func @main
// CHECK: scf.if
// CHECK-NEXT: sarek.launch @clear_proven
// CHECK-NEXT: else
// CHECK-NEXT: sarek.launch @clear range
sarek.kernel @clear(%x: memref<?xf32>) {
  %i = sarek.global_id x
  %zero = arith.constant 0.0 : f32
  memref.store %zero, %x[%i] : memref<?xf32>
  sarek.return
}
func.func @main(%x: memref<?xf32>, %n: index) {
  sarek.launch @clear range(%n) args(%x : memref<?xf32>)
  return
}

// -----
// A matrix in one dimension, addressed in 32 bits, a tile at a time.
// CHECK-LABEL: sarek.kernel @rows_proven
// CHECK-NOT: sarek.check
// CHECK-LABEL: sarek.kernel @rows(
sarek.kernel @rows(%a: memref<?xf32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c16 = arith.constant 16 : i32
  %zero = arith.constant 0.0 : f32
  %row = sarek.intrinsic "Gpu.global_idx_y"() : () -> i32
  %tx = sarek.intrinsic "Gpu.thread_idx_x"() : () -> i32
  %inside = arith.cmpi slt, %row, %n : i32
  scf.if %inside {
    scf.for %k = %c0 to %n step %c16 : i32 {
      %start = arith.muli %row, %n : i32
      %column = arith.addi %k, %tx : i32
      %at = arith.addi %start, %column : i32
      %i = arith.index_cast %at : i32 to index
      memref.store %zero, %a[%i] : memref<?xf32>
    }
  }
  sarek.return
}
func.func @main(%a: memref<?xf32>, %n: i32, %blocks: index) {
  %c1 = arith.constant 1 : index
  sarek.launch @rows grid(%c1, %blocks) block(16, 16) args(%a, %n : memref<?xf32>, i32)
  return
}

// -----
// An i32 counter may wrap, so the read at it needs the test. The read at an index from memory is
// checked in both loops.
// CHECK-LABEL: @gather
// CHECK: scf.if
// CHECK: sarek.fused
// CHECK-COUNT-1: sarek.check
// CHECK-NOT: sarek.check
// CHECK: else
// CHECK-COUNT-2: sarek.check
func.func @gather(%at: tensor<?xi32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %at, %c0 : tensor<?xi32>
  %is = sarek.iota %n : tensor<?xi32>
  %r = sarek.map ins(%is : tensor<?xi32>) -> tensor<?xf32> (%i: i32) {
    %wide = arith.index_cast %i : i32 to index
    %j = tensor.extract %at[%wide] : tensor<?xi32>
    %far = arith.index_cast %j : i32 to index
    %v = tensor.extract %x[%far] : tensor<?xf32>
    sarek.yield %v : f32
  }
  return %r : tensor<?xf32>
}

// -----
// The last point is always out of bounds, so there is nothing to test for.
// CHECK-LABEL: @past_the_end
// CHECK-NOT: scf.if
// CHECK: sarek.check
func.func @past_the_end(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %is = sarek.iota %n : tensor<?xindex>
  %r = sarek.map ins(%is : tensor<?xindex>) -> tensor<?xf32> (%i: index) {
    %next = arith.addi %i, %c1 : index
    %v = tensor.extract %x[%next] : tensor<?xf32>
    sarek.yield %v : f32
  }
  return %r : tensor<?xf32>
}

// -----
// An operator may run when the array is empty, so it cannot count on there being a first element.
// CHECK-LABEL: @in_an_operator
// CHECK: sarek.check
func.func @in_an_operator(%x: tensor<?xf32>, %zero: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %r = sarek.reduce ins(%x : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    %first = tensor.extract %x[%c0] : tensor<?xf32>
    %most = arith.maximumf %l, %r : f32
    %capped = arith.minimumf %most, %first : f32
    sarek.yield %capped : f32
  }
  return %r : f32
}
