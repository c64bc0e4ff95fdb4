// Divisors, loop steps and assertions are checked, in bodies and on the host.

// RUN: %on-each-device not sarek-run %s --entry divide --input '[8, -9, 10]' --input '[2, 0, 5]' 2>&1 | FileCheck %s --check-prefix=BODY
func.func @divide(%x: tensor<?xi16>, %y: tensor<?xi16>) -> tensor<?xi16> {
  // BODY: scalars.mlir:[[@LINE+1]]:8: error: integer division of -9 by zero{{$}}
  %r = arith.divsi %x, %y : tensor<?xi16>
  return %r : tensor<?xi16>
}

// The place is the op's own, not the call's.
// RUN: %on-each-device not sarek-run %s --entry call --input 17 --input 0 2>&1 | FileCheck %s --check-prefix=HELPER
func.func @call(%x: i64, %y: i64) -> i64 {
  %r = func.call @remainder(%x, %y) : (i64, i64) -> i64
  return %r : i64
}

func.func @remainder(%x: i64, %y: i64) -> i64 {
  // HELPER: scalars.mlir:[[@LINE+1]]:8: error: integer division of 17 by zero{{$}}
  %r = arith.remui %x, %y : i64
  return %r : i64
}

// RUN: %on-each-device not sarek-run %s --entry step --input '[1, 0]' 2>&1 | FileCheck %s --check-prefix=ZERO
// RUN: %on-each-device not sarek-run %s --entry step --input '[-4, 2]' 2>&1 | FileCheck %s --check-prefix=NEGATIVE
func.func @step(%steps: tensor<?xindex>) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %r = sarek.map ins(%steps : tensor<?xindex>) -> tensor<?xindex> (%step: index) {
    // ZERO: scalars.mlir:[[@LINE+2]]:12: error: loop step 0 is below 1{{$}}
    // NEGATIVE: scalars.mlir:[[@LINE+1]]:12: error: loop step -4 is below 1{{$}}
    %sum = scf.for %i = %c0 to %c9 step %step iter_args(%so_far = %c0) -> index {
      %next = arith.addi %so_far, %i : index
      scf.yield %next : index
    }
    sarek.yield %sum : index
  }
  return %r : tensor<?xindex>
}

// RUN: %on-each-device sarek-run %s --entry positive --input '[1, 2, 3]' | FileCheck %s --match-full-lines --check-prefix=HOLDS
// HOLDS: 6
// RUN: %on-each-device not sarek-run %s --entry positive --input '[1, -2, 3]' 2>&1 | FileCheck %s --check-prefix=ASSERTION
func.func @positive(%x: tensor<?xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %checked = sarek.map ins(%x : tensor<?xi32>) -> tensor<?xi32> (%a: i32) {
    %is_positive = arith.cmpi sgt, %a, %zero : i32
    // ASSERTION: scalars.mlir:[[@LINE+1]]:5: error: assertion failed: {} is 100% literal{{$}}
    cf.assert %is_positive, "{} is 100% literal"
    sarek.yield %a : i32
  }
  %sum = sarek.reduce ins(%checked : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  return %sum : i32
}

// An oversized shift has no defined value, but the check that follows still runs.
// RUN: %on-each-device not sarek-run %s --entry shift --input '[]' --input '[77]' 2>&1 | FileCheck %s --check-prefix=SHIFT
func.func @shift(%x: tensor<?xi32>, %counts: tensor<?xindex>) -> tensor<?xi32> {
  %c99 = arith.constant 99 : index
  %r = sarek.map ins(%counts : tensor<?xindex>) -> tensor<?xi32> (%count: index) {
    %i = arith.shli %count, %c99 : index
    // SHIFT: scalars.mlir:[[@LINE+1]]:10: error: index {{-?[0-9]+}} is out of bounds for size 0{{$}}
    %a = tensor.extract %x[%i] : tensor<?xi32>
    sarek.yield %a : i32
  }
  return %r : tensor<?xi32>
}

// A division that is the same for every element stays under the condition that makes it safe.
// RUN: %on-each-device sarek-run %s --entry guarded --input '[1, 2]' --input 7 --input 0 | FileCheck %s --match-full-lines --check-prefix=GUARDED
// GUARDED: [1, 2]
func.func @guarded(%x: tensor<?xi32>, %dividend: i32, %divisor: i32) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %divides = arith.cmpi ne, %divisor, %zero : i32
  %r = sarek.map ins(%x : tensor<?xi32>) -> tensor<?xi32> (%a: i32) {
    %b = scf.if %divides -> i32 {
      %rest = arith.remui %dividend, %divisor : i32
      %floor = arith.floordivsi %dividend, %divisor : i32
      %both = arith.addi %rest, %floor : i32
      %product = arith.muli %a, %both : i32
      scf.yield %product : i32
    } else {
      scf.yield %a : i32
    }
    sarek.yield %b : i32
  }
  return %r : tensor<?xi32>
}

// A remainder is below its divisor, but that proves nothing of a division by zero.
// RUN: %on-each-device not sarek-run %s --entry wrapped --input '[1]' --input 0 2>&1 | FileCheck %s --check-prefix=WRAPPED
func.func @wrapped(%places: tensor<?xindex>, %n: index) -> tensor<?xindex> {
  %table = sarek.replicate %n, %n : index
  %found = sarek.map ins(%places : tensor<?xindex>) -> tensor<?xindex> (%i: index) {
    // WRAPPED: scalars.mlir:[[@LINE+1]]:10: error: integer division of 1 by zero
    %j = arith.remui %i, %n : index
    %x = tensor.extract %table[%j] : tensor<?xindex>
    sarek.yield %x : index
  }
  return %found : tensor<?xindex>
}

// RUN: %on-each-device not sarek-run %s --entry idle --input 3 --input 0 2>&1 | FileCheck %s --check-prefix=IDLE
func.func @idle(%n: index, %step: index) -> index {
  // IDLE: scalars.mlir:[[@LINE+1]]:10: error: loop step 0 is below 1{{$}}
  %sum = scf.for %i = %n to %n step %step iter_args(%so_far = %n) -> index {
    %next = arith.addi %so_far, %i : index
    scf.yield %next : index
  }
  return %sum : index
}
