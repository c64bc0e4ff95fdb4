// Programs whose meaning a careless fusion would change.

// A map sees the finished maximum.
// RUN: %on-each-device sarek-run %s --entry normalize --input '[1, 4, 2]' | FileCheck %s --match-full-lines --check-prefix=NORMALIZED
// NORMALIZED: [0.25, 1.0, 0.5]
func.func @normalize(%x: tensor<?xf32>) -> tensor<?xf32> {
  %lowest = arith.constant 0xFF800000 : f32
  %max = sarek.reduce ins(%x : tensor<?xf32>) neutral(%lowest : f32) (%l: f32, %r: f32) {
    %s = arith.maximumf %l, %r : f32
    sarek.yield %s : f32
  }
  %r = sarek.map ins(%x : tensor<?xf32>) -> tensor<?xf32> (%a: f32) {
    %q = arith.divf %a, %max : f32
    sarek.yield %q : f32
  }
  return %r : tensor<?xf32>
}

// A scan is read backwards, by a map and by the host.
// RUN: %on-each-device sarek-run %s --entry reverse_scan --input '[1, 2, 3, 4]' | FileCheck %s --match-full-lines --check-prefix=REVERSED
// REVERSED: [10, 6, 3, 1]
// REVERSED-NEXT: 10
func.func @reverse_scan(%x: tensor<?xi32>) -> (tensor<?xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %sums = sarek.scan ins(%x : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  %n = tensor.dim %sums, %c0 : tensor<?xi32>
  %end = arith.subi %n, %c1 : index
  %indices = sarek.iota %n : tensor<?xindex>
  %reversed = sarek.map ins(%indices : tensor<?xindex>) -> tensor<?xi32> (%i: index) {
    %j = arith.subi %end, %i : index
    %sum = tensor.extract %sums[%j] : tensor<?xi32>
    sarek.yield %sum : i32
  }
  %last = tensor.extract %sums[%end] : tensor<?xi32>
  return %reversed, %last : tensor<?xi32>, i32
}

// Scans feed a scan and a reduction, and what lies between is returned too.
// RUN: %on-each-device sarek-run %s --entry chain --input '[1, 2, 3, 4]' | FileCheck %s --match-full-lines --check-prefix=CHAIN
// CHAIN: [1, 4, 9, 16]
// CHAIN-NEXT: [1, 5, 14, 30]
// CHAIN-NEXT: [0, 1, 6, 20]
// CHAIN-NEXT: 27
func.func @chain(%x: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, i32) {
  %zero = arith.constant 0 : i32
  %squares = arith.muli %x, %x : tensor<?xi32>
  %once = sarek.scan ins(%squares : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  %twice = sarek.scan exclusive ins(%once : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  %sum = sarek.reduce ins(%twice : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  return %squares, %once, %twice, %sum : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, i32
}

// The second reduction runs over the same array, but needs the first through a scalar op.
// RUN: %on-each-device sarek-run %s --entry spread --input '[1, 2, 3, 6]' | FileCheck %s --match-full-lines --check-prefix=SPREAD
// SPREAD: 14.0
func.func @spread(%x: tensor<4xf64>) -> f64 {
  %zero = arith.constant 0.0 : f64
  %four = arith.constant 4.0 : f64
  %sum = sarek.reduce ins(%x : tensor<4xf64>) neutral(%zero : f64) (%l: f64, %r: f64) {
    %s = arith.addf %l, %r : f64
    sarek.yield %s : f64
  }
  %mean = arith.divf %sum, %four : f64
  %squares = sarek.map ins(%x : tensor<4xf64>) -> tensor<4xf64> (%a: f64) {
    %off = arith.subf %a, %mean : f64
    %square = arith.mulf %off, %off : f64
    sarek.yield %square : f64
  }
  %spread = sarek.reduce ins(%squares : tensor<4xf64>) neutral(%zero : f64) (%l: f64, %r: f64) {
    %s = arith.addf %l, %r : f64
    sarek.yield %s : f64
  }
  return %spread : f64
}

// A map reads its producer at two places, and has a length that a reduction gives.
// RUN: %on-each-device sarek-run %s --entry differences --input '[1, 3, 0, 2]' | FileCheck %s --match-full-lines --check-prefix=STEPS
// STEPS: [8, -9, 4]
func.func @differences(%x: tensor<?xindex>) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %squares = arith.muli %x, %x : tensor<?xindex>
  %n = sarek.reduce ins(%x : tensor<?xindex>) neutral(%c0 : index) (%l: index, %r: index) {
    %s = arith.maxui %l, %r : index
    sarek.yield %s : index
  }
  %indices = sarek.iota %n : tensor<?xindex>
  %steps = sarek.map ins(%indices : tensor<?xindex>) -> tensor<?xindex> (%i: index) {
    %j = arith.addi %i, %c1 : index
    %here = tensor.extract %squares[%i] : tensor<?xindex>
    %next = tensor.extract %squares[%j] : tensor<?xindex>
    %step = arith.subi %next, %here : index
    sarek.yield %step : index
  }
  return %steps : tensor<?xindex>
}

// A narrow `iota` wraps, even where it is never stored.
// RUN: %on-each-device sarek-run %s --entry narrow_iota --input 300 | FileCheck %s --match-full-lines --check-prefix=WRAPPED
// WRAPPED: 818
func.func @narrow_iota(%n: index) -> i64 {
  %zero = arith.constant 0 : i64
  %bytes = sarek.iota %n : tensor<?xi8>
  %wide = arith.extsi %bytes : tensor<?xi8> to tensor<?xi64>
  %sum = sarek.reduce ins(%wide : tensor<?xi64>) neutral(%zero : i64) (%l: i64, %r: i64) {
    %s = arith.addi %l, %r : i64
    sarek.yield %s : i64
  }
  return %sum : i64
}

// Results may be arguments, constants, generated arrays, or each other.
// RUN: %on-each-device sarek-run %s --entry results --input '[4, 5]' --input 3 | FileCheck %s --match-full-lines --check-prefix=RESULTS
// RESULTS: [4, 5]
// RESULTS-NEXT: [4, 5]
// RESULTS-NEXT: [1, 2]
// RESULTS-NEXT: [0, 1, 2]
// RESULTS-NEXT: [0, 1, 2]
// RESULTS-NEXT: [3, 3, 3]
func.func @results(%x: tensor<?xi32>, %n: index) -> (tensor<?xi32>, tensor<?xi32>, tensor<2xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xindex>) {
  %constant = arith.constant dense<[1, 2]> : tensor<2xi32>
  %numbers = sarek.iota %n : tensor<?xi32>
  %copies = sarek.replicate %n, %n : index
  return %x, %x, %constant, %numbers, %numbers, %copies : tensor<?xi32>, tensor<?xi32>, tensor<2xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xindex>
}
