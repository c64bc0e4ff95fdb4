// Ops print as they are written, and what is printed, in either form, parses again.
// RUN: sarek-opt %s | sarek-opt | FileCheck %s
// RUN: sarek-opt %s --mlir-print-op-generic | sarek-opt | FileCheck %s

// CHECK-LABEL: @arrays
func.func @arrays(%x: tensor<?xf32>, %m: tensor<?x3xi8>, %zero: f32, %n: index) {
  // CHECK: sarek.map ins(%arg0, %arg1 : tensor<?xf32>, tensor<?x3xi8>) -> (tensor<?x3xi8>, tensor<?xf32>) (%[[A:.*]]: f32, %[[ROW:.*]]: tensor<3xi8>) {
  // CHECK-NEXT: sarek.yield %[[ROW]], %[[A]] : tensor<3xi8>, f32
  %mapped:2 = sarek.map ins(%x, %m : tensor<?xf32>, tensor<?x3xi8>) -> (tensor<?x3xi8>, tensor<?xf32>) (%a: f32, %row: tensor<3xi8>) {
    sarek.yield %row, %a : tensor<3xi8>, f32
  }
  // CHECK: sarek.reduce ins(%arg0 : tensor<?xf32>) neutral(%arg2 : f32) (%{{.*}}: f32, %{{.*}}: f32) {
  %first = sarek.reduce ins(%x : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    sarek.yield %l : f32
  }
  // CHECK: sarek.reduce commutative ins(%arg0 : tensor<?xf32>)
  %any = sarek.reduce commutative ins(%x : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    sarek.yield %l : f32
  }
  // CHECK: sarek.scan exclusive ins(%arg0 : tensor<?xf32>) neutral(%arg2 : f32) (%{{.*}}: f32, %{{.*}}: f32) {
  %before = sarek.scan exclusive ins(%x : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    sarek.yield %r : f32
  }
  // CHECK: sarek.iota %arg3 : tensor<?xi16>
  %numbers = sarek.iota %n : tensor<?xi16>
  // CHECK: %[[ROWS:.*]] = sarek.replicate %arg3, %arg0 : tensor<?xf32>
  // CHECK: tensor.cast %[[ROWS]] : tensor<?x?xf32>
  %rows = sarek.replicate %n, %x : tensor<?xf32>
  %square = tensor.cast %rows : tensor<?x?xf32> to tensor<2x2xf32>
  return
}

// CHECK-LABEL: @nests
func.func @nests(%n: index, %zero: index, %holds: i1) {
  // CHECK: sarek.fused [%arg0] -> (tensor<?xindex>, index) (%[[I:.*]]: index) {
  %results:2 = sarek.fused [%n] -> (tensor<?xindex>, index) (%i: index) {
    // CHECK: sarek.check %[[I]] : index if %arg2, "{} is wrong"(%[[I]] : index)
    %j = sarek.check %i : index if %holds, "{} is wrong"(%i : index)
    // CHECK: sarek.prefix exclusive [%[[I]]] ins(%{{.*}} : index) neutral(%arg1) (
    %prefix = sarek.prefix exclusive [%i] ins(%j : index) neutral(%zero) (%l: index, %r: index) {
      sarek.yield %r : index
    }
    // CHECK: sarek.total commutative [%[[I]]] ins(%{{.*}} : index) neutral(%arg1) (
    %total = sarek.total commutative [%i] ins(%j : index) neutral(%zero) (%l: index, %r: index) {
      sarek.yield %r : index
    }
    sarek.yield %prefix, %total : index, index
  }
  // CHECK: sarek.assert %arg2, "no details"{{$}}
  sarek.assert %holds, "no details"
  return
}

// CHECK-LABEL: sarek.kernel @threads(%arg0: memref<?xi32> {sarek.restrict}, %arg1: i32) {
sarek.kernel @threads(%x: memref<?xi32> {sarek.restrict}, %k: i32) {
  // CHECK-NEXT: %[[I:.*]] = sarek.global_id x
  // CHECK-NEXT: sarek.thread_id y
  // CHECK-NEXT: sarek.block_id z
  // CHECK-NEXT: sarek.block_dim x
  // CHECK-NEXT: sarek.grid_dim y
  // CHECK-NEXT: sarek.lane_id
  // CHECK-NEXT: sarek.subgroup_size
  %i = sarek.global_id x
  %thread = sarek.thread_id y
  %block = sarek.block_id z
  %threads = sarek.block_dim x
  %blocks = sarek.grid_dim y
  %lane = sarek.lane_id
  %lanes = sarek.subgroup_size
  // CHECK-NEXT: sarek.shared : memref<4xi32, #gpu.address_space<workgroup>>
  // CHECK-NEXT: sarek.barrier
  // CHECK-NEXT: sarek.fence device
  // CHECK-NEXT: sarek.poll
  %tile = sarek.shared : memref<4xi32, #gpu.address_space<workgroup>>
  sarek.barrier
  sarek.fence device
  sarek.poll
  // CHECK-NEXT: %[[SEEN:.*]] = sarek.atomic_load %arg0[%[[I]]] : memref<?xi32>
  // CHECK-NEXT: sarek.atomic_cas %[[SEEN]], %arg1, %arg0[%[[I]]] : memref<?xi32>
  // CHECK-NEXT: sarek.atomic_store %arg1, %arg0[%[[I]]] : memref<?xi32>
  %seen = sarek.atomic_load %x[%i] : memref<?xi32>
  %old = sarek.atomic_cas %seen, %k, %x[%i] : memref<?xi32>
  sarek.atomic_store %k, %x[%i] : memref<?xi32>
  // CHECK-NEXT: sarek.shuffle xor %arg1, %[[I]] : i32
  // CHECK-NEXT: %[[ODD:.*]] = arith.trunci
  // CHECK-NEXT: sarek.ballot %[[ODD]]
  // CHECK-NEXT: sarek.printf "%d\0A", %arg1 : i32
  %theirs = sarek.shuffle xor %k, %i : i32
  %odd = arith.trunci %k : i32 to i1
  %votes = sarek.ballot %odd
  sarek.printf "%d\n", %k : i32
  sarek.return
}

// CHECK-LABEL: @host
func.func @host(%n: index, %k: i32) {
  // CHECK-NEXT: %[[X:.*]] = sarek.alloc zeroed{{ ?}}(%arg0) : memref<?xi32>
  // CHECK-NEXT: sarek.launch @threads range(%arg0, %arg0) args(%[[X]], %arg1 : memref<?xi32>, i32)
  // CHECK-NEXT: sarek.launch @threads grid(%arg0) block(256) args(
  // CHECK-NEXT: sarek.launch @threads grid(%arg0, %arg0) block(16, 8) args(
  // CHECK-NEXT: sarek.reinterpret %[[X]] : memref<?xi32> to memref<?xi8>
  // CHECK-NEXT: sarek.retain %[[X]] : memref<?xi32>
  // CHECK-NEXT: sarek.release %[[X]] : memref<?xi32>
  %x = sarek.alloc zeroed (%n) : memref<?xi32>
  sarek.launch @threads range(%n, %n) args(%x, %k : memref<?xi32>, i32)
  sarek.launch @threads grid(%n) args(%x, %k : memref<?xi32>, i32)
  sarek.launch @threads grid(%n, %n) block(16, 8) args(%x, %k : memref<?xi32>, i32)
  %bytes = sarek.reinterpret %x : memref<?xi32> to memref<?xi8>
  sarek.retain %x : memref<?xi32>
  sarek.release %x : memref<?xi32>
  return
}
