// A type with no layout states a dense array. That is checked wherever it places an element.
!Matrix = memref<?x?xi32>
!Vector = memref<?xi32>
!Strided = memref<?xi32, strided<[?], offset: ?>>

// RUN: %on-each-device not sarek-run %s --entry corner --input '[[1, 2, 3], [4, 5, 6]]' --input 2 --input 2 2>&1 | FileCheck %s --check-prefix=GAPS
// RUN: %on-each-device sarek-run %s --entry corner --input '[[1, 2, 3], [4, 5, 6]]' --input 1 --input 2 | FileCheck %s --check-prefix=ROW
// RUN: %on-each-device sarek-run %s --entry corner --input '[[1, 2, 3], [4, 5, 6]]' --input 2 --input 0 | FileCheck %s --check-prefix=EMPTY
// ROW{LITERAL}: [[1, 2]]
// EMPTY{LITERAL}: [[], []]
func.func @corner(%m: !Matrix, %rows: index, %columns: index) -> !Matrix {
  // GAPS: layouts.mlir:[[@LINE+1]]:11: error: the memref has stride 3, not 2
  %part = memref.subview %m[0, 0] [%rows, %columns] [1, 1] : !Matrix to !Matrix
  return %part : !Matrix
}

// RUN: %on-each-device not sarek-run %s --entry shifted --input '[1, 2, 3]' --input 1 2>&1 | FileCheck %s --check-prefix=SHIFTED
func.func @shifted(%xs: !Vector, %n: index) -> !Vector {
  %part = memref.subview %xs[%n] [%n] [%n] : !Vector to !Strided
  // SHIFTED: layouts.mlir:[[@LINE+1]]:12: error: the memref has offset 1, not 0
  %dense = memref.cast %part : !Strided to !Vector
  return %dense : !Vector
}

// A thread's own array is dense too.
// RUN: %on-each-compiled-device sarek-run %s --entry own --input '[1, 2]' | FileCheck %s --check-prefix=OWN
// OWN: {{^}}[2, 4]{{$}}
// RUN: %on-each-compiled-device not sarek-run %s --entry spread --input '[1, 2]' 2>&1 | FileCheck %s --check-prefix=SPREAD
!Open = memref<2xi32, strided<[?], offset: ?>>
!Spread = memref<2xi32, strided<[1000]>>
func.func private @double(%xs: !Vector, %via: !Open, %i: index) {
  %x = memref.load %xs[%i] : !Vector
  memref.store %x, %via[%i] : !Open
  %y = memref.load %via[%i] : !Open
  %sum = arith.addi %x, %y : i32
  memref.store %sum, %xs[%i] : !Vector
  return
}
sarek.kernel @through_open(%xs: !Vector) {
  %i = sarek.global_id x
  %via = memref.alloca()[%i, %i] : !Open
  func.call @double(%xs, %via, %i) : (!Vector, !Open, index) -> ()
  sarek.return
}
sarek.kernel @through_spread(%xs: !Vector) {
  %i = sarek.global_id x
  // SPREAD: layouts.mlir:[[@LINE+1]]:13: error: the memref has stride 1, not 1000
  %spread = memref.alloca() : !Spread
  %via = memref.cast %spread : !Spread to !Open
  func.call @double(%xs, %via, %i) : (!Vector, !Open, index) -> ()
  sarek.return
}
func.func @own(%xs: !Vector) -> !Vector {
  %c2 = arith.constant 2 : index
  sarek.launch @through_open range(%c2) args(%xs : !Vector)
  return %xs : !Vector
}
func.func @spread(%xs: !Vector) -> !Vector {
  %c2 = arith.constant 2 : index
  sarek.launch @through_spread range(%c2) args(%xs : !Vector)
  return %xs : !Vector
}

// Tail calls pass on a view of any layout.
// RUN: %on-each-device sarek-run %s --entry odd_places --input '[1, 2, 3, 4]' --input 2 | FileCheck %s --check-prefix=TAIL
// TAIL: {{^}}[2, 4]{{$}}
!Odd = memref<2xi32, strided<[2], offset: 1>>
func.func @odd_places(%xs: !Vector, %left: index) -> !Odd {
  %odd = memref.subview %xs[1] [2] [2] : !Vector to !Odd
  %last = func.call @count_down(%xs, %odd, %left) : (!Vector, !Odd, index) -> !Odd
  return %last : !Odd
}
func.func private @count_down(%xs: !Vector, %odd: !Odd, %left: index) -> !Odd {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is_done = arith.cmpi eq, %left, %c0 : index
  %last = scf.if %is_done -> !Odd {
    scf.yield %odd : !Odd
  } else {
    %fewer = arith.subi %left, %c1 : index
    %next = func.call @odd_places(%xs, %fewer) : (!Vector, index) -> !Odd
    scf.yield %next : !Odd
  }
  return %last : !Odd
}
