// RUN: sarek-opt %s --sarek-step=run=kernels-to-tasks --canonicalize | FileCheck %s

// Global ids alone need no blocks, even under `grid`. Each shape of launch gets a version.
// CHECK-LABEL: sarek.kernel @number(%{{.*}}: memref<?xindex> {sarek.restrict}, %{{.*}}: index, %{{.*}}: index)
// CHECK-SAME: attributes {sarek.task}
// CHECK: scf.for
// CHECK-NEXT: sarek.lanes {{[0-9]+}} (
// CHECK: sarek.lanes {{[0-9]+}} active(
// CHECK-LABEL: sarek.kernel @number_0(
// CHECK-NOT: sarek.block
sarek.kernel @number(%xs: memref<?xindex> {sarek.restrict}) {
  %i = sarek.global_id x
  memref.store %i, %xs[%i] : memref<?xindex>
  sarek.return
}

// CHECK-LABEL: sarek.kernel @share(
// CHECK: %[[TILE:.*]] = memref.alloca() {{.*}} : memref<8xindex>
// CHECK: scf.for %[[BLOCK:.*]] =
// CHECK: sarek.lanes 32
// CHECK: memref.store %[[BLOCK]], %[[TILE]]
// CHECK: sarek.block = array<i64: 8, 4, 1>
sarek.kernel @share() {
  %tile = sarek.shared : memref<8xindex, #gpu.address_space<workgroup>>
  %thread = sarek.thread_id x
  %block = sarek.block_id x
  memref.store %block, %tile[%thread] : memref<8xindex, #gpu.address_space<workgroup>>
  %back = memref.load %tile[%thread] : memref<8xindex, #gpu.address_space<workgroup>>
  sarek.printf "%d\n", %back : index
  sarek.return
}

// CHECK-LABEL: func.func @main
// CHECK: sarek.launch @number range(
// CHECK: sarek.launch @number_0 range(
// CHECK: sarek.launch @share range(
func.func @main(%xs: memref<?xindex>, %n: index) {
  sarek.launch @number range(%n) args(%xs : memref<?xindex>)
  sarek.launch @number grid(%n) block(64) args(%xs : memref<?xindex>)
  sarek.launch @share grid(%n) block(8, 4)
  return
}
