// Thread t reads element `first + t`, which is computed in 8 bits, if t is below `count`.
// DEFINE: %{run} = sarek-run %s --input '[10, 11, 12, 13, 14]'

// Threads that skip the read fail no check.
// RUN: %on-each-device %{run} --input 2 --input 3 --input 0 | FileCheck %s
// CHECK: {{^}}39{{$}}

// The error has the values of a thread that failed.
// RUN: %on-each-device not %{run} --input 2 --input 4 --input 0 2>&1 | FileCheck %s --check-prefix=FAILS -DINDEX=5
// RUN: %on-each-device not %{run} --input -1 --input 4 --input 0 2>&1 | FileCheck %s --check-prefix=FAILS -DINDEX=-1

// The third thread wraps round, from 127 to -128.
// RUN: %on-each-device not %{run} --input 126 --input 3 --input 126 2>&1 | FileCheck %s --check-prefix=FAILS -DINDEX=-254

sarek.kernel @read(%xs: memref<?xi32>, %first: i8, %count: index, %origin: index, %sum: memref<i32>) {
  %t = sarek.global_id x
  %reads = arith.cmpi ult, %t, %count : index
  scf.if %reads {
    %narrow = arith.index_cast %t : index to i8
    %place = arith.addi %first, %narrow : i8
    %wide = arith.index_cast %place : i8 to index
    %i = arith.subi %wide, %origin : index
    // FAILS: indices.mlir:[[#@LINE+1]]:{{.*}}error: index [[INDEX]] is out of bounds
    %x = memref.load %xs[%i] : memref<?xi32>
    %old = memref.atomic_rmw addi %x, %sum[] : (i32, memref<i32>) -> i32
  }
  sarek.return
}

func.func @main(%xs: memref<?xi32>, %first: i8, %count: index, %origin: index) -> i32 {
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  %sum = memref.alloc() : memref<i32>
  memref.store %zero, %sum[] : memref<i32>
  sarek.launch @read range(%c64) args(%xs, %first, %count, %origin, %sum : memref<?xi32>, i8, index, index, memref<i32>)
  %total = memref.load %sum[] : memref<i32>
  return %total : i32
}
