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

// An aggregate of one word is stored with a further dimension of size 1.
// RUN: %on-each-device sarek-run %s --entry words --input '[[(1), (2)], [(3), (4)]]' --input 1 | FileCheck %s --match-full-lines --check-prefix=WORDS
// WORDS: [(3), (4)]

!Word = !sarek.tuple<i64>
!Words = memref<2x!Word, strided<[?], offset: ?>>

func.func @words(%m: memref<2x2x!Word>, %i: index) -> !Words {
  %row = memref.subview %m[%i, 0] [1, 2] [%i, %i] : memref<2x2x!Word> to !Words
  return %row : !Words
}
