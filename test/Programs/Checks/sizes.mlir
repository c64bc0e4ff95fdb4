// Lengths that disagree, and sizes that no array can have.

// RUN: %on-each-device not sarek-run %s --entry map --input '[1, 2, 3]' --input '[1, 2]' 2>&1 | FileCheck %s --check-prefix=MAP
func.func @map(%x: tensor<?xi32>, %unused: tensor<?xi32>) -> tensor<?xi32> {
  // MAP: sizes.mlir:[[@LINE+1]]:8: error: arrays have different lengths, 3 and 2{{$}}
  %r = sarek.map ins(%x, %unused : tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32> (%a: i32, %b: i32) {
    sarek.yield %a : i32
  }
  return %r : tensor<?xi32>
}

// RUN: %on-each-device not sarek-run %s --entry reduce --input '[]' --input '[1]' 2>&1 | FileCheck %s --check-prefix=REDUCE
func.func @reduce(%x: tensor<?xi32>, %y: tensor<?xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  // REDUCE: sizes.mlir:[[@LINE+1]]:10: error: arrays have different lengths, 0 and 1{{$}}
  %r:2 = sarek.reduce ins(%x, %y : tensor<?xi32>, tensor<?xi32>)
      neutral(%zero, %zero : i32, i32) (%a: i32, %b: i32, %c: i32, %d: i32) {
    %first = arith.addi %a, %c : i32
    %second = arith.addi %b, %d : i32
    sarek.yield %first, %second : i32, i32
  }
  return %r#0 : i32
}

// RUN: %on-each-device not sarek-run %s --entry elementwise --input '[[1, 2]]' --input '[[1, 2, 3]]' 2>&1 | FileCheck %s --check-prefix=COLUMNS
func.func @elementwise(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // COLUMNS: sizes.mlir:[[@LINE+1]]:8: error: arrays have different lengths, 2 and 3{{$}}
  %r = arith.addf %x, %y : tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// RUN: %on-each-device not sarek-run %s --entry cast --input '[1, 2]' 2>&1 | FileCheck %s --check-prefix=CAST
func.func @cast(%x: tensor<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  // CAST: sizes.mlir:[[@LINE+1]]:12: error: arrays have different lengths, 2 and 3{{$}}
  %three = tensor.cast %x : tensor<?xi32> to tensor<3xi32>
  %n = tensor.dim %three, %c0 : tensor<3xi32>
  return %n : index
}

// RUN: %on-each-device not sarek-run %s --entry static_result --input '[1, 2]' 2>&1 | FileCheck %s --check-prefix=STATIC
func.func @static_result(%x: tensor<?xi32>) -> tensor<3xi32> {
  // STATIC: sizes.mlir:[[@LINE+1]]:8: error: arrays have different lengths, 2 and 3{{$}}
  %r = sarek.map ins(%x : tensor<?xi32>) -> tensor<3xi32> (%a: i32) {
    sarek.yield %a : i32
  }
  return %r : tensor<3xi32>
}

// RUN: %on-each-device not sarek-run %s --entry iota --input -2 2>&1 | FileCheck %s --check-prefix=IOTA
func.func @iota(%n: index) -> i32 {
  %zero = arith.constant 0 : i32
  // IOTA: sizes.mlir:[[@LINE+1]]:14: error: size -2 is negative{{$}}
  %numbers = sarek.iota %n : tensor<?xi32>
  %sum = sarek.reduce ins(%numbers : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  return %sum : i32
}

// The bytes of the last size do not fit in 64 bits.
// RUN: %on-each-device not sarek-run %s --entry replicate --input -1 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: %on-each-device not sarek-run %s --entry replicate --input 1000000000000000 2>&1 | FileCheck %s --check-prefix=MEMORY
// RUN: %on-each-device not sarek-run %s --entry replicate --input 2305843009213693953 2>&1 | FileCheck %s --check-prefix=OVERFLOW
func.func @replicate(%n: index) -> tensor<?xindex> {
  // NEGATIVE: sizes.mlir:[[@LINE+3]]:13: error: size -1 is negative{{$}}
  // MEMORY: sizes.mlir:[[@LINE+2]]:13: error: out of memory: cannot allocate 8000000000000000 bytes
  // OVERFLOW: sizes.mlir:[[@LINE+1]]:13: error: out of memory: the array's size in bytes does not fit in 64 bits
  %copies = sarek.replicate %n, %n : index
  return %copies : tensor<?xindex>
}
