// The host loads from a buffer, and so waits for the device, only where it needs the value itself.
// RUN: sarek-opt %s --sarek-to-gpu | FileCheck %s

!Row = tensor<?xf32>

func.func private @sum(%xs: !Row) -> f32 {
  %zero = arith.constant 0.0 : f32
  %total = sarek.reduce ins(%xs : !Row) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  return %total : f32
}

func.func private @scale(%xs: !Row, %k: f32) -> !Row {
  %scaled = sarek.map ins(%xs : !Row) -> !Row (%a: f32) {
    %product = arith.mulf %a, %k : f32
    sarek.yield %product : f32
  }
  return %scaled : !Row
}

// A total goes round the loop, into an array, and to the next kernel. So does an element.
// CHECK-LABEL: func.func @history
// CHECK-NOT:     memref.load
// CHECK-NOT:     memref.store
// CHECK:         scf.for
// CHECK-NOT:       memref.load
// CHECK-NOT:       memref.store
// CHECK:         {{^    [}]$}}
// CHECK:         memref.load
// CHECK:         return
func.func @history(%x: !Row, %rounds: index) -> (!Row, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty(%rounds) : !Row
  %r:3 = scf.for %i = %c0 to %rounds step %c1 iter_args(%y = %x, %totals = %empty, %before = %zero) -> (!Row, !Row, f32) {
    %total = func.call @sum(%y) : (!Row) -> f32
    %after = arith.addf %before, %total : f32
    %first = tensor.extract %y[%c0] : !Row
    %k = arith.divf %first, %after : f32
    %next = func.call @scale(%y, %k) : (!Row, f32) -> !Row
    %noted = tensor.insert %total into %totals[%i] : !Row
    scf.yield %next, %noted, %after : !Row, !Row, f32
  }
  return %r#1, %r#2 : !Row, f32
}

// CHECK-LABEL: func.func @until_small
// CHECK:         scf.while
// CHECK:           memref.load
// CHECK:           scf.condition
func.func @until_small(%x: !Row, %k: f32) -> !Row {
  %last = scf.while (%y = %x) : (!Row) -> !Row {
    %total = func.call @sum(%y) : (!Row) -> f32
    %is_large = arith.cmpf ogt, %total, %k : f32
    scf.condition(%is_large) %y : !Row
  } do {
  ^bb0(%y: !Row):
    %next = func.call @scale(%y, %k) : (!Row, f32) -> !Row
    scf.yield %next : !Row
  }
  return %last : !Row
}
