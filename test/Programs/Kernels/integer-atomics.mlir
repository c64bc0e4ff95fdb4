// Each of 100 threads applies t - 30 to one cell for each op, in global and in shared memory.
// RUN: %on-each-device sarek-run %s --input '[0, 0, 0, 0, 0, -1, 0, 0, 0, 0]' | FileCheck %s
// RUN: sed 's/^!T = i32/!T = i64/' %s > %t.mlir
// RUN: %on-each-device sarek-run %t.mlir --input '[0, 0, 0, 0, 0, -1, 0, 0, 0, 0]' | FileCheck %s
//                add, mins, maxs, minu, maxu, and, or, xor, then what exchanges and swaps saw.
// CHECK-COUNT-2: [1950, -30, 69, 0, -1, 0, -1, 5020, 1950, 1]
!T = i32
!Cells = memref<10x!T>
!Tile = memref<10x!T, #gpu.address_space<workgroup>>

sarek.kernel @apply(%cells: !Cells, %copy: !Cells) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %c10 = arith.constant 10 : index
  %zero = arith.constant 0 : !T
  %one = arith.constant 1 : !T
  %thirty = arith.constant 30 : !T
  %tile = sarek.shared : !Tile
  %slots = sarek.shared : memref<2x!T, #gpu.address_space<workgroup>>
  %t = sarek.thread_id x
  %owns_cell = arith.cmpi ult, %t, %c10 : index
  %owns_slot = arith.cmpi ult, %t, %c2 : index
  scf.if %owns_cell {
    %start = memref.load %cells[%t] : !Cells
    memref.store %start, %tile[%t] : !Tile
  }
  scf.if %owns_slot {
    memref.store %zero, %slots[%t] : memref<2x!T, #gpu.address_space<workgroup>>
    memref.store %zero, %copy[%t] : !Cells
  }
  sarek.barrier

  %number = arith.index_cast %t : index to !T
  %x = arith.subi %number, %thirty : !T
  %next = arith.addi %number, %one : !T
  %square = arith.muli %next, %next : !T
  %is_first = arith.cmpi eq, %t, %c0 : index
  %g0 = memref.atomic_rmw addi %x, %cells[%c0] : (!T, !Cells) -> !T
  %g1 = memref.atomic_rmw mins %x, %cells[%c1] : (!T, !Cells) -> !T
  %g2 = memref.atomic_rmw maxs %x, %cells[%c2] : (!T, !Cells) -> !T
  %g3 = memref.atomic_rmw minu %x, %cells[%c3] : (!T, !Cells) -> !T
  %g4 = memref.atomic_rmw maxu %x, %cells[%c4] : (!T, !Cells) -> !T
  %g5 = memref.atomic_rmw andi %x, %cells[%c5] : (!T, !Cells) -> !T
  %g6 = memref.atomic_rmw ori %x, %cells[%c6] : (!T, !Cells) -> !T
  %g7 = memref.atomic_rmw xori %square, %cells[%c7] : (!T, !Cells) -> !T
  %s0 = memref.atomic_rmw addi %x, %tile[%c0] : (!T, !Tile) -> !T
  %s1 = memref.atomic_rmw mins %x, %tile[%c1] : (!T, !Tile) -> !T
  %s2 = memref.atomic_rmw maxs %x, %tile[%c2] : (!T, !Tile) -> !T
  %s3 = memref.atomic_rmw minu %x, %tile[%c3] : (!T, !Tile) -> !T
  %s4 = memref.atomic_rmw maxu %x, %tile[%c4] : (!T, !Tile) -> !T
  %s5 = memref.atomic_rmw andi %x, %tile[%c5] : (!T, !Tile) -> !T
  %s6 = memref.atomic_rmw ori %x, %tile[%c6] : (!T, !Tile) -> !T
  %s7 = memref.atomic_rmw xori %square, %tile[%c7] : (!T, !Tile) -> !T

  // Each value that is exchanged in comes out once, or is left behind.
  %g8 = memref.atomic_rmw assign %x, %copy[%c0] : (!T, !Cells) -> !T
  %s8 = memref.atomic_rmw assign %x, %slots[%c0] : (!T, memref<2x!T, #gpu.address_space<workgroup>>) -> !T
  %g8_sum = memref.atomic_rmw addi %g8, %cells[%c8] : (!T, !Cells) -> !T
  %s8_sum = memref.atomic_rmw addi %s8, %tile[%c8] : (!T, !Tile) -> !T

  // One thread wins each swap.
  %g9 = sarek.atomic_cas %zero, %next, %copy[%c1] : !Cells
  %s9 = sarek.atomic_cas %zero, %next, %slots[%c1] : memref<2x!T, #gpu.address_space<workgroup>>
  %g_won = arith.cmpi eq, %g9, %zero : !T
  %s_won = arith.cmpi eq, %s9, %zero : !T
  scf.if %g_won { %old = memref.atomic_rmw addi %one, %cells[%c9] : (!T, !Cells) -> !T }
  scf.if %s_won { %old = memref.atomic_rmw addi %one, %tile[%c9] : (!T, !Tile) -> !T }
  sarek.barrier

  scf.if %is_first {
    %g_left = memref.load %copy[%c0] : !Cells
    %s_left = memref.load %slots[%c0] : memref<2x!T, #gpu.address_space<workgroup>>
    %g = memref.atomic_rmw addi %g_left, %cells[%c8] : (!T, !Cells) -> !T
    %s = memref.atomic_rmw addi %s_left, %tile[%c8] : (!T, !Tile) -> !T
  }
  sarek.barrier
  scf.if %owns_cell {
    %end = memref.load %tile[%t] : !Tile
    memref.store %end, %copy[%t] : !Cells
  }
  sarek.return
}

func.func @main(%cells: !Cells) -> (!Cells, !Cells) {
  %c1 = arith.constant 1 : index
  %copy = memref.alloc() : !Cells
  sarek.launch @apply grid(%c1) block(100) args(%cells, %copy : !Cells, !Cells)
  return %cells, %copy : !Cells, !Cells
}
