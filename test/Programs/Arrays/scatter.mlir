// `scatter` and `hist`.

!Shape = !sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Empty>

// Indices out of range are dropped, not wrapped, and the argument is left as it was.
// RUN: %on-each-device sarek-run %s --entry dropped --input '[1, 2, 3]' --input '[-1, 2, 1099511627776, 3, 4294967296, 0]' --input '[10, 20, 30, 40, 50, 60]' --repeat 2 | FileCheck %s --match-full-lines --check-prefix=DROPPED
// DROPPED: [60, 2, 20]
// DROPPED-NEXT: [61, 2, 23]
// DROPPED-NEXT: [1, 2, 3]
// RUN: %on-each-device sarek-run %s --entry dropped --input '[]' --input '[0]' --input '[1]' | FileCheck %s --match-full-lines --check-prefix=EMPTY
// EMPTY-COUNT-3: []
// RUN: %on-each-device not sarek-run %s --entry dropped --input '[1]' --input '[0]' --input '[1, 2]' 2>&1 | FileCheck %s --check-prefix=LENGTHS
func.func @dropped(%into: tensor<?xi32>, %at: tensor<?xi64>, %x: tensor<?xi32>)
    -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %zero = arith.constant 0 : i32
  // LENGTHS: scatter.mlir:[[@LINE+1]]:14: error: arrays have different lengths, 1 and 2{{$}}
  %written = sarek.scatter into(%into : tensor<?xi32>) at(%at : tensor<?xi64>) ins(%x : tensor<?xi32>)
  %added = sarek.hist into(%into : tensor<?xi32>) at(%at : tensor<?xi64>) ins(%x : tensor<?xi32>)
      neutral(%zero : i32) (%l: i32, %r: i32) {
    %sum = arith.addi %l, %r : i32
    sarek.yield %sum : i32
  }
  return %written, %added, %into : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>
}

// A column out of range does not land in the next row.
// RUN: %on-each-device sarek-run %s --entry grid --input '[[Empty, Empty], [Empty, Empty]]' --input '[0, 0, 1, 1]' --input '[1, 2, 0, -1]' --input '[Circle(1), Circle(2), Rect(3, 4), Circle(5)]' | FileCheck %s --match-full-lines --check-prefix=GRID
// GRID: {{\[}}[Empty, Circle(1.0)], [Rect(3.0, 4.0), Empty]]
func.func @grid(%into: tensor<?x?x!Shape>, %i: tensor<?xi8>, %j: tensor<?xindex>, %x: tensor<?x!Shape>)
    -> tensor<?x?x!Shape> {
  %r = sarek.scatter into(%into : tensor<?x?x!Shape>) at(%i, %j : tensor<?xi8>, tensor<?xindex>)
      ins(%x : tensor<?x!Shape>)
  return %r : tensor<?x?x!Shape>
}

// RUN: %on-each-device sarek-run %s --entry rows --input '[[1, 1], [2, 2], [3, 3]]' --input '[2, 7, 0]' --input '[[4, 5], [6, 7], [8, 9]]' | FileCheck %s --match-full-lines --check-prefix=ROWS
// ROWS: {{\[}}[8, 9], [2, 2], [4, 5]]
// ROWS-NEXT: {{\[}}[9, 10], [2, 2], [7, 8]]
// RUN: %on-each-device sarek-run %s --entry rows --input '[[1, 1]]' --input '[]' --input '[]' | FileCheck %s --match-full-lines --check-prefix=NO-ROWS
// NO-ROWS-COUNT-2: {{\[}}[1, 1]]
// RUN: %on-each-device not sarek-run %s --entry rows --input '[[1, 1]]' --input '[0]' --input '[[1, 2, 3]]' 2>&1 | FileCheck %s --check-prefix=WIDE
func.func @rows(%into: tensor<?x?xi32>, %at: tensor<?xi32>, %x: tensor<?x?xi32>)
    -> (tensor<?x?xi32>, tensor<?x?xi32>) {
  // WIDE: scatter.mlir:[[@LINE+1]]:14: error: arrays have different lengths, 3 and 2{{$}}
  %written = sarek.scatter into(%into : tensor<?x?xi32>) at(%at : tensor<?xi32>) ins(%x : tensor<?x?xi32>)
  %zero = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %width = tensor.dim %into, %c1 : tensor<?x?xi32>
  %zeros = sarek.replicate %width, %zero : i32
  %added = sarek.hist into(%into : tensor<?x?xi32>) at(%at : tensor<?xi32>) ins(%x : tensor<?x?xi32>)
      neutral(%zeros : tensor<?xi32>) (%l: tensor<?xi32>, %r: tensor<?xi32>) {
    %sum = arith.addi %l, %r : tensor<?xi32>
    sarek.yield %sum : tensor<?xi32>
  }
  return %written, %added : tensor<?x?xi32>, tensor<?x?xi32>
}

// Rows are complex numbers, whose product is not element-wise.
// RUN: %on-each-device sarek-run %s --entry products --input '[[1, 0], [2, 0]]' --input '[0, 1, 0, 9]' --input '[[0, 1], [1, 1], [2, 1], [5, 5]]' | FileCheck %s --match-full-lines --check-prefix=PRODUCTS
// PRODUCTS: {{\[}}[-1, 2], [2, 2]]
func.func @products(%into: tensor<?x2xi32>, %at: tensor<?xi32>, %x: tensor<?x2xi32>) -> tensor<?x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant dense<[1, 0]> : tensor<2xi32>
  %products = sarek.hist into(%into : tensor<?x2xi32>) at(%at : tensor<?xi32>) ins(%x : tensor<?x2xi32>)
      neutral(%one : tensor<2xi32>) (%l: tensor<2xi32>, %r: tensor<2xi32>) {
    %a = tensor.extract %l[%c0] : tensor<2xi32>
    %b = tensor.extract %l[%c1] : tensor<2xi32>
    %c = tensor.extract %r[%c0] : tensor<2xi32>
    %d = tensor.extract %r[%c1] : tensor<2xi32>
    %ac = arith.muli %a, %c : i32
    %bd = arith.muli %b, %d : i32
    %ad = arith.muli %a, %d : i32
    %bc = arith.muli %b, %c : i32
    %real = arith.subi %ac, %bd : i32
    %imaginary = arith.addi %ad, %bc : i32
    %product = tensor.from_elements %real, %imaginary : tensor<2xi32>
    sarek.yield %product : tensor<2xi32>
  }
  return %products : tensor<?x2xi32>
}

// Sums of rows and counts in one hist take a few launches, not some for each value.
// RUN: %on-each-device sarek-run %s --entry clusters --input '[[0, 0], [1, 1]]' --input '[0, 5]' --input '[1, 0, 1, 1, 0, 1]' --input '[[1, 2], [3, 4], [5, 6], [7, 8], [9, 10], [11, 12]]' --input '[0, 0]' --report %t.json | FileCheck %s --match-full-lines --check-prefix=CLUSTERS && FileCheck %s --check-prefix=FEW < %t.json
// CLUSTERS: {{\[}}[12, 14], [25, 29]]
// CLUSTERS-NEXT: [2, 9]
// FEW: "launches": {{[0-8],?$}}
func.func @clusters(%sums: tensor<?x?xi32>, %counts: tensor<?xi32>, %at: tensor<?xi32>,
                    %points: tensor<?x?xi32>, %zeros: tensor<?xi32>) -> (tensor<?x?xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = tensor.dim %at, %c0 : tensor<?xi32>
  %ones = sarek.replicate %n, %one : i32
  %both:2 = sarek.hist into(%sums, %counts : tensor<?x?xi32>, tensor<?xi32>) at(%at : tensor<?xi32>)
      ins(%points, %ones : tensor<?x?xi32>, tensor<?xi32>) neutral(%zeros, %zero : tensor<?xi32>, i32)
      (%l: tensor<?xi32>, %a: i32, %r: tensor<?xi32>, %b: i32) {
    %sum = arith.addi %l, %r : tensor<?xi32>
    %count = arith.addi %a, %b : i32
    sarek.yield %sum, %count : tensor<?xi32>, i32
  }
  return %both#0, %both#1 : tensor<?x?xi32>, tensor<?xi32>
}
