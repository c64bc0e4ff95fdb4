// Loops in a body, whose lengths differ from one element to the next.

// A loop that never runs gives what it carries.
// RUN: %on-each-device sarek-run %s --entry count --input '[0, 1, -3, 5]' | FileCheck %s --match-full-lines --check-prefix=CARRIED
// CARRIED: [42, 42, 42, 52]
func.func @count(%ends: tensor<?xi32>) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %start = arith.constant 42 : i32
  %r = sarek.map ins(%ends : tensor<?xi32>) -> tensor<?xi32> (%end: i32) {
    %sum = scf.for %i = %zero to %end step %one iter_args(%so_far = %start) -> i32 : i32 {
      %next = arith.addi %so_far, %i : i32
      scf.yield %next : i32
    }
    sarek.yield %sum : i32
  }
  return %r : tensor<?xi32>
}

// A counter stops at its bound, even where one more step would wrap.
// RUN: %on-each-device sarek-run %s --entry near_the_limit --input '[127, -1, 100]' --input 100 | FileCheck %s --match-full-lines --check-prefix=EDGE
// EDGE: [2, 0, 1]
// EDGE-NEXT: [2, 3, 1]
func.func @near_the_limit(%ends: tensor<?xi8>, %step: i8) -> (tensor<?xi32>, tensor<?xi32>) {
  %first = arith.constant 0 : i8
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:2 = sarek.map ins(%ends : tensor<?xi8>) -> (tensor<?xi32>, tensor<?xi32>) (%end: i8) {
    %signed = scf.for %i = %first to %end step %step iter_args(%count = %zero) -> i32 : i8 {
      %next = arith.addi %count, %one : i32
      scf.yield %next : i32
    }
    %unsigned = scf.for unsigned %i = %first to %end step %step iter_args(%count = %zero) -> i32 : i8 {
      %next = arith.addi %count, %one : i32
      scf.yield %next : i32
    }
    sarek.yield %signed, %unsigned : i32, i32
  }
  return %r#0, %r#1 : tensor<?xi32>, tensor<?xi32>
}

// RUN: %on-each-device sarek-run %s --entry collatz --input '[1, 2, 3, 27, 6, 7, 97, 1, 9]' | FileCheck %s --match-full-lines --check-prefix=COLLATZ
// COLLATZ: [0, 1, 7, 111, 8, 16, 118, 0, 19]
func.func @collatz(%starts: tensor<?xi64>) -> tensor<?xi64> {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %r = sarek.map ins(%starts : tensor<?xi64>) -> tensor<?xi64> (%start: i64) {
    %last:2 = scf.while (%x = %start, %steps = %zero) : (i64, i64) -> (i64, i64) {
      %goes_on = arith.cmpi ne, %x, %one : i64
      scf.condition(%goes_on) %x, %steps : i64, i64
    } do {
    ^bb0(%x: i64, %steps: i64):
      %is_odd = arith.trunci %x : i64 to i1
      %next = scf.if %is_odd -> i64 {
        %tripled = arith.muli %x, %three : i64
        %even = arith.addi %tripled, %one : i64
        scf.yield %even : i64
      } else {
        %half = arith.shrui %x, %one : i64
        scf.yield %half : i64
      }
      %more = arith.addi %steps, %one : i64
      scf.yield %next, %more : i64, i64
    }
    sarek.yield %last#1 : i64
  }
  return %r : tensor<?xi64>
}

// A loop may run more often than its counter's type can count.
// RUN: %on-each-device sarek-run %s --entry whole_range --input '[127, 126, -128]' | FileCheck %s --match-full-lines --check-prefix=WHOLE
// WHOLE: [-128, -254, 0]
func.func @whole_range(%ends: tensor<?xi8>) -> tensor<?xi32> {
  %lowest = arith.constant -128 : i8
  %two = arith.constant 2 : i8
  %zero = arith.constant 0 : i32
  %r = sarek.map ins(%ends : tensor<?xi8>) -> tensor<?xi32> (%end: i8) {
    %sum = scf.for %i = %lowest to %end step %two iter_args(%so_far = %zero) -> i32 : i8 {
      %wide = arith.extsi %i : i8 to i32
      %next = arith.addi %so_far, %wide : i32
      scf.yield %next : i32
    }
    sarek.yield %sum : i32
  }
  return %r : tensor<?xi32>
}

// So may one whose bounds are constants, and an unsigned step may have its top bit set.
// RUN: %on-each-device sarek-run %s --entry constant_range | FileCheck %s --match-full-lines --check-prefix=CONSTANT
// CONSTANT: 200
// CONSTANT-NEXT: 2
func.func @constant_range() -> (i32, i32) {
  %low = arith.constant -100 : i8
  %high = arith.constant 100 : i8
  %unit = arith.constant 1 : i8
  %top = arith.constant 255 : i8
  %stride = arith.constant 200 : i8
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %signed = scf.for %i = %low to %high step %unit iter_args(%count = %zero) -> i32 : i8 {
    %next = arith.addi %count, %one : i32
    scf.yield %next : i32
  }
  %unsigned = scf.for unsigned %i = %unit to %top step %stride iter_args(%count = %zero) -> i32 : i8 {
    %next = arith.addi %count, %one : i32
    scf.yield %next : i32
  }
  return %signed, %unsigned : i32, i32
}

// A loop passes on, twice, the result of a branch on its own condition.
// RUN: %on-each-device sarek-run %s --entry passed_twice --input '[0, 1, 5]' --input 100 | FileCheck %s --match-full-lines --check-prefix=TWICE
// TWICE: [0, 1, 31]
func.func @passed_twice(%limits: tensor<?xi32>, %unused: i32) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = sarek.map ins(%limits : tensor<?xi32>) -> tensor<?xi32> (%limit: i32) {
    %last:4 = scf.while (%i = %zero, %x = %zero) : (i32, i32) -> (i32, i32, i32, i32) {
      %more = arith.cmpi slt, %i, %limit : i32
      %chosen:2 = scf.if %more -> (i32, i32) {
        %next = arith.addi %i, %one : i32
        scf.yield %next, %x : i32, i32
      } else {
        scf.yield %i, %unused : i32, i32
      }
      scf.condition(%more) %chosen#0, %chosen#1, %chosen#1, %x : i32, i32, i32, i32
    } do {
    ^bb0(%i: i32, %a: i32, %b: i32, %x: i32):
      %double = arith.addi %a, %b : i32
      %odd = arith.addi %double, %one : i32
      scf.yield %i, %odd : i32, i32
    }
    sarek.yield %last#3 : i32
  }
  return %r : tensor<?xi32>
}
