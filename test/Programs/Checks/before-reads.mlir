// A schedule may split a body in two, and read ahead of it. Neither moves a read before its check.

// RUN: %on-each-device not sarek-run %s --entry gathered --input '[1]' --input '[0, 40000000000]' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=GATHERED
func.func @gathered(%xs: tensor<?xi32>, %places: tensor<?xindex>) -> i32 {
  %zero = arith.constant 0 : i32
  %found = sarek.map ins(%places : tensor<?xindex>) -> tensor<?xi32> (%i: index) {
    // GATHERED: before-reads.mlir:[[@LINE+1]]:10: error: index 40000000000 is out of bounds for size 1
    %x = tensor.extract %xs[%i] : tensor<?xi32>
    sarek.yield %x : i32
  }
  %sum = sarek.reduce ins(%found : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  return %sum : i32
}

// RUN: %on-each-device not sarek-run %s --entry counted --input '[1]' --input 20000 2>&1 \
// RUN:   | FileCheck %s --check-prefix=COUNTED
func.func @counted(%xs: tensor<?xi32>, %n: index) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %places = sarek.iota %n : tensor<?xindex>
  %found = sarek.map ins(%places : tensor<?xindex>) -> tensor<?xi32> (%i: index) {
    // COUNTED: before-reads.mlir:[[@LINE+1]]:10: error: index {{[0-9]+}} is out of bounds for size 1
    %x = tensor.extract %xs[%i] : tensor<?xi32>
    sarek.yield %x : i32
  }
  %sums = sarek.scan ins(%found : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  return %sums : tensor<?xi32>
}
