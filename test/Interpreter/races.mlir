// A data race names both accesses. What barriers, launches, or fences and atomics order is none.
!Tile = memref<64xi32, #gpu.address_space<workgroup>>

// RUN: sarek-run %s --device interp --entry rotate --input true | FileCheck %s --check-prefix=ROTATED
// RUN: not sarek-run %s --device interp --entry rotate --input false 2>&1 | FileCheck %s --check-prefix=SHARED
// ROTATED: [63, 0, 1,
sarek.kernel @rotate_tile(%out: memref<64xi32>, %waits: i1) {
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  %tile = sarek.shared : !Tile
  %t = sarek.thread_id x
  %mine = arith.index_cast %t : index to i32
  memref.store %mine, %tile[%t] : !Tile
  sarek.barrier
  %before = arith.subi %t, %c1 : index
  %left = arith.andi %before, %c63 : index
  // SHARED: races.mlir:[[@LINE+2]]:13: error: data race: thread 1 of block 0 reads bytes 0 to 3 of shared memory
  // SHARED: races.mlir:[[@LINE+5]]:3: note: thread 0 of block 0 writes there too, and nothing orders the two
  %theirs = memref.load %tile[%left] : !Tile
  scf.if %waits {
    sarek.barrier
  }
  memref.store %theirs, %tile[%t] : !Tile
  memref.store %theirs, %out[%t] : memref<64xi32>
  sarek.return
}

func.func @rotate(%waits: i1) -> memref<64xi32> {
  %c1 = arith.constant 1 : index
  %out = memref.alloc() : memref<64xi32>
  sarek.launch @rotate_tile grid(%c1) block(64) args(%out, %waits : memref<64xi32>, i1)
  return %out : memref<64xi32>
}

// A barrier does not order blocks, but the end of a launch does.
// RUN: sarek-run %s --device interp --entry blocks --input 1 --input '[5]' | FileCheck %s --check-prefix=TWICE
// RUN: not sarek-run %s --device interp --entry blocks --input 2 --input '[5]' 2>&1 | FileCheck %s --check-prefix=BLOCKS
// TWICE: [20]
// BLOCKS: error: data race: thread 0 of block {{[01]}} {{reads|writes}} bytes 0 to 3 of global memory
sarek.kernel @double(%x: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %old = memref.load %x[%c0] : memref<1xi32>
  sarek.barrier
  %new = arith.addi %old, %old : i32
  memref.store %new, %x[%c0] : memref<1xi32>
  sarek.return
}

func.func @blocks(%count: index, %x: memref<1xi32>) -> memref<1xi32> {
  sarek.launch @double grid(%count) block(1) args(%x : memref<1xi32>)
  sarek.launch @double grid(%count) block(1) args(%x : memref<1xi32>)
  return %x : memref<1xi32>
}

// Races are between bytes, whatever type they are seen as.
// RUN: sarek-run %s --device interp --entry bytes --input 4 | FileCheck %s --check-prefix=APART
// RUN: not sarek-run %s --device interp --entry bytes --input 3 2>&1 | FileCheck %s --check-prefix=BYTES
// APART: [-1, -1, -1, -1, 7, 0, 0, 0]
// BYTES: error: data race: thread 1 writes bytes 3 to 3 of global memory
sarek.kernel @word_and_byte(%bytes: memref<8xi8>, %at: index) {
  %c0 = arith.constant 0 : index
  %i = sarek.global_id x
  %first = arith.cmpi eq, %i, %c0 : index
  scf.if %first {
    %ones = arith.constant -1 : i32
    %words = sarek.reinterpret %bytes : memref<8xi8> to memref<2xi32>
    memref.store %ones, %words[%c0] : memref<2xi32>
  } else {
    %seven = arith.constant 7 : i8
    memref.store %seven, %bytes[%at] : memref<8xi8>
  }
  sarek.return
}

func.func @bytes(%at: index) -> memref<8xi8> {
  %c2 = arith.constant 2 : index
  %bytes = memref.alloc() : memref<8xi8>
  sarek.launch @word_and_byte range(%c2) args(%bytes, %at : memref<8xi8>, index)
  return %bytes : memref<8xi8>
}

// The thread that finishes last sums what all wrote. It takes a fence on each side of the counter.
// RUN: sarek-run %s --device interp --entry last --input true --input true | FileCheck %s --check-prefix=SUM
// RUN: not sarek-run %s --device interp --entry last --input false --input true 2>&1 | FileCheck %s --check-prefix=FENCE
// RUN: not sarek-run %s --device interp --entry last --input true --input false 2>&1 | FileCheck %s --check-prefix=FENCE
// SUM: {{^}}499500{{$}}
sarek.kernel @sum_when_last(%parts: memref<1000xi32>, %count: memref<i32>, %total: memref<i32>, %releases: i1, %acquires: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1000 = arith.constant 1000 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %others = arith.constant 999 : i32
  %i = sarek.global_id x
  %mine = arith.index_cast %i : index to i32
  // FENCE: races.mlir:[[@LINE+17]]:15: error: data race
  // FENCE: races.mlir:[[@LINE+1]]:3: note:
  memref.store %mine, %parts[%i] : memref<1000xi32>
  scf.if %releases {
    sarek.fence device
  } else {
    sarek.fence block
  }
  %done = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
  %is_last = arith.cmpi eq, %done, %others : i32
  scf.if %is_last {
    scf.if %acquires {
      sarek.fence device
    } else {
      sarek.fence block
    }
    %sum = scf.for %j = %c0 to %c1000 step %c1 iter_args(%so_far = %zero) -> i32 {
      %part = memref.load %parts[%j] : memref<1000xi32>
      %next = arith.addi %so_far, %part : i32
      scf.yield %next : i32
    }
    memref.store %sum, %total[] : memref<i32>
  }
  sarek.return
}

func.func @last(%releases: i1, %acquires: i1) -> i32 {
  %c10 = arith.constant 10 : index
  %zero = arith.constant 0 : i32
  %parts = memref.alloc() : memref<1000xi32>
  %count = memref.alloc() : memref<i32>
  %total = memref.alloc() : memref<i32>
  memref.store %zero, %count[] : memref<i32>
  sarek.launch @sum_when_last grid(%c10) block(100) args(%parts, %count, %total, %releases, %acquires : memref<1000xi32>, memref<i32>, memref<i32>, i1, i1)
  %sum = memref.load %total[] : memref<i32>
  return %sum : i32
}
