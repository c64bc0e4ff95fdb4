// RUN: sarek-opt %s --sarek-step=run=vectorize --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @light_branch
// CHECK-NOT: scf.if
// CHECK: arith.select
func.func @light_branch(%xs: vector<4xf32>, %k: f32) -> vector<4xf32> {
  %all = sarek.lanes 4 ins(%xs : vector<4xf32>) -> vector<4xf32> (%lane: index, %x: f32) {
    %small = arith.cmpf olt, %x, %k : f32
    %y = scf.if %small -> f32 {
      %square = arith.mulf %x, %x : f32
      scf.yield %square : f32
    } else {
      scf.yield %k : f32
    }
    sarek.yield %y : f32
  }
  return %all : vector<4xf32>
}

// CHECK-LABEL: @guarded_division
// CHECK: %[[MASK:.*]] = arith.cmpi ne, {{.*}} : vector<4xi32>
// CHECK: scf.if
// CHECK: %[[SAFE:.*]] = arith.select %[[MASK]]
// CHECK: %[[DIVISOR:.*]] = arith.uitofp %[[SAFE]]
// CHECK: arith.divf %{{.*}}, %[[DIVISOR]] : vector<4xf64>
func.func @guarded_division(%xs: vector<4xi32>, %k: i32) -> vector<4xi32> {
  %zero = arith.constant 0 : i32
  %all = sarek.lanes 4 ins(%xs : vector<4xi32>) -> vector<4xi32> (%lane: index, %x: i32) {
    %divides = arith.cmpi ne, %x, %zero : i32
    %y = scf.if %divides -> i32 {
      %quotient = arith.divui %k, %x : i32
      scf.yield %quotient : i32
    } else {
      scf.yield %zero : i32
    }
    sarek.yield %y : i32
  }
  return %all : vector<4xi32>
}

// CHECK-LABEL: @uniform_branch
// CHECK-SAME: %[[C:[a-z0-9]*]]: i1
// CHECK: scf.if %[[C]]
// CHECK-NEXT: vector.store
func.func @uniform_branch(%xs: memref<?xindex>, %c: i1) {
  sarek.lanes 4 (%lane: index) {
    scf.if %c {
      memref.store %lane, %xs[%lane] : memref<?xindex>
    }
    sarek.yield
  }
  return
}

// The counter stays scalar, though lanes leave at different counts.
// CHECK-LABEL: @doublings
// CHECK: scf.while {{.*}} : (vector<4xf32>, i32, {{.*}}, vector<4xi1>)
// CHECK: arith.addi %{{.*}} : i32
func.func @doublings(%xs: vector<4xf32>, %limit: f32) -> vector<4xi32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %all = sarek.lanes 4 ins(%xs : vector<4xf32>) -> vector<4xi32> (%lane: index, %start: f32) {
    %end:2 = scf.while (%x = %start, %count = %zero) : (f32, i32) -> (f32, i32) {
      %small = arith.cmpf olt, %x, %limit : f32
      scf.condition(%small) %x, %count : f32, i32
    } do {
    ^bb0(%x: f32, %count: i32):
      %twice = arith.addf %x, %x : f32
      %next = arith.addi %count, %one : i32
      scf.yield %twice, %next : f32, i32
    }
    sarek.yield %end#1 : i32
  }
  return %all : vector<4xi32>
}

// The lanes share a lower bound, so they read the same element each time round.
// CHECK-LABEL: @triangle
// CHECK: scf.while
// CHECK: memref.load
func.func @triangle(%xs: memref<?xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %all = sarek.lanes 4 -> vector<4xf32> (%lane: index) {
    %sum = scf.for %i = %c0 to %lane step %c1 iter_args(%before = %zero) -> f32 {
      %x = memref.load %xs[%i] : memref<?xf32>
      %after = arith.addf %before, %x : f32
      scf.yield %after : f32
    }
    sarek.yield %sum : f32
  }
  return %all : vector<4xf32>
}

// CHECK-LABEL: @strides_in_step
// CHECK: scf.while
// CHECK-NOT: vector.scatter
// CHECK: vector.maskedstore
func.func @strides_in_step(%xs: memref<?xf32>, %x: f32, %n: index, %step: index) {
  sarek.lanes 4 (%lane: index) {
    %end = scf.while (%i = %lane) : (index) -> index {
      %inside = arith.cmpi slt, %i, %n : index
      scf.condition(%inside) %i : index
    } do {
    ^bb0(%i: index):
      memref.store %x, %xs[%i] : memref<?xf32>
      %next = arith.addi %step, %i : index
      scf.yield %next : index
    }
    sarek.yield
  }
  return
}

// CHECK-LABEL: @switch
// CHECK-COUNT-2: vector.maskedstore
func.func @switch(%xs: memref<?xf32>, %a: f32, %b: f32) {
  sarek.lanes 4 (%lane: index) {
    scf.index_switch %lane
    case 2 {
      memref.store %a, %xs[%lane] : memref<?xf32>
      scf.yield
    }
    default {
      memref.store %b, %xs[%lane] : memref<?xf32>
    }
    sarek.yield
  }
  return
}

// CHECK-LABEL: @one_lane
// CHECK-NOT: vector
// CHECK: memref.store
func.func @one_lane(%xs: memref<?xf32>, %x: f32) {
  sarek.lanes 1 (%lane: index) {
    memref.store %x, %xs[%lane] : memref<?xf32>
    sarek.yield
  }
  return
}
