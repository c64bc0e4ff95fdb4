!Vector = memref<?xi32>
!Tile = memref<8xi32, #gpu.address_space<workgroup>>

// A scan in two shared arrays that swap roles, with the barrier in a tail-recursive helper.
// RUN: %on-each-device sarek-run %s --entry scan --input '[1, 2, 3, 4, 5, 6, 7, 8]' | FileCheck %s --check-prefix=SCAN
// SCAN: {{^}}[1, 3, 6, 10, 15, 21, 28, 36]{{$}}
func.func private @scan_from(%distance: index, %from: !Tile, %to: !Tile) -> i32 {
  %t = sarek.thread_id x
  %threads = sarek.block_dim x
  sarek.barrier
  %mine = memref.load %from[%t] : !Tile
  %done = arith.cmpi uge, %distance, %threads : index
  %prefix = scf.if %done -> i32 {
    scf.yield %mine : i32
  } else {
    %has_left = arith.cmpi uge, %t, %distance : index
    %sum = scf.if %has_left -> i32 {
      %left = arith.subi %t, %distance : index
      %theirs = memref.load %from[%left] : !Tile
      %both = arith.addi %theirs, %mine : i32
      scf.yield %both : i32
    } else {
      scf.yield %mine : i32
    }
    memref.store %sum, %to[%t] : !Tile
    %further = arith.addi %distance, %distance : index
    %rest = func.call @scan_from(%further, %to, %from) : (index, !Tile, !Tile) -> i32
    scf.yield %rest : i32
  }
  return %prefix : i32
}
sarek.kernel @scan_block(%xs: !Vector) {
  %c1 = arith.constant 1 : index
  %ping = sarek.shared : !Tile
  %pong = sarek.shared : !Tile
  %t = sarek.thread_id x
  %x = memref.load %xs[%t] : !Vector
  memref.store %x, %ping[%t] : !Tile
  %prefix = func.call @scan_from(%c1, %ping, %pong) : (index, !Tile, !Tile) -> i32
  memref.store %prefix, %xs[%t] : !Vector
  sarek.return
}
func.func @scan(%xs: !Vector) -> !Vector {
  %c1 = arith.constant 1 : index
  sarek.launch @scan_block grid(%c1) block(8) args(%xs : !Vector)
  return %xs : !Vector
}

// Each thread keeps its last two values in an array of its own while the block rotates, and the
// barriers order global memory. The second block takes the other branch.
// RUN: %on-each-device sarek-run %s --entry rotate --input '[1, 2, 3, 4, 5, 6]' --input 2 | FileCheck %s --check-prefix=ROTATE
// ROTATE: {{^}}[23, 31, 12, 4, 5, 6]{{$}}
sarek.kernel @rotate_block(%xs: !Vector, %rounds: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ten = arith.constant 10 : i32
  %seen = memref.alloca() : memref<2xi32>
  %t = sarek.thread_id x
  %threads = sarek.block_dim x
  %block = sarek.block_id x
  %next = arith.addi %t, %c1 : index
  %right = arith.remui %next, %threads : index
  %is_first = arith.cmpi eq, %block, %c0 : index
  scf.if %is_first {
    scf.for %round = %c0 to %rounds step %c1 {
      %x = memref.load %xs[%right] : !Vector
      memref.store %x, %seen[%round] : memref<2xi32>
      sarek.barrier
      memref.store %x, %xs[%t] : !Vector
      sarek.barrier
    }
    %older = memref.load %seen[%c0] : memref<2xi32>
    %newer = memref.load %seen[%c1] : memref<2xi32>
    %tens = arith.muli %older, %ten : i32
    %digits = arith.addi %tens, %newer : i32
    memref.store %digits, %xs[%t] : !Vector
  }
  sarek.return
}
func.func @rotate(%xs: !Vector, %rounds: index) -> !Vector {
  %c2 = arith.constant 2 : index
  sarek.launch @rotate_block grid(%c2) block(3) args(%xs, %rounds : !Vector, index)
  return %xs : !Vector
}

// One thread fails before a barrier, and the others do not wait for it.
// RUN: %on-each-device not sarek-run %s --entry scan --input '[1, 2, 3, 4, 5, 6, 7]' 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: barriers.mlir:37:{{.*}}error: index 7 is out of bounds

// A helper's shared array is the same one on each call.
// RUN: %on-each-device sarek-run %s --entry one_array --input '[1, 2, 3, 4, 5, 6, 7, 8]' | FileCheck %s --check-prefix=ONE
// ONE: {{^}}[8, 7, 6, 5, 4, 3, 2, 1]{{$}}
func.func private @the_tile() -> !Tile {
  %tile = sarek.shared : !Tile
  return %tile : !Tile
}
sarek.kernel @reverse_block(%xs: !Vector) {
  %c7 = arith.constant 7 : index
  %t = sarek.thread_id x
  %mirror = arith.subi %c7, %t : index
  %x = memref.load %xs[%t] : !Vector
  %written = func.call @the_tile() : () -> !Tile
  memref.store %x, %written[%t] : !Tile
  sarek.barrier
  %read = func.call @the_tile() : () -> !Tile
  %y = memref.load %read[%mirror] : !Tile
  memref.store %y, %xs[%t] : !Vector
  sarek.return
}
func.func @one_array(%xs: !Vector) -> !Vector {
  %c1 = arith.constant 1 : index
  sarek.launch @reverse_block grid(%c1) block(8) args(%xs : !Vector)
  return %xs : !Vector
}
