// One thread fails, and the rest of its block neither hangs nor reports what follows from that.
!Vector = memref<?xindex>
!Tile = memref<64xindex, #gpu.address_space<workgroup>>

// The loop would run for ever, and its length comes from memory, which a thread that has failed no
// longer reads. The others index by what that thread should have put in the tile.
// RUN: %on-each-device not sarek-run %s --input '[0, 4611686018427387904]' --input 37 --input 2 2>&1 | FileCheck %s --check-prefix=INSIDE
// RUN: %on-each-device not sarek-run %s --input '[0, 4611686018427387904]' --input 37 --input -1 2>&1 | FileCheck %s --check-prefix=BEFORE
// RUN: %on-each-device sarek-run %s --input '[0, 5]' --input 37 --input 9 | FileCheck %s --check-prefix=PASSES
// PASSES: {{^}}[5, 5]{{$}}
sarek.kernel @rounds(%x: !Vector, %culprit: index, %when: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = sarek.thread_id x
  %tile = sarek.shared : !Tile
  %innocent = arith.cmpi ne, %t, %culprit : index
  %later = arith.cmpi sge, %when, %c0 : index
  %starts = arith.ori %innocent, %later : i1
  // BEFORE: failing-threads.mlir:[[#@LINE+1]]:3: error: assertion failed: failed before the loop
  cf.assert %starts, "failed before the loop"
  %rounds = memref.load %x[%c1] : !Vector
  %count = scf.for %round = %c0 to %rounds step %c1 iter_args(%so_far = %c0) -> index {
    %early = arith.cmpi ne, %round, %when : index
    %fine = arith.ori %innocent, %early : i1
    %place = arith.select %fine, %c0, %t : index
    // INSIDE: failing-threads.mlir:[[#@LINE+1]]:13: error: index 37 is out of bounds
    %zero = memref.load %x[%place] : !Vector
    %mine = arith.addi %zero, %t : index
    memref.store %mine, %tile[%t] : !Tile
    sarek.barrier
    %neighbour = arith.xori %t, %c1 : index
    %theirs = memref.load %tile[%neighbour] : !Tile
    %again = memref.load %tile[%theirs] : !Tile
    %same = arith.cmpi eq, %again, %neighbour : index
    cf.assert %same, "the tile is wrong"
    sarek.barrier
    %next = arith.addi %so_far, %c1 : index
    scf.yield %next : index
  }
  %first = arith.cmpi eq, %t, %c0 : index
  scf.if %first {
    memref.store %count, %x[%c0] : !Vector
  }
  sarek.return
}

func.func @main(%x: !Vector, %culprit: index, %when: index) -> !Vector {
  %c1 = arith.constant 1 : index
  sarek.launch @rounds grid(%c1) block(64) args(%x, %culprit, %when : !Vector, index, index)
  return %x : !Vector
}
