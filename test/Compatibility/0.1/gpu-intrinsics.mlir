// RUN: sarek-run %s --device interp --input '[40]' | FileCheck %s --match-full-lines
// RUN: sarek-run %S/Inputs/gpu-intrinsics.mlirbc --device cpu --input '[40]' | FileCheck %s --match-full-lines

sarek.kernel @ask(%cell: memref<1xi32>) {
  %thread_idx_x = sarek.intrinsic "Gpu.thread_idx_x"() : () -> i32
  %thread_idx_y = sarek.intrinsic "Gpu.thread_idx_y"() : () -> i32
  %thread_idx_z = sarek.intrinsic "Gpu.thread_idx_z"() : () -> i32
  %block_idx_x = sarek.intrinsic "Gpu.block_idx_x"() : () -> i32
  %block_idx_y = sarek.intrinsic "Gpu.block_idx_y"() : () -> i32
  %block_idx_z = sarek.intrinsic "Gpu.block_idx_z"() : () -> i32
  %block_dim_x = sarek.intrinsic "Gpu.block_dim_x"() : () -> i32
  %block_dim_y = sarek.intrinsic "Gpu.block_dim_y"() : () -> i32
  %block_dim_z = sarek.intrinsic "Gpu.block_dim_z"() : () -> i32
  %grid_dim_x = sarek.intrinsic "Gpu.grid_dim_x"() : () -> i32
  %grid_dim_y = sarek.intrinsic "Gpu.grid_dim_y"() : () -> i32
  %grid_dim_z = sarek.intrinsic "Gpu.grid_dim_z"() : () -> i32
  %global_idx_x = sarek.intrinsic "Gpu.global_idx_x"() : () -> i32
  %global_idx_y = sarek.intrinsic "Gpu.global_idx_y"() : () -> i32
  %global_idx_z = sarek.intrinsic "Gpu.global_idx_z"() : () -> i32
  %global_thread_id = sarek.intrinsic "Gpu.global_thread_id"() : () -> i32
  %lane_id = sarek.intrinsic "Gpu.lane_id"() : () -> i32
  %subgroup_size = sarek.intrinsic "Gpu.subgroup_size"() : () -> i32
  sarek.intrinsic "Gpu.block_barrier"() : () -> ()
  sarek.intrinsic "Gpu.block_fence"() : () -> ()
  sarek.intrinsic "Gpu.device_fence"() : () -> ()
  %two = arith.constant 2 : i32
  %early = arith.cmpi ult, %lane_id, %two : i32
  %ballot = sarek.intrinsic "Gpu.ballot"(%early) : (i1) -> i64
  %shuffle = sarek.intrinsic "Gpu.shuffle"(%lane_id, %two) : (i32, i32) -> i32
  %shuffle_xor = sarek.intrinsic "Gpu.shuffle_xor"(%lane_id, %two) : (i32, i32) -> i32
  %shuffle_up = sarek.intrinsic "Gpu.shuffle_up"(%lane_id, %two) : (i32, i32) -> i32
  %shuffle_down = sarek.intrinsic "Gpu.shuffle_down"(%lane_id, %two) : (i32, i32) -> i32

  // Only the thread at (21, 5, 3) speaks.
  %x = sarek.intrinsic "Std.global_idx_x"() : () -> i32
  %xy = arith.muli %x, %global_idx_y : i32
  %xyz = arith.muli %xy, %global_idx_z : i32
  %product = arith.constant 315 : i32
  %speaks = arith.cmpi eq, %xyz, %product : i32
  scf.if %speaks {
    // CHECK: thread_idx 5 1 0
    sarek.printf "thread_idx %d %d %d\n", %thread_idx_x, %thread_idx_y, %thread_idx_z : i32, i32, i32
    // CHECK-NEXT: block_idx 1 2 3
    sarek.printf "block_idx %d %d %d\n", %block_idx_x, %block_idx_y, %block_idx_z : i32, i32, i32
    // CHECK-NEXT: block_dim 16 2 1
    sarek.printf "block_dim %d %d %d\n", %block_dim_x, %block_dim_y, %block_dim_z : i32, i32, i32
    // CHECK-NEXT: grid_dim 2 3 4
    sarek.printf "grid_dim %d %d %d\n", %grid_dim_x, %grid_dim_y, %grid_dim_z : i32, i32, i32
    // CHECK-NEXT: global_idx 21 5 3
    sarek.printf "global_idx %d %d %d\n", %global_idx_x, %global_idx_y, %global_idx_z : i32, i32, i32
    // CHECK-NEXT: lane 21 21 32
    sarek.printf "lane %d %d %d\n", %global_thread_id, %lane_id, %subgroup_size : i32, i32, i32
    // CHECK-NEXT: shuffles 2 23 19 23
    sarek.printf "shuffles %d %d %d %d\n", %shuffle, %shuffle_xor, %shuffle_up, %shuffle_down : i32, i32, i32, i32
    %at = arith.constant 0 : index
    %atomic_add = sarek.intrinsic "Gpu.atomic_add"(%cell, %at, %two) : (memref<1xi32>, index, i32) -> i32
    %atomic_min = sarek.intrinsic "Gpu.atomic_min"(%cell, %at, %lane_id) : (memref<1xi32>, index, i32) -> i32
    %atomic_max = sarek.intrinsic "Gpu.atomic_max"(%cell, %at, %subgroup_size) : (memref<1xi32>, index, i32) -> i32
    %atomic_or = sarek.intrinsic "Gpu.atomic_or"(%cell, %at, %two) : (memref<1xi32>, index, i32) -> i32
    %atomic_xor = sarek.intrinsic "Gpu.atomic_xor"(%cell, %at, %lane_id) : (memref<1xi32>, index, i32) -> i32
    %atomic_and = sarek.intrinsic "Gpu.atomic_and"(%cell, %at, %shuffle_up) : (memref<1xi32>, index, i32) -> i32
    %atomic_cas = sarek.intrinsic "Gpu.atomic_cas"(%cell, %at, %shuffle_up, %two) : (memref<1xi32>, index, i32, i32) -> i32
    %atomic_exchange = sarek.intrinsic "Gpu.atomic_exchange"(%cell, %at, %lane_id) : (memref<1xi32>, index, i32) -> i32
    // CHECK-NEXT: atomics 40 42 21 32
    sarek.printf "atomics %d %d %d %d\n", %atomic_add, %atomic_min, %atomic_max, %atomic_or : i32, i32, i32, i32
    // CHECK-NEXT: atomics 34 55 19 2
    sarek.printf "atomics %d %d %d %d\n", %atomic_xor, %atomic_and, %atomic_cas, %atomic_exchange : i32, i32, i32, i32
    // CHECK-NEXT: ballot 3
    sarek.printf "ballot %d\n", %ballot : i64
  }
  sarek.return
}

func.func @main(%cell: memref<1xi32>) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  sarek.launch @ask grid(%c2, %c3, %c4) block(16, 2) args(%cell : memref<1xi32>)
  return
}
