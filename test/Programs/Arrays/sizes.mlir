// At sizes on and off those of vectors, blocks and tiles, each element is seen once and in order.
// RUN: %on-each-device sarek-run %s --input '[0, 1, 2, 31, 32, 33, 385, 1023, 1024, 1025, 4096, 4097, 8193]' | FileCheck %s --match-full-lines
// RUN: %on-each-device sarek-run %s --input '[65537]' | FileCheck %s --match-full-lines --check-prefix=ONE
// RUN: %on-each-compiled-device sarek-run %s --input '[4194241]' | FileCheck %s --match-full-lines --check-prefix=ONE
// CHECK: 13
// ONE: 1

// A run of consecutive numbers, from `first` up to `end`. Joining runs that do not meet breaks it,
// which sets `end` to -1. The empty run has `first` -1.
func.func @join(%lfirst: i32, %lend: i32, %rfirst: i32, %rend: i32) -> (i32, i32) {
  %none = arith.constant -1 : i32
  %left_is_empty = arith.cmpi eq, %lfirst, %none : i32
  %right_is_empty = arith.cmpi eq, %rfirst, %none : i32
  %meet = arith.cmpi eq, %lend, %rfirst : i32
  %fits = arith.ori %meet, %left_is_empty : i1
  %joined = arith.select %fits, %rend, %none : i32
  %first = arith.select %left_is_empty, %rfirst, %lfirst : i32
  %end = arith.select %right_is_empty, %lend, %joined : i32
  return %first, %end : i32, i32
}

func.func @expect_equal(%x: tensor<?xi32>, %y: tensor<?xi32>) {
  %true = arith.constant true
  %equal = arith.cmpi eq, %x, %y : tensor<?xi32>
  %all = sarek.reduce ins(%equal : tensor<?xi1>) neutral(%true : i1) (%l: i1, %r: i1) {
    %both = arith.andi %l, %r : i1
    sarek.yield %both : i1
  }
  cf.assert %all, "a prefix is wrong"
  return
}

func.func @check(%n: index) {
  %none = arith.constant -1 : i32
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %length = arith.index_cast %n : index to i32
  %firsts = sarek.iota %n : tensor<?xi32>
  %ends, %odd = sarek.map ins(%firsts : tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>) (%i: i32) {
    %end = arith.addi %i, %one : i32
    %both = arith.addi %i, %end : i32
    sarek.yield %end, %both : i32, i32
  }

  %sum = sarek.reduce ins(%odd : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  %square = arith.muli %length, %length : i32
  %sum_is_right = arith.cmpi eq, %sum, %square : i32
  cf.assert %sum_is_right, "the sum is wrong"

  %whole:2 = sarek.reduce ins(%firsts, %ends : tensor<?xi32>, tensor<?xi32>)
      neutral(%none, %zero : i32, i32) (%lfirst: i32, %lend: i32, %rfirst: i32, %rend: i32) {
    %run:2 = func.call @join(%lfirst, %lend, %rfirst, %rend) : (i32, i32, i32, i32) -> (i32, i32)
    sarek.yield %run#0, %run#1 : i32, i32
  }
  %starts_at_zero = arith.cmpi sle, %whole#0, %zero : i32
  %reaches_end = arith.cmpi eq, %whole#1, %length : i32
  %is_whole = arith.andi %starts_at_zero, %reaches_end : i1
  cf.assert %is_whole, "the ordered reduction is wrong"

  %through:2 = sarek.scan ins(%firsts, %ends : tensor<?xi32>, tensor<?xi32>)
      neutral(%none, %zero : i32, i32) (%lfirst: i32, %lend: i32, %rfirst: i32, %rend: i32) {
    %run:2 = func.call @join(%lfirst, %lend, %rfirst, %rend) : (i32, i32, i32, i32) -> (i32, i32)
    sarek.yield %run#0, %run#1 : i32, i32
  }
  %covered = arith.subi %through#1, %through#0 : tensor<?xi32>
  func.call @expect_equal(%covered, %ends) : (tensor<?xi32>, tensor<?xi32>) -> ()

  %before = sarek.scan exclusive ins(%odd : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  %squares = arith.muli %firsts, %firsts : tensor<?xi32>
  func.call @expect_equal(%before, %squares) : (tensor<?xi32>, tensor<?xi32>) -> ()
  return
}

func.func @main(%sizes: tensor<?xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = tensor.dim %sizes, %c0 : tensor<?xindex>
  scf.for %i = %c0 to %count step %c1 {
    %n = tensor.extract %sizes[%i] : tensor<?xindex>
    func.call @check(%n) : (index) -> ()
  }
  return %count : index
}
