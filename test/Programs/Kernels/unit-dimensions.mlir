// A subview may drop one dimension of size 1 and keep another, whether it is written as a literal
// or is a value that turns out to be constant.
// RUN: %on-each-device sarek-run %s --input '[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]' --input 1 | FileCheck %s --match-full-lines
// CHECK: {{\[}}[4], [8]]
// CHECK-NEXT: {{\[}}[7, 8]]

!Column = memref<2x1xi32, strided<[?, ?], offset: ?>>
!Row = memref<?x2xi32, strided<[?, ?], offset: ?>>

func.func @main(%m: memref<2x2x2xi32>, %i: index) -> (!Column, !Row) {
  %one = arith.constant 1 : index
  %column = memref.subview %m[0, %i, %i] [2, 1, 1] [%i, %i, %i] : memref<2x2x2xi32> to !Column
  %row = memref.subview %m[%i, %i, 0] [%one, 1, 2] [%i, %i, %i] : memref<2x2x2xi32> to !Row
  return %column, %row : !Column, !Row
}
