// Floats are IEEE 754.

// RUN: %on-each-device sarek-run %s --entry extremes --input '[1, nan, 3]' | FileCheck %s --match-full-lines --check-prefix=NAN
// NAN: nan
// NAN-NEXT: 3.0
// NAN-NEXT: nan
// RUN: %on-each-device sarek-run %s --entry extremes --input '[inf, inf]' | FileCheck %s --match-full-lines --check-prefix=INFINITY
// INFINITY: inf
// INFINITY-NEXT: inf
// INFINITY-NEXT: inf
func.func @extremes(%x: tensor<?xf32>) -> (f32, f32, f32) {
  %lowest = arith.constant 0xFF800000 : f32
  %highest = arith.constant 0x7F800000 : f32
  %maximum = sarek.reduce ins(%x : tensor<?xf32>) neutral(%lowest : f32) (%l: f32, %r: f32) {
    %s = arith.maximumf %l, %r : f32
    sarek.yield %s : f32
  }
  %maxnum = sarek.reduce ins(%x : tensor<?xf32>) neutral(%lowest : f32) (%l: f32, %r: f32) {
    %s = arith.maxnumf %l, %r : f32
    sarek.yield %s : f32
  }
  %minimum = sarek.reduce ins(%x : tensor<?xf32>) neutral(%highest : f32) (%l: f32, %r: f32) {
    %s = arith.minimumf %l, %r : f32
    sarek.yield %s : f32
  }
  return %maximum, %maxnum, %minimum : f32, f32, f32
}

// A constant keeps all its bits. Dividing by one is not multiplying by its reciprocal, so 3 / 255
// is 0x3c40c0c1. A product is rounded before it is added: (1 + 2^-12)^2 loses its last term.
// RUN: %on-each-device sarek-run %s --entry exact --input '[3]' --input '[1.000244140625]' | FileCheck %s --match-full-lines --check-prefix=EXACT
// EXACT: [0.3]
// EXACT-NEXT: [1010876609]
// EXACT-NEXT: [0.00048828125]
func.func @exact(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<?xf64>, tensor<?xi32>, tensor<?xf32>) {
  %r:3 = sarek.map ins(%x, %y : tensor<?xf32>, tensor<?xf32>) -> (tensor<?xf64>, tensor<?xi32>, tensor<?xf32>) (%a: f32, %b: f32) {
    %constant = arith.constant 0.3 : f64
    %divisor = arith.constant 255.0 : f32
    %one = arith.constant 1.0 : f32
    %quotient = arith.divf %a, %divisor : f32
    %bits = arith.bitcast %quotient : f32 to i32
    %square = arith.mulf %b, %b : f32
    %rest = arith.subf %square, %one : f32
    sarek.yield %constant, %bits, %rest : f64, i32, f32
  }
  return %r#0, %r#1, %r#2 : tensor<?xf64>, tensor<?xi32>, tensor<?xf32>
}

// Narrow floats are rounded after each op.
// RUN: %on-each-device sarek-run %s --entry narrow --input '[2048]' --input '[1]' --input '[256]' --input '[1]' | FileCheck %s --match-full-lines --check-prefix=NARROW
// NARROW: [2048.0]
// NARROW-NEXT: [256.0]
func.func @narrow(%a: tensor<?xf16>, %b: tensor<?xf16>, %c: tensor<?xbf16>, %d: tensor<?xbf16>) -> (tensor<?xf16>, tensor<?xbf16>) {
  %ab = arith.addf %a, %b : tensor<?xf16>
  %abb = arith.addf %ab, %b : tensor<?xf16>
  %cd = arith.addf %c, %d : tensor<?xbf16>
  %cdd = arith.addf %cd, %d : tensor<?xbf16>
  return %abb, %cdd : tensor<?xf16>, tensor<?xbf16>
}

// A long sum is as accurate as a tree makes it: 3921.57.
// RUN: %on-each-device sarek-run %s --entry sum --input 1000000 --input 0.003921568627 | FileCheck %s --match-full-lines --check-prefix=TREE
// TREE: 3921.5{{(6[5-9]|7|7[0-4])[0-9]*}}
// RUN: %on-each-device sarek-run %s --entry sum --input 0 --input 1 | FileCheck %s --match-full-lines --check-prefix=EMPTY
// EMPTY: 0.0
func.func @sum(%n: index, %x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %copies = sarek.replicate %n, %x : f32
  %sum = sarek.reduce ins(%copies : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  return %sum : f32
}

// The angle of the origin is C's, also when the compiler knows the operands.
// RUN: %on-each-device sarek-run %s --entry origin | FileCheck %s --match-full-lines --check-prefix=ORIGIN
// ORIGIN: -0.0
// ORIGIN-NEXT: 3.14159{{[0-9]*}}
func.func @origin() -> (f32, f32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %right = math.atan2 %minus, %plus : f32
  %left = math.atan2 %plus, %minus : f32
  return %right, %left : f32, f32
}

// Each cast rounds. The first makes 2^60 + 2^36 + 1 a tie, and the second breaks it downwards.
// RUN: %on-each-device sarek-run %s --entry round_twice --input 1152921573326323713 | FileCheck %s --match-full-lines --check-prefix=TWICE
// TWICE-COUNT-2: 1.1529215e+18
func.func @round_twice(%n: i64) -> (f32, f32) {
  %signed = arith.sitofp %n : i64 to f64
  %unsigned = arith.uitofp %n : i64 to f64
  %a = arith.truncf %signed : f64 to f32
  %b = arith.truncf %unsigned : f64 to f32
  return %a, %b : f32, f32
}
