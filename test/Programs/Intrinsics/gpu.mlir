// RUN: %on-each-device sarek-run %s --entry positions | FileCheck %s --check-prefix=POSITIONS
// The last thread of 2x3x4 blocks of 5x6x7 reports each position along x, y and z.
// POSITIONS: [4, 5, 6, 1, 2, 3, 5, 6, 7, 2, 3, 4, 9, 17, 27, 9]

// RUN: %on-each-device sarek-run %s --entry atomics --input '[0, 99, -99, -1, 0, 0, 0, 5]' \
// RUN:   --input '[[0, 99], [-99, 0]]' | FileCheck %s --check-prefix=ATOMICS
// ATOMICS: [55, 1, 10, 0, 15, 11, 7, 6]
// ATOMICS-NEXT: {{\[}}[55.0, 1.0], [10.0, 0.0]]

// RUN: %on-each-device sarek-run %s --entry subgroups | FileCheck %s --check-prefix=SUBGROUPS
// SUBGROUPS: [20, 0, 0, 30, 7]

// RUN: %on-each-device not sarek-run %s --entry atomics --input '[0, 0]' \
// RUN:   --input '[[0, 0], [0, 0]]' 2>&1 | FileCheck %s --check-prefix=BOUNDS
// BOUNDS: gpu.mlir:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}out of bounds

func.func private @put(%out: memref<?xi32>, %at: index, %x: i32, %y: i32, %z: i32) -> index {
  %c1 = arith.constant 1 : index
  %second = arith.addi %at, %c1 : index
  %third = arith.addi %second, %c1 : index
  %next = arith.addi %third, %c1 : index
  memref.store %x, %out[%at] : memref<?xi32>
  memref.store %y, %out[%second] : memref<?xi32>
  memref.store %z, %out[%third] : memref<?xi32>
  return %next : index
}

sarek.kernel @report(%out: memref<?xi32>) {
  %tx = sarek.intrinsic "Gpu.thread_idx_x"() : () -> i32
  %ty = sarek.intrinsic "Std.thread_idx_y"() : () -> i32
  %tz = sarek.intrinsic "Sarek_stdlib.Std.thread_idx_z"() : () -> i32
  %bx = sarek.intrinsic "block_idx_x"() : () -> i32
  %by = sarek.intrinsic "block_idx_y"() : () -> i32
  %bz = sarek.intrinsic "block_idx_z"() : () -> i32
  %dx = sarek.intrinsic "block_dim_x"() : () -> i32
  %dy = sarek.intrinsic "block_dim_y"() : () -> i32
  %dz = sarek.intrinsic "block_dim_z"() : () -> i32
  %nx = sarek.intrinsic "grid_dim_x"() : () -> i32
  %ny = sarek.intrinsic "grid_dim_y"() : () -> i32
  %nz = sarek.intrinsic "grid_dim_z"() : () -> i32
  %gx = sarek.intrinsic "global_idx_x"() : () -> i32
  %gy = sarek.intrinsic "global_idx_y"() : () -> i32
  %gz = sarek.intrinsic "global_idx_z"() : () -> i32
  %id = sarek.intrinsic "global_thread_id"() : () -> i32
  %xy = arith.addi %gx, %gy : i32
  %xyz = arith.addi %xy, %gz : i32
  %most = arith.constant 53 : i32
  %last = arith.cmpi eq, %xyz, %most : i32
  scf.if %last {
    %0 = arith.constant 0 : index
    %3 = func.call @put(%out, %0, %tx, %ty, %tz) : (memref<?xi32>, index, i32, i32, i32) -> index
    %6 = func.call @put(%out, %3, %bx, %by, %bz) : (memref<?xi32>, index, i32, i32, i32) -> index
    %9 = func.call @put(%out, %6, %dx, %dy, %dz) : (memref<?xi32>, index, i32, i32, i32) -> index
    %12 = func.call @put(%out, %9, %nx, %ny, %nz) : (memref<?xi32>, index, i32, i32, i32) -> index
    %15 = func.call @put(%out, %12, %gx, %gy, %gz) : (memref<?xi32>, index, i32, i32, i32) -> index
    memref.store %id, %out[%15] : memref<?xi32>
  }
  sarek.return
}

func.func @positions() -> memref<?xi32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %out = memref.alloc(%c16) : memref<?xi32>
  sarek.launch @report grid(%c2, %c3, %c4) block(5, 6, 7) args(%out : memref<?xi32>)
  return %out : memref<?xi32>
}

// Ten threads offer the numbers from 1 to 10.
sarek.kernel @offer(%ints: memref<?xi32>, %floats: memref<?x?xf64>) {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %2 = arith.constant 2 : index
  %3 = arith.constant 3 : i64
  %4 = arith.constant 4 : i32
  %5 = arith.constant 5 : i32
  %6 = arith.constant 6 : i32
  %7 = arith.constant 7 : i32
  %id = sarek.intrinsic "global_thread_id"() : () -> i32
  %n = arith.addi %id, %1 : i32
  %add = sarek.intrinsic "atomic_add"(%ints, %0, %n) : (memref<?xi32>, i32, i32) -> i32
  %min = sarek.intrinsic "atomic_min"(%ints, %1, %n) : (memref<?xi32>, i32, i32) -> i32
  %max = sarek.intrinsic "atomic_max"(%ints, %2, %n) : (memref<?xi32>, index, i32) -> i32
  %and = sarek.intrinsic "atomic_and"(%ints, %3, %n) : (memref<?xi32>, i64, i32) -> i32
  %or = sarek.intrinsic "atomic_or"(%ints, %4, %n) : (memref<?xi32>, i32, i32) -> i32
  %xor = sarek.intrinsic "atomic_xor"(%ints, %5, %n) : (memref<?xi32>, i32, i32) -> i32
  sarek.intrinsic "device_fence"() : () -> ()
  %old = sarek.intrinsic "atomic_exchange"(%ints, %6, %7) : (memref<?xi32>, i32, i32) -> i32
  %cas = sarek.intrinsic "atomic_cas"(%ints, %7, %5, %6) : (memref<?xi32>, i32, i32, i32) -> i32
  %x = sarek.intrinsic "of_int32"(%n) : (i32) -> f64
  %sum = sarek.intrinsic "atomic_add"(%floats, %0, %0, %x) : (memref<?x?xf64>, i32, i32, f64) -> f64
  %low = sarek.intrinsic "atomic_min"(%floats, %0, %1, %x) : (memref<?x?xf64>, i32, i32, f64) -> f64
  %top = sarek.intrinsic "atomic_max"(%floats, %1, %0, %x) : (memref<?x?xf64>, i32, i32, f64) -> f64
  sarek.return
}

func.func @atomics(%ints: memref<?xi32>, %floats: memref<?x?xf64>)
    -> (memref<?xi32>, memref<?x?xf64>) {
  %c10 = arith.constant 10 : index
  sarek.launch @offer range(%c10) args(%ints, %floats : memref<?xi32>, memref<?x?xf64>)
  return %ints, %floats : memref<?xi32>, memref<?x?xf64>
}

// Each lane holds ten times its number, and thread 1 reports what it gets.
sarek.kernel @exchange(%out: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %1 = arith.constant 1 : i32
  %2 = arith.constant 2 : i32
  %10 = arith.constant 10 : i32
  %lane = sarek.intrinsic "lane_id"() : () -> i32
  %mine = arith.muli %lane, %10 : i32
  %index = sarek.intrinsic "shuffle"(%mine, %2) : (i32, i32) -> i32
  %xor = sarek.intrinsic "shuffle_xor"(%mine, %1) : (i32, i32) -> i32
  %up = sarek.intrinsic "shuffle_up"(%mine, %1) : (i32, i32) -> i32
  %down = sarek.intrinsic "shuffle_down"(%mine, %2) : (i32, i32) -> i32
  %early = arith.cmpi sle, %lane, %2 : i32
  %votes = sarek.intrinsic "ballot"(%early) : (i1) -> i64
  sarek.intrinsic "block_fence"() : () -> ()
  sarek.intrinsic "block_barrier"() : () -> ()
  %thread = sarek.intrinsic "thread_idx_x"() : () -> i32
  %reports = arith.cmpi eq, %thread, %1 : i32
  scf.if %reports {
    %c3 = func.call @put(%out, %c0, %index, %xor, %up) : (memref<?xi32>, index, i32, i32, i32) -> index
    memref.store %down, %out[%c3] : memref<?xi32>
    %low = arith.trunci %votes : i64 to i32
    memref.store %low, %out[%c4] : memref<?xi32>
  }
  sarek.return
}

func.func @subgroups() -> memref<?xi32> {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %out = memref.alloc(%c5) : memref<?xi32>
  sarek.launch @exchange grid(%c1) block(64) args(%out : memref<?xi32>)
  return %out : memref<?xi32>
}
