// Threads take turns under a lock, and fences make each see what the last one wrote.
// RUN: %on-each-device sarek-run %s --input '[0]' --input '[0]' --input 0 | FileCheck %s
// CHECK: {{^}}[4950]{{$}}

// A thread that fails while it holds the lock does not leave the others waiting.
// RUN: %on-each-device not sarek-run %s --input '[0]' --input '[0]' --input 1 2>&1 | FileCheck %s --check-prefix=FAILS

sarek.kernel @add_in_turn(%lock: memref<1xi32>, %total: memref<?xindex>, %at: index) {
  %c0 = arith.constant 0 : index
  %free = arith.constant 0 : i32
  %taken = arith.constant 1 : i32
  scf.while : () -> () {
    %old = sarek.atomic_cas %free, %taken, %lock[%c0] : memref<1xi32>
    %busy = arith.cmpi ne, %old, %free : i32
    scf.condition(%busy)
  } do {
    scf.yield
  }
  sarek.fence device
  %i = sarek.global_id x
  // FAILS: lock.mlir:[[#@LINE+1]]:{{.*}}error: index 1 is out of bounds
  %before = memref.load %total[%at] : memref<?xindex>
  %after = arith.addi %before, %i : index
  memref.store %after, %total[%at] : memref<?xindex>
  sarek.fence device
  sarek.atomic_store %free, %lock[%c0] : memref<1xi32>
  sarek.return
}

func.func @main(%lock: memref<1xi32>, %total: memref<?xindex>, %at: index) -> memref<?xindex> {
  %c100 = arith.constant 100 : index
  sarek.launch @add_in_turn range(%c100) args(%lock, %total, %at : memref<1xi32>, memref<?xindex>, index)
  return %total : memref<?xindex>
}
