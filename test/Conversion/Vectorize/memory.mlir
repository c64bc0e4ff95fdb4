// RUN: sarek-opt %s --sarek-step=run=vectorize --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @contiguous
// CHECK-SAME: (%[[XS:.*]]: memref<?xf32>, %[[FIRST:.*]]: index)
// CHECK: %[[X:.*]] = vector.load %[[XS]][%[[FIRST]]]
// CHECK: %[[Y:.*]] = math.exp %[[X]] : vector<4xf32>
// CHECK: vector.store %[[Y]], %[[XS]][%[[FIRST]]]
func.func @contiguous(%xs: memref<?xf32>, %first: index) {
  sarek.lanes 4 (%lane: index) {
    %i = arith.addi %first, %lane : index
    %x = memref.load %xs[%i] : memref<?xf32>
    %y = math.exp %x : f32
    memref.store %y, %xs[%i] : memref<?xf32>
    sarek.yield
  }
  return
}

// Nothing runs with no lane active, so the uniform load needs no mask.
// CHECK-LABEL: @tail
// CHECK: %[[ANY:.*]] = arith.cmpi sgt
// CHECK: scf.if %[[ANY]]
// CHECK: %[[MASK:.*]] = arith.cmpi {{.*}} : vector<4xi32>
// CHECK: memref.load
// CHECK: vector.maskedstore %{{.*}}, %[[MASK]]
func.func @tail(%xs: memref<?xf32>, %at: index, %count: index) {
  sarek.lanes 4 active(%count) (%lane: index) {
    %x = memref.load %xs[%at] : memref<?xf32>
    memref.store %x, %xs[%lane] : memref<?xf32>
    sarek.yield
  }
  return
}

// CHECK-LABEL: @reversed
// CHECK: %[[X:.*]] = vector.load
// CHECK: vector.shuffle %[[X]], %{{.*}} [3, 2, 1, 0]
func.func @reversed(%xs: memref<?xf32>, %last: index) -> vector<4xf32> {
  %all = sarek.lanes 4 -> vector<4xf32> (%lane: index) {
    %i = arith.subi %last, %lane : index
    %x = memref.load %xs[%i] : memref<?xf32>
    sarek.yield %x : f32
  }
  return %all : vector<4xf32>
}

// The load reads elements 0 to 5 and 4 to 9. The store leaves the other fields alone.
// CHECK-LABEL: @field
// CHECK: %[[MASK:.*]] = arith.constant dense<[true, false, false, true, false, false, true,
// CHECK-COUNT-2: vector.load {{.*}} vector<6xf32>
// CHECK: vector.shuffle {{.*}} [0, 3, 8, 11]
// CHECK: vector.maskedstore %{{.*}}, %[[MASK]]
func.func @field(%xs: memref<?xf32>, %ys: memref<?xf32>) {
  %c3 = arith.constant 3 : index
  sarek.lanes 4 (%lane: index) {
    %i = arith.muli %lane, %c3 : index
    %x = memref.load %xs[%i] : memref<?xf32>
    memref.store %x, %ys[%i] : memref<?xf32>
    sarek.yield
  }
  return
}

// CHECK-LABEL: @may_wrap
// CHECK-DAG: %[[LIMIT:.*]] = arith.constant 2147483644 : i32
// CHECK: %[[FITS:.*]] = arith.cmpi sle, %{{.*}}, %[[LIMIT]]
// CHECK: scf.if %[[FITS]]
// CHECK-NEXT: vector.load
// CHECK: else
// CHECK: vector.gather
func.func @may_wrap(%xs: memref<?xf32>, %first: i32) -> vector<4xf32> {
  %all = sarek.lanes 4 -> vector<4xf32> (%lane: index) {
    %narrow = arith.index_cast %lane : index to i32
    %sum = arith.addi %first, %narrow : i32
    %i = arith.index_cast %sum : i32 to index
    %x = memref.load %xs[%i] : memref<?xf32>
    sarek.yield %x : f32
  }
  return %all : vector<4xf32>
}

// CHECK-LABEL: @clamped
// CHECK: scf.if
// CHECK-NEXT: vector.load
// CHECK: else
// CHECK: arith.minsi {{.*}} : vector<4xindex>
// CHECK: vector.gather
func.func @clamped(%xs: memref<?xf32>, %first: index, %last: index) -> vector<4xf32> {
  %all = sarek.lanes 4 -> vector<4xf32> (%lane: index) {
    %next = arith.addi %first, %lane : index
    %i = arith.minsi %next, %last : index
    %x = memref.load %xs[%i] : memref<?xf32>
    sarek.yield %x : f32
  }
  return %all : vector<4xf32>
}

// CHECK-LABEL: @indirect
// CHECK-SAME: %[[OFFSET:[a-z0-9]*]]: index, %[[AT:[a-z0-9]*]]: vector<4xi32>
// CHECK: vector.gather %{{.*}}[%[[OFFSET]]] [%[[AT]]]
// CHECK: vector.scatter %{{.*}}[%c0] [%[[AT]]]
func.func @indirect(%xs: memref<?xf32>, %offset: index, %at: vector<4xi32>) {
  sarek.lanes 4 ins(%at : vector<4xi32>) (%lane: index, %narrow: i32) {
    %i = arith.index_cast %narrow : i32 to index
    %j = arith.addi %offset, %i : index
    %x = memref.load %xs[%j] : memref<?xf32>
    memref.store %x, %xs[%i] : memref<?xf32>
    sarek.yield
  }
  return
}

// CHECK-LABEL: @private_array
// CHECK: memref.alloca() {{.*}} : memref<32xf32>
// CHECK: vector.store
// CHECK: vector.load
func.func @private_array(%xs: vector<4xf32>, %i: index, %j: index) -> vector<4xf32> {
  %all = sarek.lanes 4 ins(%xs : vector<4xf32>) -> vector<4xf32> (%lane: index, %x: f32) {
    %mine = memref.alloca() : memref<8xf32>
    memref.store %x, %mine[%i] : memref<8xf32>
    %y = memref.load %mine[%j] : memref<8xf32>
    sarek.yield %y : f32
  }
  return %all : vector<4xf32>
}

// CHECK-LABEL: @chosen_buffer
// CHECK-SAME: (%[[XS:.*]]: memref<?xf32>, %[[YS:.*]]: memref<?xf32>,
// CHECK-DAG: vector.maskedload %[[XS]]
// CHECK-DAG: vector.maskedload %[[YS]]
func.func @chosen_buffer(%xs: memref<?xf32>, %ys: memref<?xf32>, %c: vector<4xi1>) -> vector<4xf32> {
  %all = sarek.lanes 4 ins(%c : vector<4xi1>) -> vector<4xf32> (%lane: index, %first: i1) {
    %buffer = arith.select %first, %xs, %ys : memref<?xf32>
    %x = memref.load %buffer[%lane] : memref<?xf32>
    sarek.yield %x : f32
  }
  return %all : vector<4xf32>
}
