// Every point of a launch runs once. The results are the number of points that were visited once,
// by a range and by a grid of 16×4×2 blocks.
// RUN: %on-each-device sarek-run %s --input 385 --input 1 --input 1 | FileCheck %s -DN=385
// RUN: %on-each-device sarek-run %s --input 1 --input 1 --input 1 | FileCheck %s -DN=1
// RUN: %on-each-device sarek-run %s --input 33 --input 31 --input 3 | FileCheck %s -DN=3069
// RUN: %on-each-device sarek-run %s --input 0 --input 5 --input 5 | FileCheck %s -DN=0
// RUN: %on-each-device sarek-run %s --input 5 --input 5 --input 0 | FileCheck %s -DN=0
// RUN: %on-each-compiled-device sarek-run %s --input 65537 --input 3 --input 1 | FileCheck %s -DN=196611

// More blocks along y and z than CUDA launches at once.
// RUN: %on-each-compiled-device sarek-run %s --input 1 --input 300001 --input 1 | FileCheck %s -DN=300001
// RUN: %on-each-compiled-device sarek-run %s --input 1 --input 1 --input 140001 | FileCheck %s -DN=140001
// CHECK-COUNT-2: {{^}}[[N]]{{$}}
!Counts = memref<?x?x?xi32>

func.func private @visit(%counts: !Counts, %x: index, %y: index, %z: index) {
  %one = arith.constant 1 : i32
  %old = memref.atomic_rmw addi %one, %counts[%z, %y, %x] : (i32, !Counts) -> i32
  return
}

sarek.kernel @by_range(%counts: !Counts) {
  %x = sarek.global_id x
  %y = sarek.global_id y
  %z = sarek.global_id z
  func.call @visit(%counts, %x, %y, %z) : (!Counts, index, index, index) -> ()
  sarek.return
}

// Walks the grid backwards, so that its sizes matter too.
func.func private @place(%blocks: index, %block: index, %threads: index, %thread: index) -> index {
  %c1 = arith.constant 1 : index
  %last = arith.subi %blocks, %c1 : index
  %mirrored = arith.subi %last, %block : index
  %first = arith.muli %mirrored, %threads : index
  %place = arith.addi %first, %thread : index
  return %place : index
}

sarek.kernel @by_grid(%counts: !Counts, %nx: index, %ny: index, %nz: index) {
  %gx = sarek.grid_dim x
  %gy = sarek.grid_dim y
  %gz = sarek.grid_dim z
  %bx = sarek.block_id x
  %by = sarek.block_id y
  %bz = sarek.block_id z
  %dx = sarek.block_dim x
  %dy = sarek.block_dim y
  %dz = sarek.block_dim z
  %tx = sarek.thread_id x
  %ty = sarek.thread_id y
  %tz = sarek.thread_id z
  %x = func.call @place(%gx, %bx, %dx, %tx) : (index, index, index, index) -> index
  %y = func.call @place(%gy, %by, %dy, %ty) : (index, index, index, index) -> index
  %z = func.call @place(%gz, %bz, %dz, %tz) : (index, index, index, index) -> index
  %in_x = arith.cmpi ult, %x, %nx : index
  %in_y = arith.cmpi ult, %y, %ny : index
  %in_z = arith.cmpi ult, %z, %nz : index
  %in_plane = arith.andi %in_x, %in_y : i1
  %inside = arith.andi %in_plane, %in_z : i1
  scf.if %inside {
    func.call @visit(%counts, %x, %y, %z) : (!Counts, index, index, index) -> ()
  }
  sarek.return
}

// Counts the ones, and leaves zeros.
sarek.kernel @collect(%counts: !Counts, %total: memref<i32>, %counting: i1) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %x = sarek.global_id x
  %y = sarek.global_id y
  %z = sarek.global_id z
  scf.if %counting {
    %count = memref.load %counts[%z, %y, %x] : !Counts
    %once = arith.cmpi eq, %count, %one : i32
    scf.if %once { %old = memref.atomic_rmw addi %one, %total[] : (i32, memref<i32>) -> i32 }
  }
  memref.store %zero, %counts[%z, %y, %x] : !Counts
  sarek.return
}

func.func private @ones(%counts: !Counts, %nx: index, %ny: index, %nz: index, %counting: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %total = memref.alloc() : memref<i32>
  memref.store %zero, %total[] : memref<i32>
  sarek.launch @collect range(%nx, %ny, %nz) args(%counts, %total, %counting : !Counts, memref<i32>, i1)
  %ones = memref.load %total[] : memref<i32>
  return %ones : i32
}

func.func @main(%nx: index, %ny: index, %nz: index) -> (i32, i32) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %false = arith.constant false
  %true = arith.constant true
  %counts = memref.alloc(%nz, %ny, %nx) : !Counts
  %cleared = func.call @ones(%counts, %nx, %ny, %nz, %false) : (!Counts, index, index, index, i1) -> i32

  sarek.launch @by_range range(%nx, %ny, %nz) args(%counts : !Counts)
  %by_range = func.call @ones(%counts, %nx, %ny, %nz, %true) : (!Counts, index, index, index, i1) -> i32

  %gx = arith.ceildivui %nx, %c16 : index
  %gy = arith.ceildivui %ny, %c4 : index
  %gz = arith.ceildivui %nz, %c2 : index
  sarek.launch @by_grid grid(%gx, %gy, %gz) block(16, 4, 2) args(%counts, %nx, %ny, %nz : !Counts, index, index, index)
  %by_grid = func.call @ones(%counts, %nx, %ny, %nz, %true) : (!Counts, index, index, index, i1) -> i32
  return %by_range, %by_grid : i32, i32
}
