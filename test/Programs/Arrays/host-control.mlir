// Loops and branches of the host carry arrays.

// The two arrays change places on each round. With no rounds they are the arguments.
// RUN: %on-each-device sarek-run %s --entry swap --input '[0, 1]' --input '[1, 1]' --input 5 | FileCheck %s --match-full-lines --check-prefix=SWAPPED
// SWAPPED: [5, 8]
// SWAPPED-NEXT: [8, 13]
// RUN: %on-each-device sarek-run %s --entry swap --input '[0, 1]' --input '[1, 1]' --input 0 | FileCheck %s --match-full-lines --check-prefix=UNCHANGED
// UNCHANGED: [0, 1]
// UNCHANGED-NEXT: [1, 1]
func.func @swap(%x: tensor<?xi32>, %y: tensor<?xi32>, %rounds: index) -> (tensor<?xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last:2 = scf.for %i = %c0 to %rounds step %c1 iter_args(%a = %x, %b = %y) -> (tensor<?xi32>, tensor<?xi32>) {
    %sum = arith.addi %a, %b : tensor<?xi32>
    scf.yield %b, %sum : tensor<?xi32>, tensor<?xi32>
  }
  return %last#0, %last#1 : tensor<?xi32>, tensor<?xi32>
}

// A reduction decides when to stop, and how long the next array is.
// RUN: %on-each-device sarek-run %s --entry grow --input '[1, 2]' --input 20 | FileCheck %s --match-full-lines --check-prefix=GROWN
// GROWN: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]
// GROWN-NEXT: 66
func.func @grow(%x: tensor<?xindex>, %limit: index) -> (tensor<?xindex>, index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %last:2 = scf.while (%array = %x) : (tensor<?xindex>) -> (index, tensor<?xindex>) {
    %sum = sarek.reduce ins(%array : tensor<?xindex>) neutral(%c0 : index) (%l: index, %r: index) {
      %s = arith.addi %l, %r : index
      sarek.yield %s : index
    }
    %is_small = arith.cmpi slt, %sum, %limit : index
    scf.condition(%is_small) %sum, %array : index, tensor<?xindex>
  } do {
  ^bb0(%sum: index, %array: tensor<?xindex>):
    %n = arith.addi %sum, %c2 : index
    %next = sarek.iota %n : tensor<?xindex>
    scf.yield %next : tensor<?xindex>
  }
  return %last#1, %last#0 : tensor<?xindex>, index
}

// One branch passes on an array that is still needed afterwards.
// RUN: %on-each-device sarek-run %s --entry choose --input '[1, 2, 3]' --input 0 | FileCheck %s --match-full-lines --check-prefix=SAME
// SAME: [2, 8, 18]
// RUN: %on-each-device sarek-run %s --entry choose --input '[1, 2, 3]' --input 7 | FileCheck %s --match-full-lines --check-prefix=SCANNED
// SCANNED: [2, 9, 23]
// RUN: %on-each-device sarek-run %s --entry choose --input '[1, 2, 3]' --input 4294967303 | FileCheck %s --match-full-lines --check-prefix=DEFAULT
// DEFAULT: [2, 6, 12]
func.func @choose(%x: tensor<?xi32>, %which: index) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %squares = arith.muli %x, %x : tensor<?xi32>
  %chosen = scf.index_switch %which -> tensor<?xi32>
  case 0 {
    scf.yield %squares : tensor<?xi32>
  }
  case 7 {
    %sums = sarek.scan ins(%squares : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
      %s = arith.addi %l, %r : i32
      sarek.yield %s : i32
    }
    scf.yield %sums : tensor<?xi32>
  }
  default {
    scf.yield %x : tensor<?xi32>
  }
  %r = arith.addi %chosen, %squares : tensor<?xi32>
  return %r : tensor<?xi32>
}

// RUN: %on-each-device sarek-run %s --entry select --input '[1, 2]' --input '[3]' --input false | FileCheck %s --match-full-lines --check-prefix=SELECTED
// SELECTED: [9]
func.func @select(%x: tensor<?xi32>, %y: tensor<?xi32>, %first: i1) -> tensor<?xi32> {
  %chosen = arith.select %first, %x, %y : tensor<?xi32>
  %squares = arith.muli %chosen, %chosen : tensor<?xi32>
  return %squares : tensor<?xi32>
}
