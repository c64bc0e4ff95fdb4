// `filter` keeps order, and drops the elements of all its inputs together.

!Pair = !sarek.tuple<i8, f64>

// RUN: %on-each-device sarek-run %s --entry together --input '[3, -1, 0, 7]' --input '[(1, 0.5), (2, 1.5), (3, 2.5), (4, 3.5)]' --input '[[1, 2], [3, 4], [5, 6], [7, 8]]' | FileCheck %s --match-full-lines --check-prefix=SOME
// SOME: [3, 7]
// SOME-NEXT: [(1, 0.5), (4, 3.5)]
// SOME-NEXT: {{\[}}[1, 2], [7, 8]]
// SOME-NEXT: 2
// RUN: %on-each-device sarek-run %s --entry together --input '[]' --input '[]' --input '[]' | FileCheck %s --match-full-lines --check-prefix=NONE
// NONE-COUNT-3: []
// NONE-NEXT: 0
// RUN: %on-each-device not sarek-run %s --entry together --input '[1]' --input '[]' --input '[[1]]' 2>&1 | FileCheck %s --check-prefix=LENGTHS
func.func @together(%x: tensor<?xi32>, %pairs: tensor<?x!Pair>, %rows: tensor<?x?xi16>)
    -> (tensor<?xi32>, tensor<?x!Pair>, tensor<?x?xi16>, index) {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  // LENGTHS: filter.mlir:[[@LINE+1]]:13: error: arrays have different lengths, 1 and 0{{$}}
  %kept:3 = sarek.filter ins(%x, %pairs, %rows : tensor<?xi32>, tensor<?x!Pair>, tensor<?x?xi16>)
      (%a: i32, %pair: !Pair, %row: tensor<?xi16>) {
    %keep = arith.cmpi sgt, %a, %zero : i32
    sarek.yield %keep : i1
  }
  %count = tensor.dim %kept#0, %c0 : tensor<?xi32>
  return %kept#0, %kept#1, %kept#2, %count : tensor<?xi32>, tensor<?x!Pair>, tensor<?x?xi16>, index
}

// RUN: %on-each-device sarek-run %s --entry constant --input '[1, 2, 3]' | FileCheck %s --match-full-lines --check-prefix=CONSTANT
// CONSTANT: [1, 2, 3]
// CONSTANT-NEXT: []
func.func @constant(%x: tensor<3xi32>) -> (tensor<?xi32>, tensor<?xi32>) {
  %all = sarek.filter ins(%x : tensor<3xi32>) (%a: i32) {
    %true = arith.constant true
    sarek.yield %true : i1
  }
  %none = sarek.filter ins(%x : tensor<3xi32>) (%a: i32) {
    %false = arith.constant false
    sarek.yield %false : i1
  }
  return %all, %none : tensor<?xi32>, tensor<?xi32>
}

// A filter and a hist share one loop.
// RUN: %on-each-device sarek-run %s --entry beside_a_hist --input '[1, 0, 1, 1]' | FileCheck %s --match-full-lines --check-prefix=BESIDE
// BESIDE: [1, 1, 1]
// BESIDE-NEXT: [1, 3, 1, 1]
func.func @beside_a_hist(%x: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>) {
  %zero = arith.constant 0 : i32
  %kept = sarek.filter ins(%x : tensor<?xi32>) (%a: i32) {
    %keep = arith.cmpi ne, %a, %zero : i32
    sarek.yield %keep : i1
  }
  %sums = sarek.hist into(%x : tensor<?xi32>) at(%x : tensor<?xi32>) ins(%x : tensor<?xi32>)
      neutral(%zero : i32) (%l: i32, %r: i32) {
    %sum = arith.addi %l, %r : i32
    sarek.yield %sum : i32
  }
  return %kept, %sums : tensor<?xi32>, tensor<?xi32>
}
