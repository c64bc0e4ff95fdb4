// RUN: sarek-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @repeated_input
// CHECK: sarek.map ins(%arg0 : tensor<?xf32>) -> tensor<?xf32> (%[[A:.*]]: f32)
// CHECK-NEXT: arith.mulf %[[A]], %[[A]]
func.func @repeated_input(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = sarek.map ins(%x, %x : tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> (%a: f32, %b: f32) {
    %m = arith.mulf %a, %b : f32
    sarek.yield %m : f32
  }
  return %r : tensor<?xf32>
}

// Once the unused result is gone, the map is the identity.
// CHECK-LABEL: @unused_result
// CHECK-NEXT: return %arg0
func.func @unused_result(%x: tensor<?xf32>) -> tensor<?xf32> {
  %roots, %same = sarek.map ins(%x : tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) (%a: f32) {
    %root = math.sqrt %a : f32
    sarek.yield %root, %a : f32, f32
  }
  return %same : tensor<?xf32>
}

// The length of an unused input is still checked.
// CHECK-LABEL: @unused_input
// CHECK-NEXT: sarek.map ins(%arg0, %arg1 :
func.func @unused_input(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %r = sarek.map ins(%x, %y : tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> (%a: f32, %b: f32) {
    sarek.yield %a : f32
  }
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @commutes
// CHECK: sarek.reduce commutative ins(
// CHECK: sarek.reduce ins(
func.func @commutes(%x: tensor<?xi32>, %zero: i32) -> (i32, i32) {
  %sum = sarek.reduce ins(%x : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  %first = sarek.reduce ins(%x : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %is_missing = arith.cmpi eq, %l, %zero : i32
    %s = arith.select %is_missing, %r, %l : i32
    sarek.yield %s : i32
  }
  return %sum, %first : i32, i32
}

// CHECK-LABEL: @proven_checks
// CHECK-NEXT: return %arg0
func.func @proven_checks(%i: index, %holds: i1) -> index {
  %true = arith.constant true
  sarek.assert %true, "proven"
  %unused = sarek.check %i : index if %holds, "unused"
  %j = sarek.check %i : index if %true, "proven"
  return %j : index
}

// CHECK-LABEL: @unused_component
// CHECK: %[[SUM:.*]] = sarek.fused [%arg0] -> index
// CHECK-NEXT: sarek.total commutative [%[[I:.*]]] ins(%[[I]] : index) neutral(%arg1)
// CHECK-NOT: arith.muli
// CHECK: return %[[SUM]], %arg0
func.func @unused_component(%n: index, %zero: index, %one: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %numbers, %sum, %product = sarek.fused [%n] -> (tensor<?xindex>, index, index) (%i: index) {
    %totals:2 = sarek.total [%i] ins(%i, %i : index, index) neutral(%zero, %one) (%ls: index, %lp: index, %rs: index, %rp: index) {
      %s = arith.addi %ls, %rs : index
      %p = arith.muli %lp, %rp : index
      sarek.yield %s, %p : index, index
    }
    sarek.yield %i, %totals#0, %totals#1 : index, index, index
  }
  %length = tensor.dim %numbers, %c0 : tensor<?xindex>
  return %sum, %length : index, index
}
