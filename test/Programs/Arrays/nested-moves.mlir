// Filters, updates, streams and views in the body of a map.

!Row = tensor<?xi32>
!Matrix = tensor<?x?xi32>

func.func private @sum(%x: !Row) -> i32 {
  %zero = arith.constant 0 : i32
  %total = sarek.reduce ins(%x : !Row) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  return %total : i32
}

// Each row keeps a different number of elements. The outer filter's body has a loop.
// RUN: %on-each-device sarek-run %s --entry filters --input '[[1, -2, 3], [-4, -5, -6], [7, 8, 9]]' | FileCheck %s --match-full-lines --check-prefix=FILTERS
// FILTERS: [4, 0, 24]
// FILTERS-NEXT: [2, 0, 3]
// FILTERS-NEXT: {{\[}}[1, -2, 3], [7, 8, 9]]
func.func @filters(%m: !Matrix) -> (!Row, tensor<?xindex>, !Matrix) {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %sums, %counts = sarek.map ins(%m : !Matrix) -> (!Row, tensor<?xindex>) (%row: !Row) {
    %positive = sarek.filter ins(%row : !Row) (%a: i32) {
      %keep = arith.cmpi sgt, %a, %zero : i32
      sarek.yield %keep : i1
    }
    %sum = func.call @sum(%positive) : (!Row) -> i32
    %count = tensor.dim %positive, %c0 : !Row
    sarek.yield %sum, %count : i32, index
  }
  %heavy = sarek.filter ins(%m : !Matrix) (%row: !Row) {
    %sum = func.call @sum(%row) : (!Row) -> i32
    %keep = arith.cmpi sgt, %sum, %zero : i32
    sarek.yield %keep : i1
  }
  return %sums, %counts, %heavy : !Row, tensor<?xindex>, !Matrix
}

// Every row starts from the same array, which none of them changes.
// RUN: %on-each-device sarek-run %s --entry updates --input '[[0, 2], [1, 5], [2, -1]]' --input '[10, 20, 30]' | FileCheck %s --match-full-lines --check-prefix=UPDATES
// UPDATES: {{\[}}[0, 20, 2], [10, 1, 30], [10, 20, 2]]
// UPDATES-NEXT: {{\[}}[10, 20, 32], [10, 21, 30], [10, 20, 32]]
// UPDATES-NEXT: {{\[}}[10, 0, 2], [10, 1, 5], [10, 2, -1]]
// RUN: %on-each-device sarek-run %s --entry updates --input 'random:0x2' --input '[10, 20, 30]' | FileCheck %s --match-full-lines --check-prefix=NO-ROWS
// NO-ROWS-COUNT-3: []
func.func @updates(%m: !Matrix, %start: !Row) -> (!Matrix, !Matrix, !Matrix) {
  %zero = arith.constant 0 : i32
  %r:3 = sarek.map ins(%m : !Matrix) -> (!Matrix, !Matrix, !Matrix) (%row: !Row) {
    %written:2 = sarek.scatter into(%start, %start : !Row, !Row) at(%row : !Row) ins(%row, %row : !Row, !Row)
    %added = sarek.hist into(%start : !Row) at(%row : !Row) ins(%row : !Row) neutral(%zero : i32) (%l: i32, %r: i32) {
      %s = arith.addi %l, %r : i32
      sarek.yield %s : i32
    }
    %pair = tensor.cast %row : !Row to tensor<2xi32>
    %inserted = tensor.insert_slice %pair into %start[1] [2] [1] : tensor<2xi32> into !Row
    sarek.yield %written#1, %added, %inserted : !Row, !Row, !Row
  }
  return %r#0, %r#1, %r#2 : !Matrix, !Matrix, !Matrix
}

// A loop of inserts turns each row into its running sums.
// RUN: %on-each-device sarek-run %s --entry inserts --input '[[1, 2, 3], [4, 5, 6]]' | FileCheck %s --match-full-lines --check-prefix=INSERTS
// INSERTS: {{\[}}[1, 3, 6], [4, 9, 15]]
func.func @inserts(%m: !Matrix) -> !Matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sums = sarek.map ins(%m : !Matrix) -> !Matrix (%row: !Row) {
    %n = tensor.dim %row, %c0 : !Row
    %last = scf.for %i = %c1 to %n step %c1 iter_args(%x = %row) -> !Row {
      %j = arith.subi %i, %c1 : index
      %before = tensor.extract %x[%j] : !Row
      %own = tensor.extract %x[%i] : !Row
      %sum = arith.addi %before, %own : i32
      %next = tensor.insert %sum into %x[%i] : !Row
      scf.yield %next : !Row
    }
    sarek.yield %last : !Row
  }
  return %sums : !Matrix
}

// RUN: %on-each-device sarek-run %s --entry views --input '[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]' | FileCheck %s --match-full-lines --check-prefix=VIEWS
// VIEWS: [10, 26]
// VIEWS-NEXT: {{\[}}[0, 2, 6, 4, 8, 1, 3], [0, 10, 14, 12, 16, 5, 7]]
func.func @views(%planes: tensor<?x?x?xi32>) -> (!Row, !Matrix) {
  %zero = arith.constant 0 : i32
  %r:2 = sarek.map ins(%planes : tensor<?x?x?xi32>) -> (!Row, !Matrix) (%plane: !Matrix) {
    %t = sarek.transpose %plane : !Matrix
    %flat = tensor.collapse_shape %t [[0, 1]] : !Matrix into !Row
    %total, %doubled = sarek.stream ins(%flat : !Row) init(%zero : i32) -> !Row (%chunk: !Row, %before: i32) {
      %sum = func.call @sum(%chunk) : (!Row) -> i32
      %after = arith.addi %before, %sum : i32
      %twice = arith.addi %chunk, %chunk : !Row
      sarek.yield %after, %twice : i32, !Row
    }
    %padded = tensor.pad %doubled low[1] high[0] {
    ^bb0(%i: index):
      tensor.yield %zero : i32
    } : !Row to !Row
    %head = tensor.extract_slice %flat[0] [2] [1] : !Row to tensor<2xi32>
    %joined = tensor.concat dim(0) %padded, %head : (!Row, tensor<2xi32>) -> !Row
    sarek.yield %total, %joined : i32, !Row
  }
  return %r#0, %r#1 : !Row, !Matrix
}
