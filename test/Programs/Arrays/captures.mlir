// Operators and neutral values that are computed from the values around them.

// The neutral value depends on whether there are elements.
// RUN: %on-each-device sarek-run %s --entry max_or_zero --input '[]' | FileCheck %s --match-full-lines --check-prefix=ZERO
// RUN: %on-each-device sarek-run %s --entry max_or_zero --input '[-7, -3]' | FileCheck %s --match-full-lines --check-prefix=MAX
// ZERO: 0
// MAX: -3
func.func @max_or_zero(%x: tensor<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %least = arith.constant -2147483648 : i32
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %empty = arith.cmpi eq, %n, %c0 : index
  %start = arith.select %empty, %zero, %least : i32
  %max = sarek.reduce ins(%x : tensor<?xi32>) neutral(%start : i32) (%l: i32, %r: i32) {
    %m = arith.maxsi %l, %r : i32
    sarek.yield %m : i32
  }
  return %max : i32
}

// A map and the operator that it fuses with compute the same value.
// RUN: %on-each-device sarek-run %s --entry capped --input '[1, 20, 3]' --input 3 | FileCheck %s --match-full-lines --check-prefix=CAPPED
// CAPPED: 9.0
func.func @capped(%x: tensor<?xf32>, %root: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %low = sarek.map ins(%x : tensor<?xf32>) -> tensor<?xf32> (%a: f32) {
    %cap = arith.mulf %root, %root : f32
    %m = arith.minimumf %a, %cap : f32
    sarek.yield %m : f32
  }
  %sum = sarek.reduce ins(%low : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    %cap = arith.mulf %root, %root : f32
    %s = arith.addf %l, %r : f32
    %m = arith.minimumf %s, %cap : f32
    sarek.yield %m : f32
  }
  return %sum : f32
}

// Each operator reads its modulus, as the map does. With no elements, none can fail to.
// RUN: %on-each-device sarek-run %s --entry modular --input '[1, 7, 3, 6]' --input '[5]' | FileCheck %s --match-full-lines --check-prefix=MODULAR
// MODULAR: 2
// MODULAR-NEXT: [1, 3, 1, 2]
// MODULAR-NEXT: [0, 2, 2]
// RUN: %on-each-device sarek-run %s --entry modular --input '[]' --input '[]' | FileCheck %s --match-full-lines --check-prefix=EMPTY
// EMPTY: 0
// EMPTY-NEXT: []
// EMPTY-NEXT: [0, 0, 0]
// RUN: %on-each-device not sarek-run %s --entry modular --input '[1, 2]' --input '[0]' 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: error: integer division of {{[0-9]+}} by zero
func.func @modular(%x: tensor<?xi32>, %moduli: tensor<?xi32>) -> (i32, tensor<?xi32>, tensor<?xi32>) {
  %zero = arith.constant 0 : i32
  %zeros = arith.constant dense<0> : tensor<3xi32>
  %small = sarek.map ins(%x : tensor<?xi32>) -> tensor<?xi32> (%a: i32) {
    %s = func.call @add(%a, %zero, %moduli) : (i32, i32, tensor<?xi32>) -> i32
    sarek.yield %s : i32
  }
  %sums = sarek.scan ins(%small : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = func.call @add(%l, %r, %moduli) : (i32, i32, tensor<?xi32>) -> i32
    sarek.yield %s : i32
  }
  %sum = sarek.reduce ins(%small : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = func.call @add(%l, %r, %moduli) : (i32, i32, tensor<?xi32>) -> i32
    sarek.yield %s : i32
  }
  %bins = sarek.hist into(%zeros : tensor<3xi32>) at(%small : tensor<?xi32>) ins(%small : tensor<?xi32>)
      neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = func.call @add(%l, %r, %moduli) : (i32, i32, tensor<?xi32>) -> i32
    sarek.yield %s : i32
  }
  %any = tensor.cast %bins : tensor<3xi32> to tensor<?xi32>
  return %sum, %sums, %any : i32, tensor<?xi32>, tensor<?xi32>
}

// Each row has a modulus of its own, which is 0 in the rows that are empty.
// RUN: %on-each-device sarek-run %s --entry rows --input '[4, 0, 3, 0, 100]' | FileCheck %s --match-full-lines --check-prefix=ROWS
// ROWS: [2, 0, 0, 0, 50]
func.func @rows(%lengths: tensor<?xi32>) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %sums = sarek.map ins(%lengths : tensor<?xi32>) -> tensor<?xi32> (%length: i32) {
    %n = arith.index_cast %length : i32 to index
    %row = sarek.iota %n : tensor<?xi32>
    %sum = sarek.reduce ins(%row : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
      %s = arith.addi %l, %r : i32
      %m = arith.remui %s, %length : i32
      sarek.yield %m : i32
    }
    sarek.yield %sum : i32
  }
  return %sums : tensor<?xi32>
}

func.func private @add(%l: i32, %r: i32, %moduli: tensor<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %modulus = tensor.extract %moduli[%c0] : tensor<?xi32>
  %s = arith.addi %l, %r : i32
  %m = arith.remui %s, %modulus : i32
  return %m : i32
}
