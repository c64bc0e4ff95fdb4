// RUN: sarek-opt %s --sarek-step=run=vectorize --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @bounds
// CHECK-NOT: arith.cmpi {{.*}} vector
// CHECK: %[[SUSPECT:.*]] = arith.cmpi uge, {{.*}} : index
// CHECK-NEXT: scf.if %[[SUSPECT]]
// CHECK: math.cttz
// CHECK: sarek.assert %false, "index {} of {}"(%{{.*}} : index, index)
func.func @bounds(%first: index, %n: index) {
  sarek.lanes 4 (%lane: index) {
    %i = arith.addi %first, %lane : index
    %inside = arith.cmpi ult, %i, %n : index
    sarek.assert %inside, "index {} of {}"(%i, %n : index, index)
    sarek.yield
  }
  return
}

// CHECK-LABEL: @narrow_bounds
// CHECK: arith.cmpi {{.*}} : vector<4xi32>
// CHECK: scf.if
// CHECK: arith.cmpi {{.*}} : vector<4xindex>
func.func @narrow_bounds(%at: vector<4xi32>, %n: index) {
  sarek.lanes 4 ins(%at : vector<4xi32>) (%lane: index, %narrow: i32) {
    %i = arith.index_cast %narrow : i32 to index
    %inside = arith.cmpi ult, %i, %n : index
    sarek.assert %inside, "out of bounds"
    sarek.yield
  }
  return
}

// Each lane adds, though all add the same number in the same place.
// CHECK-LABEL: @atomic
// CHECK: scf.while
// CHECK: %[[OLD:.*]] = memref.atomic_rmw addi
// CHECK: vector.insert %[[OLD]]
func.func @atomic(%counts: memref<?xi32>, %i: index, %x: i32) -> vector<4xi32> {
  %all = sarek.lanes 4 -> vector<4xi32> (%lane: index) {
    %old = memref.atomic_rmw addi %x, %counts[%i] : (i32, memref<?xi32>) -> i32
    sarek.yield %old : i32
  }
  return %all : vector<4xi32>
}

// CHECK-LABEL: @combined_atomic
// CHECK: %[[MOST:.*]] = vector.reduction <maxsi>
// CHECK-NEXT: memref.atomic_rmw maxs %[[MOST]]
func.func @combined_atomic(%most: memref<?xi32>, %i: index, %xs: vector<4xi32>) {
  sarek.lanes 4 ins(%xs : vector<4xi32>) (%lane: index, %x: i32) {
    %old = memref.atomic_rmw maxs %x, %most[%i] : (i32, memref<?xi32>) -> i32
    sarek.yield
  }
  return
}

// CHECK-LABEL: @shuffle
// CHECK: %[[HAS_NEXT:.*]] = arith.constant dense<[true, true, true, false]>
// CHECK: %[[NEXT:.*]] = vector.shuffle {{.*}} [1, 2, 3, 0]
// CHECK: arith.select %[[HAS_NEXT]], %[[NEXT]]
func.func @shuffle(%xs: vector<4xf32>) -> vector<4xf32> {
  %c1 = arith.constant 1 : index
  %all = sarek.lanes 4 ins(%xs : vector<4xf32>) -> vector<4xf32> (%lane: index, %x: f32) {
    %next = sarek.shuffle down %x, %c1 : f32
    sarek.yield %next : f32
  }
  return %all : vector<4xf32>
}
