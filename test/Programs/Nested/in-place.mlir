// Arrays that the points of a map update in loops and branches.
// RUN: %on-each-device sarek-run %s --entry sorted --input '[[3, 1, 2], [5, 6, 4]]' | FileCheck %s --check-prefix=SORTED
// RUN: %on-each-device sarek-run %s --entry with_old --input '[[3, 1, 2], [5, 6, 4]]' | FileCheck %s --check-prefix=OLD
// RUN: %on-each-device sarek-run %s --entry retyped --input '[0, 1, 2, 9]' | FileCheck %s --check-prefix=RETYPED
// RUN: sarek-opt %s --sarek-to-gpu | FileCheck %s
!Row = tensor<?xi32>
!Matrix = tensor<?x?xi32>

// A bubble sort, with one pass for each element.
func.func private @sort(%row: !Row) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %row, %c0 : !Row
  %last = scf.for %pass = %c0 to %n step %c1 iter_args(%a = %row) -> !Row {
    %passed = scf.for %i = %c1 to %n step %c1 iter_args(%b = %a) -> !Row {
      %h = arith.subi %i, %c1 : index
      %left = tensor.extract %b[%h] : !Row
      %right = tensor.extract %b[%i] : !Row
      %swaps = arith.cmpi sgt, %left, %right : i32
      %next = scf.if %swaps -> !Row {
        %half = tensor.insert %right into %b[%h] : !Row
        %both = tensor.insert %left into %half[%i] : !Row
        scf.yield %both : !Row
      } else {
        scf.yield %b : !Row
      }
      scf.yield %next : !Row
    }
    scf.yield %passed : !Row
  }
  return %last : !Row
}

// The row stays in one place, so the kernel does not search for room.
// CHECK-LABEL: gpu.func @sorted_rows
// CHECK-NOT:     scf.while
// CHECK:         gpu.return
// SORTED: {{\[}}[1, 2, 3], [4, 5, 6]]
func.func @sorted(%m: !Matrix) -> !Matrix {
  %r = sarek.map ins(%m : !Matrix) -> !Matrix (%row: !Row) {
    %ordered = func.call @sort(%row) : (!Row) -> !Row
    sarek.yield %ordered : !Row
  }
  return %r : !Matrix
}

// The array that the second sort starts from is read afterwards, so that sort must copy it.
// OLD: {{\[}}[-2, 0, 2], [-2, 0, 2]]
func.func @with_old(%m: !Matrix) -> !Matrix {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %r = sarek.map ins(%m : !Matrix) -> !Matrix (%row: !Row) {
    %ordered = func.call @sort(%row) : (!Row) -> !Row
    %least = tensor.extract %ordered[%c0] : !Row
    %most = tensor.extract %ordered[%c2] : !Row
    %half = tensor.insert %most into %ordered[%c0] : !Row
    %old = tensor.insert %least into %half[%c2] : !Row
    %new = func.call @sort(%old) : (!Row) -> !Row
    %moves = arith.subi %new, %old : !Row
    sarek.yield %moves : !Row
  }
  return %r : !Matrix
}

// The array leaves the first loop with another type than it came with.
// RETYPED: [0, 1, 2, 9]
func.func @retyped(%xs: !Row) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = sarek.map ins(%xs : !Row) -> !Row (%x: i32) {
    %i = arith.index_cast %x : i32 to index
    %start = tensor.splat %x : tensor<100xi32>
    %counted, %trips = scf.while (%a = %start, %k = %c0) : (tensor<100xi32>, index) -> (!Row, index) {
      %count = arith.index_cast %k : index to i32
      %written = tensor.insert %count into %a[%k] : tensor<100xi32>
      %any = tensor.cast %written : tensor<100xi32> to !Row
      %more = arith.cmpi slt, %k, %i : index
      scf.condition(%more) %any, %k : !Row, index
    } do {
    ^bb0(%a: !Row, %k: index):
      %fixed = tensor.cast %a : !Row to tensor<100xi32>
      %next = arith.addi %k, %c1 : index
      scf.yield %fixed, %next : tensor<100xi32>, index
    }
    %rotated = scf.for %k = %c0 to %i step %c1 iter_args(%a = %counted) -> !Row {
      %next = arith.addi %k, %c1 : index
      %right = tensor.extract %a[%next] : !Row
      %half = tensor.insert %right into %a[%k] : !Row
      %left = tensor.extract %a[%k] : !Row
      %both = tensor.insert %left into %half[%next] : !Row
      scf.yield %both : !Row
    }
    %first = tensor.extract %rotated[%c0] : !Row
    %product = arith.muli %first, %x : i32
    sarek.yield %product : i32
  }
  return %r : !Row
}
