// RUN: %on-each-device sarek-run %s --entry records --input '[3, -1, 3, 0]' --input '[{x: 1, y: 2}, {x: 3, y: 4}, {x: 5, y: 6}, {x: 7, y: 8}]' | FileCheck %s --check-prefix=RECORDS
// RECORDS: [{x: 3, y: 4}, {x: 7, y: 8}, {x: 1, y: 2}, {x: 5, y: 6}]
!Point = !sarek.record<"Point", x: i8, y: i64>
func.func @records(%keys: tensor<4xindex>, %points: tensor<?x!Point>) -> tensor<?x!Point> {
  %sorted:2 = sarek.sort ins(%keys, %points : tensor<4xindex>, tensor<?x!Point>)
  return %sorted#1 : tensor<?x!Point>
}

// RUN: %on-each-device not sarek-run %s --entry records --input '[3, -1, 3, 0]' --input '[{x: 1, y: 2}]' 2>&1 | FileCheck %s --check-prefix=LENGTHS
// LENGTHS: sort-and-hist.mlir:5:{{.*}} error: {{.*}}4 and 1

// Each element sorts a list of its own length.
// RUN: %on-each-device sarek-run %s --entry medians --input '[9, 2, 7, 4, 4, 8, 1]' | FileCheck %s --check-prefix=MEDIANS
// MEDIANS: [9, 9, 7, 7, 4, 7, 4]
func.func @medians(%x: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %ends = sarek.iota %n : tensor<?xindex>
  %medians = sarek.map ins(%ends : tensor<?xindex>) -> tensor<?xi32> (%last: index) {
    %length = arith.addi %last, %c1 : index
    %front = tensor.extract_slice %x[0] [%length] [1] : tensor<?xi32> to tensor<?xi32>
    %sorted = sarek.sort ins(%front : tensor<?xi32>)
    %middle = arith.shrui %length, %c1 : index
    %median = tensor.extract %sorted[%middle] : tensor<?xi32>
    sarek.yield %median : i32
  }
  return %medians : tensor<?xi32>
}

// The operator has a check, and the keys are also a result.
// RUN: %on-each-device sarek-run %s --entry checked --input 1000 --input 3 --input 334 | FileCheck %s --check-prefix=FEW
// RUN: %on-each-device sarek-run %s --entry checked --input 5 --input 4 --input 2 | FileCheck %s --check-prefix=MANY
// RUN: %on-each-device not sarek-run %s --entry checked --input 1000 --input 3 --input 333 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: %on-each-device not sarek-run %s --entry checked --input 5 --input 4 --input 1 2>&1 | FileCheck %s --check-prefix=FULL
// FEW: [334, 333, 333]
// FEW-NEXT: [0, 1, 2, 0,
// MANY: [2, 1, 1, 1]
// MANY-NEXT: [0, 1, 2, 3, 0]
// FULL: error: assertion failed: a bin is full
func.func @checked(%n: index, %bins: index, %most: index) -> (tensor<?xindex>, tensor<?xindex>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %points = sarek.iota %n : tensor<?xindex>
  %keys = sarek.map ins(%points : tensor<?xindex>) -> tensor<?xindex> (%i: index) {
    %key = arith.remui %i, %bins : index
    sarek.yield %key : index
  }
  %ones = sarek.replicate %n, %one : index
  %zeros = sarek.replicate %bins, %zero : index
  %counts = sarek.hist into(%zeros : tensor<?xindex>) at(%keys : tensor<?xindex>)
      ins(%ones : tensor<?xindex>) neutral(%zero : index) (%l: index, %r: index) {
    %sum = arith.addi %l, %r : index
    %fits = arith.cmpi sle, %sum, %most : index
    cf.assert %fits, "a bin is full"
    sarek.yield %sum : index
  }
  return %counts, %keys : tensor<?xindex>, tensor<?xindex>
}

// Two histograms, which share a loop, and a sum read the same keys.
// RUN: %on-each-device sarek-run %s --entry several --input '[1, 0, 1, 2, 1, 0, 2, 2, 1, 1, 0, 5, 1]' | FileCheck %s --check-prefix=SEVERAL
// SEVERAL: [0, 6, 6]
// SEVERAL-NEXT: [false, false, false]
// SEVERAL-NEXT: 17
func.func @several(%keys: tensor<?xi32>) -> (tensor<3xi32>, tensor<3xi1>, i32) {
  %zero = arith.constant 0 : i32
  %true = arith.constant true
  %zeros = arith.constant dense<0> : tensor<3xi32>
  %trues = arith.constant dense<true> : tensor<3xi1>
  %sums = sarek.hist into(%zeros : tensor<3xi32>) at(%keys : tensor<?xi32>)
      ins(%keys : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %sum = arith.addi %l, %r : i32
    sarek.yield %sum : i32
  }
  %negative = sarek.map ins(%keys : tensor<?xi32>) -> tensor<?xi1> (%key: i32) {
    %below = arith.cmpi slt, %key, %zero : i32
    sarek.yield %below : i1
  }
  %all = sarek.hist into(%trues : tensor<3xi1>) at(%keys : tensor<?xi32>)
      ins(%negative : tensor<?xi1>) neutral(%true : i1) (%l: i1, %r: i1) {
    %both = arith.andi %l, %r : i1
    sarek.yield %both : i1
  }
  %total = sarek.reduce ins(%keys : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %sum = arith.addi %l, %r : i32
    sarek.yield %sum : i32
  }
  return %sums, %all, %total : tensor<3xi32>, tensor<3xi1>, i32
}
