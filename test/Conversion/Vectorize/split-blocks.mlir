// RUN: sarek-opt %s --sarek-step=run=split-blocks --canonicalize --split-input-file --verify-diagnostics | FileCheck %s

// Only %x gets an array: %k is uniform, and %mirror follows from the thread id.
// CHECK-LABEL: @across_barrier
// CHECK-NOT: memref<64xi
// CHECK: %[[HOME:.*]] = memref.alloca() {{.*}} : memref<64xf32>
// CHECK-NOT: memref<64xi
// CHECK: sarek.lanes
// CHECK: memref.store %{{.*}}, %[[HOME]]
// CHECK: %[[K:.*]] = memref.load %{{.*}} : memref<1xf32>
// CHECK: sarek.lanes
// CHECK: %[[X:.*]] = memref.load %[[HOME]]
// CHECK: arith.mulf %[[X]], %[[K]]
// CHECK: arith.subi
sarek.kernel @across_barrier(%xs: memref<?xf32>, %last: index) attributes {sarek.task} {
  sarek.lanes 64 (%number: index) {
    %thread = sarek.thread_id x
    %mirror = arith.subi %last, %thread : index
    %x = memref.load %xs[%thread] : memref<?xf32>
    %k = memref.load %xs[%last] : memref<?xf32>
    sarek.barrier
    %y = arith.mulf %x, %k : f32
    memref.store %y, %xs[%mirror] : memref<?xf32>
    sarek.yield
  } {sarek.block = array<i64: 64, 1, 1>}
  sarek.return
}

// The loop runs once for the block, and only the phase that shuffles needs 32 lanes.
// CHECK-LABEL: @in_loop
// CHECK: scf.for %[[ROUND:.*]] =
// CHECK: sarek.lanes 32 active(
// CHECK: sarek.shuffle xor %{{.*}}, %[[ROUND]]
// CHECK-NOT: sarek.barrier
sarek.kernel @in_loop(%xs: memref<?xindex>, %from: index, %to: index) attributes {sarek.task} {
  sarek.lanes 48 (%number: index) {
    scf.for %round = %from to %to step %from {
      %thread = sarek.thread_id x
      %other = sarek.shuffle xor %thread, %round : index
      sarek.barrier
      memref.store %other, %xs[%thread] : memref<?xindex>
    }
    sarek.yield
  } {sarek.block = array<i64: 48, 1, 1>}
  sarek.return
}

// -----

// expected-error @+1 {{over the CPU's limit of 3145728 bytes}}
sarek.kernel @too_much_state(%i: index) attributes {sarek.task} {
  sarek.lanes 1024 (%number: index) {
    %mine = memref.alloca() : memref<1024xindex>
    memref.store %i, %mine[%i] : memref<1024xindex>
    sarek.barrier
    sarek.yield
  } {sarek.block = array<i64: 1024, 1, 1>}
  sarek.return
}
