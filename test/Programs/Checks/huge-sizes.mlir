// Sizes whose product or sum does not fit in 64 bits, and arrays that no device can hold.

// DEFINE: %{run} = not sarek-run %s --input 4294967296
// RUN: %on-each-device %{run} --entry splat 2>&1 | FileCheck %s --check-prefix=SPLAT
func.func @splat(%n: index) -> tensor<?x?xindex> {
  // SPLAT: huge-sizes.mlir:[[@LINE+1]]:8: error: out of memory
  %r = tensor.splat %n[%n, %n] : tensor<?x?xindex>
  return %r : tensor<?x?xindex>
}

// RUN: %on-each-device %{run} --entry buffer 2>&1 | FileCheck %s --check-prefix=BUFFER
func.func @buffer(%n: index) -> memref<?x?xi8> {
  // BUFFER: huge-sizes.mlir:[[@LINE+1]]:8: error: out of memory
  %r = memref.alloc(%n, %n) : memref<?x?xi8>
  return %r : memref<?x?xi8>
}

// RUN: %on-each-device %{run} --entry constant 2>&1 | FileCheck %s --check-prefix=CONSTANT
func.func @constant(%n: index) -> tensor<1000000000000000xi8> {
  // CONSTANT: huge-sizes.mlir:[[@LINE+1]]:8: error: out of memory
  %r = arith.constant dense<1> : tensor<1000000000000000xi8>
  return %r : tensor<1000000000000000xi8>
}

// The product wraps to the length of the array.
// RUN: %on-each-device %{run} --entry expand --input '[]' 2>&1 | FileCheck %s --check-prefix=EXPAND
func.func @expand(%n: index, %x: tensor<?xi8>) -> i8 {
  %c1 = arith.constant 1 : index
  // EXPAND: huge-sizes.mlir:[[@LINE+1]]:8: error: arrays have different lengths
  %m = tensor.expand_shape %x [[0, 1]] output_shape [%n, %n] : tensor<?xi8> into tensor<?x?xi8>
  %r = tensor.extract %m[%c1, %c1] : tensor<?x?xi8>
  return %r : i8
}

// No element is ever stored.
// RUN: %on-each-device %{run} --entry collapse 2>&1 | FileCheck %s --check-prefix=COLLAPSE
func.func @collapse(%n: index) -> index {
  %c0 = arith.constant 0 : index
  // COLLAPSE: huge-sizes.mlir:{{.*}}: error: {{out of memory|arrays have different lengths}}
  %m = tensor.splat %n[%n, %n] : tensor<?x?xindex>
  %flat = tensor.collapse_shape %m [[0, 1]] : tensor<?x?xindex> into tensor<?xindex>
  %r = tensor.dim %flat, %c0 : tensor<?xindex>
  return %r : index
}

// RUN: %on-each-device not sarek-run %s --entry pad --input 9223372036854775807 --input '[1, 2, 3]' 2>&1 | FileCheck %s --check-prefix=PAD
func.func @pad(%n: index, %x: tensor<?xi8>) -> tensor<?xi8> {
  %zero = arith.constant 0 : i8
  // PAD: huge-sizes.mlir:[[@LINE+1]]:8: error: out of memory
  %r = tensor.pad %x low[%n] high[%n] {
  ^bb0(%i: index):
    tensor.yield %zero : i8
  } : tensor<?xi8> to tensor<?xi8>
  return %r : tensor<?xi8>
}

// RUN: %on-each-device not sarek-run %s --entry concat --input 4611686018427387904 2>&1 | FileCheck %s --check-prefix=CONCAT
func.func @concat(%n: index) -> tensor<?xi8> {
  // CONCAT: huge-sizes.mlir:{{.*}}: error: out of memory
  %x = sarek.iota %n : tensor<?xi8>
  %r = tensor.concat dim(0) %x, %x, %x, %x
      : (tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  return %r : tensor<?xi8>
}

// RUN: %on-each-device not sarek-run %s --entry inner --input '[1, 2305843009213693953]' 2>&1 | FileCheck %s --check-prefix=INNER
func.func @inner(%sizes: tensor<?xindex>) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  // INNER: huge-sizes.mlir:{{.*}}: error: out of memory
  %r = sarek.map ins(%sizes : tensor<?xindex>) -> tensor<?xindex> (%n: index) {
    %x = sarek.iota %n : tensor<?xindex>
    %sorted = sarek.sort descending ins(%x : tensor<?xindex>)
    %first = tensor.extract %sorted[%c0] : tensor<?xindex>
    sarek.yield %first : index
  }
  return %r : tensor<?xindex>
}

// A size may be a product that has wrapped: four times this number is 4.
// RUN: %on-each-device sarek-run %s --entry wrapped --input '[-4611686018427387903]' | FileCheck %s --match-full-lines --check-prefix=WRAPPED
// WRAPPED: [6]
func.func @wrapped(%counts: tensor<?xindex>) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %sums = sarek.map ins(%counts : tensor<?xindex>) -> tensor<?xindex> (%count: index) {
    %n = arith.muli %count, %c4 : index
    %columns = tensor.generate %n {
    ^bb0(%i: index):
      %column = arith.remui %i, %c4 : index
      tensor.yield %column : index
    } : tensor<?xindex>
    %sum = sarek.reduce ins(%columns : tensor<?xindex>) neutral(%c0 : index) (%l: index, %r: index) {
      %both = arith.addi %l, %r : index
      sarek.yield %both : index
    }
    sarek.yield %sum : index
  }
  return %sums : tensor<?xindex>
}
