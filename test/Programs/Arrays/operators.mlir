// Left stays left, `neutral` is the result of no elements, and several arrays combine together.

// RUN: %on-each-device sarek-run %s --entry affine --input '[2, 3, 1]' --input '[1, 1, 5]' | FileCheck %s --match-full-lines --check-prefix=AFFINE
// AFFINE: [2, 6, 6]
// AFFINE-NEXT: [1, 4, 9]
// AFFINE-NEXT: [0, 1, 4]
// AFFINE-NEXT: 9
// RUN: %on-each-device sarek-run %s --entry affine --input '[]' --input '[]' | FileCheck %s --match-full-lines --check-prefix=EMPTY
// EMPTY: []
// EMPTY-NEXT: []
// EMPTY-NEXT: []
// EMPTY-NEXT: 0
func.func @affine(%scales: tensor<?xi32>, %shifts: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %through:2 = sarek.scan ins(%scales, %shifts : tensor<?xi32>, tensor<?xi32>)
      neutral(%one, %zero : i32, i32) (%a: i32, %b: i32, %c: i32, %d: i32) {
    %both:2 = func.call @compose(%a, %b, %c, %d) : (i32, i32, i32, i32) -> (i32, i32)
    sarek.yield %both#0, %both#1 : i32, i32
  }
  %before:2 = sarek.scan exclusive ins(%scales, %shifts : tensor<?xi32>, tensor<?xi32>)
      neutral(%one, %zero : i32, i32) (%a: i32, %b: i32, %c: i32, %d: i32) {
    %both:2 = func.call @compose(%a, %b, %c, %d) : (i32, i32, i32, i32) -> (i32, i32)
    sarek.yield %both#0, %both#1 : i32, i32
  }
  %all:2 = sarek.reduce ins(%scales, %shifts : tensor<?xi32>, tensor<?xi32>)
      neutral(%one, %zero : i32, i32) (%a: i32, %b: i32, %c: i32, %d: i32) {
    %both:2 = func.call @compose(%a, %b, %c, %d) : (i32, i32, i32, i32) -> (i32, i32)
    sarek.yield %both#0, %both#1 : i32, i32
  }
  return %through#0, %through#1, %before#1, %all#1 : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, i32
}

func.func @compose(%a: i32, %b: i32, %c: i32, %d: i32) -> (i32, i32) {
  %scale = arith.muli %a, %c : i32
  %carried = arith.muli %b, %c : i32
  %shift = arith.addi %carried, %d : i32
  return %scale, %shift : i32, i32
}

// The same three maps over and over, for a million elements.
// RUN: %on-each-compiled-device sarek-run %s --entry repeated --input 1000000 | FileCheck %s --match-full-lines --check-prefix=MILLION
// MILLION: [1, 4, 9, ..., -633053596, -633053591, 1129699342]
// MILLION-NEXT: 1129699342
func.func @repeated(%n: index) -> (tensor<?xi32>, i32) {
  %c3 = arith.constant 3 : index
  %three_scales = arith.constant dense<[5, 3, 1]> : tensor<3xi32>
  %three_shifts = arith.constant dense<[1, 1, 5]> : tensor<3xi32>
  %indices = sarek.iota %n : tensor<?xindex>
  %scales, %shifts = sarek.map ins(%indices : tensor<?xindex>) -> (tensor<?xi32>, tensor<?xi32>) (%i: index) {
    %which = arith.remui %i, %c3 : index
    %scale = tensor.extract %three_scales[%which] : tensor<3xi32>
    %shift = tensor.extract %three_shifts[%which] : tensor<3xi32>
    sarek.yield %scale, %shift : i32, i32
  }
  %r:4 = func.call @affine(%scales, %shifts) : (tensor<?xi32>, tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, i32)
  return %r#1, %r#3 : tensor<?xi32>, i32
}

// The first of equal maxima wins, with an operator that branches over values of two types.
// RUN: %on-each-device sarek-run %s --entry argmax --input '[1, 7, -2, 7, 3]' | FileCheck %s --match-full-lines --check-prefix=ARGMAX
// ARGMAX: 7.0
// ARGMAX-NEXT: 1
func.func @argmax(%x: tensor<?xf32>) -> (f32, index) {
  %c0 = arith.constant 0 : index
  %lowest = arith.constant 0xFF800000 : f32
  %nowhere = arith.constant -1 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %indices = sarek.iota %n : tensor<?xindex>
  %best:2 = sarek.reduce ins(%x, %indices : tensor<?xf32>, tensor<?xindex>)
      neutral(%lowest, %nowhere : f32, index) (%l: f32, %i: index, %r: f32, %j: index) {
    %is_greater = arith.cmpf ogt, %r, %l : f32
    %winner:2 = scf.if %is_greater -> (f32, index) {
      scf.yield %r, %j : f32, index
    } else {
      scf.yield %l, %i : f32, index
    }
    sarek.yield %winner#0, %winner#1 : f32, index
  }
  return %best#0, %best#1 : f32, index
}

// The operator and its neutral element come from around the op.
// RUN: %on-each-device sarek-run %s --entry modular --input '[3, 4, 5, 6]' --input 7 --input 1 | FileCheck %s --match-full-lines --check-prefix=MODULAR
// MODULAR: [3, 5, 4, 3]
func.func @modular(%x: tensor<?xi64>, %modulus: i64, %one: i64) -> tensor<?xi64> {
  %products = sarek.scan ins(%x : tensor<?xi64>) neutral(%one : i64) (%l: i64, %r: i64) {
    %product = arith.muli %l, %r : i64
    %rest = arith.remui %product, %modulus : i64
    sarek.yield %rest : i64
  }
  return %products : tensor<?xi64>
}

// The copies of an array of rank 0 are the elements of the result.
// RUN: %on-each-device sarek-run %s --entry rank_zero --input 2 --input 2.5 | FileCheck %s --match-full-lines --check-prefix=RANK-ZERO
// RANK-ZERO: [2.5, 2.5]
func.func @rank_zero(%n: index, %x: tensor<f32>) -> tensor<?xf32> {
  %copies = sarek.replicate %n, %x : tensor<f32>
  return %copies : tensor<?xf32>
}

// The operator on each element may ask how long the rows are.
// RUN: %on-each-device sarek-run %s --entry modulo_length --input '[[1, 2, 0], [2, 2, 1]]' --input '[0, 0, 0]' | FileCheck %s --match-full-lines --check-prefix=MODULO
// MODULO: [0, 1, 1]
!Row = tensor<?xindex>
func.func @modulo_length(%rows: tensor<?x?xindex>, %zeros: !Row) -> !Row {
  %c0 = arith.constant 0 : index
  %sums = sarek.reduce ins(%rows : tensor<?x?xindex>) neutral(%zeros : !Row) (%l: !Row, %r: !Row) {
    %both = sarek.map ins(%l, %r : !Row, !Row) -> !Row (%a: index, %b: index) {
      %length = tensor.dim %r, %c0 : !Row
      %sum = arith.addi %a, %b : index
      %rest = arith.remui %sum, %length : index
      sarek.yield %rest : index
    }
    sarek.yield %both : !Row
  }
  return %sums : !Row
}
