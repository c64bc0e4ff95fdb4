// Nests in which two rules of the compiler meet.

// A reduction of reductions that is the same at each point of the map around it.
// RUN: %on-each-device sarek-run %s --entry invariant --input '[1, 2]' --input '[2, 3, 4]' | FileCheck %s --check-prefix=INVARIANT --match-full-lines
// INVARIANT: [11, 12]
func.func @invariant(%xs: tensor<?xindex>, %lengths: tensor<?xindex>) -> tensor<?xindex> {
  %zero = arith.constant 0 : index
  %ys = sarek.map ins(%xs : tensor<?xindex>) -> tensor<?xindex> (%x: index) {
    %sums = sarek.map ins(%lengths : tensor<?xindex>) -> tensor<?xindex> (%length: index) {
      %counted = sarek.iota %length : tensor<?xindex>
      %sum = sarek.reduce ins(%counted : tensor<?xindex>) neutral(%zero : index) (%l: index, %r: index) {
        %s = arith.addi %l, %r : index
        sarek.yield %s : index
      }
      sarek.yield %sum : index
    }
    %total = sarek.reduce ins(%sums : tensor<?xindex>) neutral(%zero : index) (%l: index, %r: index) {
      %s = arith.addi %l, %r : index
      sarek.yield %s : index
    }
    %y = arith.addi %x, %total : index
    sarek.yield %y : index
  }
  return %ys : tensor<?xindex>
}

// An array that starts with a static size grows in a loop.
// RUN: %on-each-device sarek-run %s --entry outgrown --input '[1, 2]' --input 2 | FileCheck %s --check-prefix=OUTGROWN --match-full-lines
// OUTGROWN: [1, 2, 1, 2, 1, 2]
func.func @outgrown(%pair: tensor<2xi32>, %rounds: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = tensor.cast %pair : tensor<2xi32> to tensor<?xi32>
  %end = scf.for %i = %c0 to %rounds step %c1 iter_args(%xs = %start) -> tensor<?xi32> {
    %longer = tensor.concat dim(0) %xs, %pair : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
    scf.yield %longer : tensor<?xi32>
  }
  return %end : tensor<?xi32>
}

// Elements are rows, and one of the sums is read as soon as it is made.
// RUN: %on-each-device sarek-run %s --entry rows --input '[[1, 2], [3, 4], [5, 6]]' | FileCheck %s --check-prefix=ROWS --match-full-lines
// ROWS: [9, 12]
// ROWS-NEXT: 24
func.func @rows(%m: tensor<?x2xi32>) -> (tensor<2xi32>, i32) {
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %sums = sarek.reduce ins(%m : tensor<?x2xi32>) neutral(%zeros : tensor<2xi32>) (%l: tensor<2xi32>, %r: tensor<2xi32>) {
    %s = arith.addi %l, %r : tensor<2xi32>
    sarek.yield %s : tensor<2xi32>
  }
  %doubled = arith.addi %sums, %sums : tensor<2xi32>
  %last = tensor.extract %doubled[%c1] : tensor<2xi32>
  return %sums, %last : tensor<2xi32>, i32
}

// A scan of no rows keeps their length, whatever its operator does with them.
// RUN: %on-each-device sarek-run %s --entry no_rows --input random:0x5 | FileCheck %s --check-prefix=NO-ROWS --match-full-lines
// NO-ROWS: {{\[}}[], [], [], [], []]
func.func @no_rows(%m: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %nothing = sarek.iota %c0 : tensor<?xi32>
  %latest = sarek.scan ins(%m : tensor<?x?xi32>) neutral(%nothing : tensor<?xi32>) (%l: tensor<?xi32>, %r: tensor<?xi32>) {
    %length = tensor.dim %r, %c0 : tensor<?xi32>
    %is_empty = arith.cmpi eq, %length, %c0 : index
    %row = arith.select %is_empty, %l, %r : tensor<?xi32>
    sarek.yield %row : tensor<?xi32>
  }
  %columns = sarek.transpose %latest : tensor<?x?xi32>
  return %columns : tensor<?x?xi32>
}

// A map of no rows gets their length through a scan whose operator makes an array.
// RUN: %on-each-device sarek-run %s --entry no_scans --input random:0x3 | FileCheck %s --check-prefix=NO-SCANS --match-full-lines
// NO-SCANS: {{\[}}[], [], []]
func.func @no_scans(%m: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %zero = arith.constant 0 : i32
  %sums = sarek.map ins(%m : tensor<?x?xi32>) -> tensor<?x?xi32> (%row: tensor<?xi32>) {
    %prefixes = sarek.scan ins(%row : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
      %pair = tensor.from_elements %l, %r : tensor<2xi32>
      %sum = sarek.reduce ins(%pair : tensor<2xi32>) neutral(%zero : i32) (%a: i32, %b: i32) {
        %s = arith.addi %a, %b : i32
        sarek.yield %s : i32
      }
      sarek.yield %sum : i32
    }
    sarek.yield %prefixes : tensor<?xi32>
  }
  %columns = sarek.transpose %sums : tensor<?x?xi32>
  return %columns : tensor<?x?xi32>
}

// A row is updated in place between two sorts.
// RUN: %on-each-device sarek-run %s --entry sorted_twice --input '[[3, 1, 2], [2, 0, 1]]' | FileCheck %s --check-prefix=TWICE --match-full-lines
// TWICE: {{\[}}[0, 1, 3], [0, 0, 2]]
func.func @sorted_twice(%m: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %zero = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %rows = sarek.map ins(%m : tensor<?x?xi32>) -> tensor<?x?xi32> (%row: tensor<?xi32>) {
    %sorted = sarek.sort ins(%row : tensor<?xi32>)
    %changed = tensor.insert %zero into %sorted[%c1] : tensor<?xi32>
    %again = sarek.sort ins(%changed : tensor<?xi32>)
    sarek.yield %again : tensor<?xi32>
  }
  return %rows : tensor<?x?xi32>
}
