// Integer arithmetic that a GPU driver's compiler has got wrong.
// RUN: %on-each-device sarek-run %s --input '[-128, -22, 0, 1, 7, 4611686018427387905]' | FileCheck %s

// Shifts that look like a rotation, and are not.
// CHECK:      [-549755813887, -94489280511, 0, 4294967296, 30064771072, 3221225472]
// CHECK-NEXT: [-134217729, -23068673, 0, 1048576, 7340032, 1310720]
// The lowest bit of a difference, and of a factor.
// CHECK-NEXT: [true, true, false, true, true, true]
// CHECK-NEXT: [0, 0, 0, 1, 7, 1]
// A shift that overflows.
// CHECK-NEXT: [true, true, true, false, false, true]
// A negation that wraps, and a minimum that is compared with its bound.
// CHECK-NEXT: [-8, 1, 0, -1, -1, -1]
// CHECK-NEXT: [true, true, false, false, true, false]
// A loop that only swaps booleans.
// CHECK-NEXT: [true, true, false, false, false, false]
func.func @main(%x: tensor<?xi64>) -> (tensor<?xi64>, tensor<?xi64>, tensor<?xi1>, tensor<?xi32>,
                                       tensor<?xi1>, tensor<?xi8>, tensor<?xi1>, tensor<?xi1>) {
  %r:8 = sarek.map ins(%x : tensor<?xi64>) -> (tensor<?xi64>, tensor<?xi64>, tensor<?xi1>, tensor<?xi32>,
                                               tensor<?xi1>, tensor<?xi8>, tensor<?xi1>, tensor<?xi1>) (%a: i64) {
    %zero = arith.constant 0 : i64
    %one = arith.constant 1 : i64
    %two = arith.constant 2 : i64
    %three = arith.constant 3 : i64
    %twenty = arith.constant 20 : i64
    %half = arith.constant 32 : i64
    %rest = arith.constant 44 : i64

    %up32 = arith.shli %a, %half : i64
    %down32 = arith.shrsi %a, %half : i64
    %difference = arith.subi %up32, %down32 : i64
    %up20 = arith.shli %a, %twenty : i64
    %down44 = arith.shrsi %a, %rest : i64
    %sum = arith.addi %up20, %down44 : i64

    %negative = arith.cmpi slt, %a, %zero : i64
    %borrow = arith.extui %negative : i1 to i64
    %less = arith.subi %a, %borrow : i64
    %odd = arith.trunci %less : i64 to i1
    %word = arith.trunci %a : i64 to i32
    %mask = arith.constant 1 : i32
    %bit = arith.andi %word, %mask : i32
    %if_odd = arith.muli %word, %bit : i32

    %doubled = arith.shli %a, %one : i64
    %below = arith.cmpi slt, %doubled, %two : i64

    %byte = arith.trunci %a : i64 to i8
    %zero8 = arith.constant 0 : i8
    %four8 = arith.constant 4 : i8
    %negated = arith.subi %zero8, %byte : i8
    %sixteenth = arith.shrsi %negated, %four8 : i8
    %short = arith.trunci %a : i64 to i16
    %two16 = arith.constant 2 : i16
    %capped = arith.minui %short, %two16 : i16
    %at_cap = arith.cmpi eq, %capped, %two16 : i16

    %true = arith.constant true
    %swapped:2 = scf.for %i = %zero to %three step %one iter_args(%p = %true, %q = %negative) -> (i1, i1) : i64 {
      scf.yield %q, %p : i1, i1
    }
    sarek.yield %difference, %sum, %odd, %if_odd, %below, %sixteenth, %at_cap, %swapped#0
        : i64, i64, i1, i32, i1, i8, i1, i1
  }
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6, %r#7
      : tensor<?xi64>, tensor<?xi64>, tensor<?xi1>, tensor<?xi32>, tensor<?xi1>, tensor<?xi8>, tensor<?xi1>, tensor<?xi1>
}
