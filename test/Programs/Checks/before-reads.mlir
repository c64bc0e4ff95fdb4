// Steps copy and hoist loops, and schedules split a body and read ahead. None moves a read before its check.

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

// A sum that is the same at every point leaves the map, but only behind the check of its slice.
// RUN: %on-each-device not sarek-run %s --entry strided --input '[1, 2, 3]' --input 100000000000 --input 2 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRIDED
func.func @strided(%xs: tensor<?xi32>, %first: index, %count: index) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %shifted = sarek.map ins(%xs : tensor<?xi32>) -> tensor<?xi32> (%x: i32) {
    // STRIDED: before-reads.mlir:[[@LINE+1]]:13: error: slice with offset 100000000000, size 2 and stride 2
    %part = tensor.extract_slice %xs[%first] [%count] [2] : tensor<?xi32> to tensor<?xi32>
    %sum = func.call @sum(%part) : (tensor<?xi32>) -> i32
    %y = arith.addi %x, %sum : i32
    sarek.yield %y : i32
  }
  return %shifted : tensor<?xi32>
}

// The same, where the slice is as long as another such sum says.
// RUN: %on-each-device not sarek-run %s --entry chained --input '[1000000000, 1000000000]' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CHAINED
// RUN: %on-each-device sarek-run %s --entry chained --input '[3, -1, 0]' | FileCheck %s --check-prefix=FITS
// FITS: {{^}}[5, 1, 2]{{$}}
func.func @chained(%xs: tensor<?xi32>) -> tensor<?xi32> {
  %shifted = sarek.map ins(%xs : tensor<?xi32>) -> tensor<?xi32> (%x: i32) {
    %all = func.call @sum(%xs) : (tensor<?xi32>) -> i32
    %count = arith.index_cast %all : i32 to index
    // CHAINED: before-reads.mlir:[[@LINE+1]]:13: error: slice with offset 0, size 2000000000 and stride 1
    %part = tensor.extract_slice %xs[0] [%count] [1] : tensor<?xi32> to tensor<?xi32>
    %sum = func.call @sum(%part) : (tensor<?xi32>) -> i32
    %y = arith.addi %x, %sum : i32
    sarek.yield %y : i32
  }
  return %shifted : tensor<?xi32>
}

// An assertion that reads memory stays in the map, and so does the sum behind it, which would not end.
// RUN: %on-each-device not sarek-run %s --entry limited --input '[5]' --input 1000000000000000 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIMITED
func.func @limited(%limits: tensor<?xindex>, %n: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %sums = sarek.map ins(%limits : tensor<?xindex>) -> tensor<?xi32> (%unused: index) {
    %limit = tensor.extract %limits[%c0] : tensor<?xindex>
    %isShort = arith.cmpi sle, %n, %limit : index
    // LIMITED: before-reads.mlir:[[@LINE+1]]:5: error: assertion failed: too long
    cf.assert %isShort, "too long"
    %counts = sarek.iota %n : tensor<?xi32>
    %sum = func.call @sum(%counts) : (tensor<?xi32>) -> i32
    sarek.yield %sum : i32
  }
  return %sums : tensor<?xi32>
}

// A map with no points does not check the cast, so nothing may copy as much as that claims.
// RUN: %on-each-device sarek-run %s --entry claimed --input '[]' --input '[[1]]' | FileCheck %s --check-prefix=CLAIMED
// CLAIMED: {{^}}[]{{$}}
!Wide = tensor<?x10000000xindex>
func.func @claimed(%xs: tensor<?xindex>, %table: tensor<?x?xindex>) -> tensor<?xindex> {
  %found = sarek.map ins(%xs : tensor<?xindex>) -> tensor<?xindex> (%x: index) {
    %wide = tensor.cast %table : tensor<?x?xindex> to !Wide
    %marked = sarek.scatter into(%wide : !Wide) at(%xs, %xs : tensor<?xindex>, tensor<?xindex>) ins(%xs : tensor<?xindex>)
    %y = tensor.extract %marked[%x, %x] : !Wide
    sarek.yield %y : index
  }
  return %found : tensor<?xindex>
}

// A map that has a point may read the first element unchecked. Its copy waits for the reader's check.
// RUN: %on-each-device not sarek-run %s --entry copied --input '[]' --input 0 2>&1 | FileCheck %s --check-prefix=COPIED
func.func @copied(%xs: tensor<?xi32>, %at: index) -> i32 {
  %c0 = arith.constant 0 : index
  %heads = sarek.map ins(%xs : tensor<?xi32>) -> tensor<?xi32> (%x: i32) {
    %head = tensor.extract %xs[%c0] : tensor<?xi32>
    sarek.yield %head : i32
  }
  // COPIED: before-reads.mlir:[[@LINE+1]]:8: error: index 0 is out of bounds for size 0
  %y = tensor.extract %heads[%at] : tensor<?xi32>
  return %y : i32
}

// Only the checks of the row keep the read of the column in bounds, and tiles read columns first.
// RUN: %on-each-device not sarek-run %s --entry tiled --input random:12x300 --input random:1x2000000 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TILED
func.func @tiled(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %rows = tensor.dim %a, %c0 : tensor<?x?xi32>
  %depth = tensor.dim %a, %c1 : tensor<?x?xi32>
  %height = tensor.dim %b, %c0 : tensor<?x?xi32>
  %width = tensor.dim %b, %c1 : tensor<?x?xi32>
  %columns = arith.minsi %width, %c12 : index
  %product = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %head = tensor.extract %a[%i, %c0] : tensor<?x?xi32>
    %wanted = arith.index_cast %head : i32 to index
    %length = arith.maxsi %wanted, %depth : index
    %fits = arith.cmpi sle, %length, %height : index
    // TILED: before-reads.mlir:[[@LINE+1]]:5: error: assertion failed: too long
    cf.assert %fits, "too long"
    %terms = tensor.generate %depth {
    ^bb0(%k: index):
      %x = tensor.extract %a[%i, %k] : tensor<?x?xi32>
      %y = tensor.extract %b[%k, %j] : tensor<?x?xi32>
      %term = arith.muli %x, %y : i32
      tensor.yield %term : i32
    } : tensor<?xi32>
    %sum = func.call @sum(%terms) : (tensor<?xi32>) -> i32
    tensor.yield %sum : i32
  } : tensor<?x?xi32>
  return %product : tensor<?x?xi32>
}

func.func private @sum(%xs: tensor<?xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = sarek.reduce ins(%xs : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  return %sum : i32
}
