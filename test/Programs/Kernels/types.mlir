// A value of each type is kept across a barrier, then goes through shared memory and a shuffle,
// which take the first element to the last place and then to the one before.
// RUN: sed 's/^!T = f32/!T = i8/' %s > %t.mlir
// RUN: %on-each-device sarek-run %t.mlir --input '[7, 0, 0, 0]' | FileCheck %s
// RUN: sed 's/^!T = f32/!T = i16/' %s > %t.mlir
// RUN: %on-each-device sarek-run %t.mlir --input '[7, 0, 0, 0]' | FileCheck %s
// RUN: sed 's/^!T = f32/!T = i64/' %s > %t.mlir
// RUN: %on-each-device sarek-run %t.mlir --input '[7, 0, 0, 0]' | FileCheck %s
// RUN: sed 's/^!T = f32/!T = index/' %s > %t.mlir
// RUN: %on-each-device sarek-run %t.mlir --input '[7, 0, 0, 0]' | FileCheck %s
// RUN: sed 's/^!T = f32/!T = f16/' %s > %t.mlir
// RUN: %on-each-device sarek-run %t.mlir --input '[7, 0, 0, 0]' | FileCheck %s
// RUN: sed 's/^!T = f32/!T = bf16/' %s > %t.mlir
// RUN: %on-each-device sarek-run %t.mlir --input '[7, 0, 0, 0]' | FileCheck %s
// RUN: sed 's/^!T = f32/!T = f64/' %s > %t.mlir
// RUN: %on-each-device sarek-run %t.mlir --input '[7, 0, 0, 0]' | FileCheck %s
// RUN: %on-each-device sarek-run %s --input '[7, 0, 0, 0]' | FileCheck %s
// CHECK: {{^\[0(\.0)?, 0(\.0)?, 7(\.0)?, 0(\.0)?]$}}
// RUN: sed 's/^!T = f32/!T = i1/' %s > %t.mlir
// RUN: %on-each-device sarek-run %t.mlir --input '[true, false, false, false]' | FileCheck %s --check-prefix=BITS
// BITS: [false, false, true, false]
!T = f32
!Tile = memref<4x!T, #gpu.address_space<workgroup>>

sarek.kernel @move(%xs: memref<4x!T>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %tile = sarek.shared : !Tile
  %t = sarek.thread_id x
  %mirror = arith.subi %c3, %t : index
  %x = memref.load %xs[%t] : memref<4x!T>
  sarek.barrier
  memref.store %x, %tile[%mirror] : !Tile
  sarek.fence block
  sarek.barrier
  %y = memref.load %tile[%t] : !Tile
  %z = sarek.shuffle xor %y, %c1 : !T
  memref.store %z, %xs[%t] : memref<4x!T>
  sarek.return
}

func.func @main(%xs: memref<4x!T>) -> memref<4x!T> {
  %c1 = arith.constant 1 : index
  sarek.launch @move grid(%c1) block(4) args(%xs : memref<4x!T>)
  return %xs : memref<4x!T>
}
