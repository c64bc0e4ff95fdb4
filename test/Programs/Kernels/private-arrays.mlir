// Each thread sorts a row in an array of its own, by insertion, so the threads' loops diverge.
// RUN: %on-each-device sarek-run %s --input '[[3, 1, 2, 0], [1, 2, 3, 4], [9, 7, 8, 7]]' | FileCheck %s
// CHECK{LITERAL}: [[0, 1, 2, 3], [1, 2, 3, 4], [7, 7, 8, 9]]
// RUN: %on-each-device not sarek-run %s --input '[[1, 2, 3, 4, 5]]' 2>&1 | FileCheck %s --check-prefix=FULL
!Rows = memref<?x?xi16>
!Sorted = memref<4xi16>

// Moves the greater elements before `at` up by one, and returns the gap.
func.func private @make_room(%sorted: !Sorted, %at: index, %x: i16) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %at_front = arith.cmpi eq, %at, %c0 : index
  %gap = scf.if %at_front -> index {
    scf.yield %at : index
  } else {
    %before = arith.subi %at, %c1 : index
    %y = memref.load %sorted[%before] : !Sorted
    %greater = arith.cmpi sgt, %y, %x : i16
    %found = scf.if %greater -> index {
      memref.store %y, %sorted[%at] : !Sorted
      %further = func.call @make_room(%sorted, %before, %x) : (!Sorted, index, i16) -> index
      scf.yield %further : index
    } else {
      scf.yield %at : index
    }
    scf.yield %found : index
  }
  return %gap : index
}

sarek.kernel @sort_rows(%rows: !Rows) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sorted = memref.alloca() : !Sorted
  %row = sarek.global_id x
  %n = memref.dim %rows, %c1 : !Rows
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %rows[%row, %i] : !Rows
    %gap = func.call @make_room(%sorted, %i, %x) : (!Sorted, index, i16) -> index
    // FULL: private-arrays.mlir:[[#@LINE+1]]:{{.*}}error: index 4 is out of bounds
    memref.store %x, %sorted[%gap] : !Sorted
  }
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %sorted[%i] : !Sorted
    memref.store %x, %rows[%row, %i] : !Rows
  }
  sarek.return
}

func.func @main(%rows: !Rows) -> !Rows {
  %c0 = arith.constant 0 : index
  %n = memref.dim %rows, %c0 : !Rows
  sarek.launch @sort_rows range(%n) args(%rows : !Rows)
  return %rows : !Rows
}
