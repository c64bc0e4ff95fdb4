// Each thread applies its element to one cell for each op, in global and in shared memory. The
// columns are add, minimum, maximum, minnum, maxnum, an exchange, and a sum made of swaps.
// RUN: sed 's/^!T = f32/!T = f64/' %s > %t.mlir
// DEFINE: %{numbers} = --input '[1.5, -2, 0.25, 8]' --input '[0, 0, 0, 0, 0, 0, 0]'
// RUN: %on-each-device sarek-run %s %{numbers} | FileCheck %s
// RUN: %on-each-device sarek-run %t.mlir %{numbers} | FileCheck %s
// CHECK-COUNT-2: [7.75, -2.0, 8.0, -2.0, 8.0, 5.0, 7.75]

// DEFINE: %{nan} = --input '[1, nan, -3, 2]' --input '[0, 0, 0, 0, 0, 0, 0]'
// RUN: %on-each-device sarek-run %s %{nan} | FileCheck %s --check-prefix=NAN
// RUN: %on-each-device sarek-run %t.mlir %{nan} | FileCheck %s --check-prefix=NAN
// NAN-COUNT-2: [nan, nan, nan, -3.0, 2.0, 5.0, nan]
!T = f32
!Cells = memref<7x!T>
!Tile = memref<7x!T, #gpu.address_space<workgroup>>

func.func private @differ(%a: !T, %b: !T) -> i1 {
  %unequal = arith.cmpf one, %a, %b : !T
  %a_nan = math.isnan %a : !T
  %b_nan = math.isnan %b : !T
  %one_nan = arith.xori %a_nan, %b_nan : i1
  %differ = arith.ori %unequal, %one_nan : i1
  return %differ : i1
}

sarek.kernel @apply(%xs: memref<4x!T>, %cells: !Cells, %copy: !Cells) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %zero = arith.constant 0.0 : !T
  %five = arith.constant 5.0 : !T
  %tile = sarek.shared : !Tile
  %t = sarek.thread_id x
  memref.store %zero, %tile[%t] : !Tile
  sarek.barrier

  %has_element = arith.cmpi ult, %t, %c4 : index
  scf.if %has_element {
    %x = memref.load %xs[%t] : memref<4x!T>
    %g0 = memref.atomic_rmw addf %x, %cells[%c0] : (!T, !Cells) -> !T
    %g1 = memref.atomic_rmw minimumf %x, %cells[%c1] : (!T, !Cells) -> !T
    %g2 = memref.atomic_rmw maximumf %x, %cells[%c2] : (!T, !Cells) -> !T
    %g3 = memref.atomic_rmw minnumf %x, %cells[%c3] : (!T, !Cells) -> !T
    %g4 = memref.atomic_rmw maxnumf %x, %cells[%c4] : (!T, !Cells) -> !T
    %g5 = memref.atomic_rmw assign %five, %cells[%c5] : (!T, !Cells) -> !T
    %s0 = memref.atomic_rmw addf %x, %tile[%c0] : (!T, !Tile) -> !T
    %s1 = memref.atomic_rmw minimumf %x, %tile[%c1] : (!T, !Tile) -> !T
    %s2 = memref.atomic_rmw maximumf %x, %tile[%c2] : (!T, !Tile) -> !T
    %s3 = memref.atomic_rmw minnumf %x, %tile[%c3] : (!T, !Tile) -> !T
    %s4 = memref.atomic_rmw maxnumf %x, %tile[%c4] : (!T, !Tile) -> !T
    %s5 = memref.atomic_rmw assign %five, %tile[%c5] : (!T, !Tile) -> !T
    %g6 = scf.while (%expected = %zero) : (!T) -> !T {
      %sum = arith.addf %expected, %x : !T
      %seen = sarek.atomic_cas %expected, %sum, %cells[%c6] : !Cells
      %again = func.call @differ(%seen, %expected) : (!T, !T) -> i1
      scf.condition(%again) %seen : !T
    } do {
    ^bb0(%seen: !T):
      scf.yield %seen : !T
    }
    %s6 = scf.while (%expected = %zero) : (!T) -> !T {
      %sum = arith.addf %expected, %x : !T
      %seen = sarek.atomic_cas %expected, %sum, %tile[%c6] : !Tile
      %again = func.call @differ(%seen, %expected) : (!T, !T) -> i1
      scf.condition(%again) %seen : !T
    } do {
    ^bb0(%seen: !T):
      scf.yield %seen : !T
    }
  }
  sarek.barrier
  %end = memref.load %tile[%t] : !Tile
  memref.store %end, %copy[%t] : !Cells
  sarek.return
}

func.func @main(%xs: memref<4x!T>, %cells: !Cells) -> (!Cells, !Cells) {
  %c1 = arith.constant 1 : index
  %copy = memref.alloc() : !Cells
  sarek.launch @apply grid(%c1) block(7) args(%xs, %cells, %copy : memref<4x!T>, !Cells, !Cells)
  return %cells, %copy : !Cells, !Cells
}
