// `stream` gives the same results however its input is cut.

// Running sums, each chunk starting from the total of those before it.
// RUN: %on-each-device sarek-run %s --entry sums --input 5 | FileCheck %s --match-full-lines --check-prefix=SHORT
// SHORT: 10
// SHORT-NEXT: [0, 1, 3, 6, 10]
// RUN: %on-each-device sarek-run %s --entry sums --input 0 | FileCheck %s --match-full-lines --check-prefix=EMPTY
// EMPTY: 0
// EMPTY-NEXT: []
// RUN: %on-each-device sarek-run %s --entry sums --input 65539 | FileCheck %s --match-full-lines --check-prefix=LONG
// LONG: 2147647491
// LONG-NEXT: [0, 1, 3, {{.*}}, 2147581953, 2147647491]
func.func @sums(%n: index) -> (i64, tensor<?xi64>) {
  %zero = arith.constant 0 : i64
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = sarek.iota %n : tensor<?xi64>
  %total, %sums = sarek.stream ins(%x : tensor<?xi64>) init(%zero : i64) -> tensor<?xi64>
      (%chunk: tensor<?xi64>, %before: i64) {
    %within = sarek.scan ins(%chunk : tensor<?xi64>) neutral(%zero : i64) (%l: i64, %r: i64) {
      %sum = arith.addi %l, %r : i64
      sarek.yield %sum : i64
    }
    %moved = sarek.map ins(%within : tensor<?xi64>) -> tensor<?xi64> (%a: i64) {
      %sum = arith.addi %before, %a : i64
      sarek.yield %sum : i64
    }
    %length = tensor.dim %chunk, %c0 : tensor<?xi64>
    %end = arith.subi %length, %c1 : index
    %after = tensor.extract %moved[%end] : tensor<?xi64>
    sarek.yield %after, %moved : i64, tensor<?xi64>
  }
  return %total, %sums : i64, tensor<?xi64>
}

// RUN: %on-each-device sarek-run %s --entry rows --input '[[1, 2], [3, 4], [5, 6], [7, 8]]' | FileCheck %s --match-full-lines --check-prefix=ROWS
// ROWS: {{\[}}[2, 4], [6, 8], [10, 12], [14, 16]]
func.func @rows(%x: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %doubled = sarek.stream ins(%x : tensor<?x?xi32>) init() -> tensor<?x?xi32> (%chunk: tensor<?x?xi32>) {
    %sum = arith.addi %chunk, %chunk : tensor<?x?xi32>
    sarek.yield %sum : tensor<?x?xi32>
  }
  return %doubled : tensor<?x?xi32>
}

// RUN: %on-each-device not sarek-run %s --entry short --input '[1]' 2>&1 | FileCheck %s --check-prefix=PIECE
func.func @short(%x: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  // PIECE: stream.mlir:[[@LINE+1]]:13: error: arrays have different lengths, 0 and 1{{$}}
  %joined = sarek.stream ins(%x : tensor<?xi32>) init() -> tensor<?xi32> (%chunk: tensor<?xi32>) {
    %nothing = sarek.iota %c0 : tensor<?xi32>
    sarek.yield %nothing : tensor<?xi32>
  }
  return %joined : tensor<?xi32>
}

func.func private @rejoin(%x: tensor<?xi32>) -> tensor<?xi32> {
  %same = sarek.stream ins(%x : tensor<?xi32>) init() -> tensor<?xi32> (%chunk: tensor<?xi32>) {
    sarek.yield %chunk : tensor<?xi32>
  }
  return %same : tensor<?xi32>
}

// The input is what the memref held when it was copied.
// RUN: %on-each-device sarek-run %s --entry copied --input '[1, 2]' | FileCheck %s --match-full-lines --check-prefix=COPIED
// COPIED: [1, 2]
func.func @copied(%m: memref<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %x = bufferization.to_tensor %m : memref<?xi32> to tensor<?xi32>
  memref.store %nine, %m[%c0] : memref<?xi32>
  %same = func.call @rejoin(%x) : (tensor<?xi32>) -> tensor<?xi32>
  return %same : tensor<?xi32>
}

// A map that makes only the front of the input does not run past its end.
// RUN: %on-each-device sarek-run %s --entry front --input 2 --input '[8, 9]' | FileCheck %s --match-full-lines --check-prefix=FRONT
// FRONT: [0, 1, 8, 9]
func.func @front(%n: index, %back: tensor<?xi32>) -> tensor<?xi32> {
  %is = sarek.iota %n : tensor<?xindex>
  %front = sarek.map ins(%is : tensor<?xindex>) -> tensor<?xi32> (%i: index) {
    %left = arith.subi %n, %i : index
    %quotient = arith.divui %i, %left : index
    %narrow = arith.index_cast %quotient : index to i32
    sarek.yield %narrow : i32
  }
  %x = tensor.concat dim(0) %front, %back : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %same = func.call @rejoin(%x) : (tensor<?xi32>) -> tensor<?xi32>
  return %same : tensor<?xi32>
}
