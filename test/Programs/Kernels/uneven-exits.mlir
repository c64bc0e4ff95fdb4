// Threads leave a loop at different times, and each keeps what its own last test found.
// RUN: %on-each-device sarek-run %s --input '[1, -2, -3, 4, 5, -1, 7]' | FileCheck %s
// RUN: %on-each-device sarek-run %s --input '[1, -2, -3, 4, 5, -1, 7]' --unchecked | FileCheck %s
// CHECK: [1, 4, 4, 4, 5, 7, 7]
!Row = memref<?xi32>

sarek.kernel @next_positive(%xs: !Row, %found: !Row) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %i = sarek.global_id x
  %value, %place = scf.while (%k = %i) : (index) -> (i32, index) {
    %x = memref.load %xs[%k] : !Row
    %skips = arith.cmpi sle, %x, %zero : i32
    scf.condition(%skips) %x, %k : i32, index
  } do {
  ^bb0(%x: i32, %k: index):
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  }
  memref.store %value, %found[%i] : !Row
  sarek.return
}

func.func @main(%xs: !Row) -> !Row {
  %c0 = arith.constant 0 : index
  %n = memref.dim %xs, %c0 : !Row
  %found = memref.alloc(%n) : !Row
  sarek.launch @next_positive range(%n) args(%xs, %found : !Row, !Row)
  return %found : !Row
}
