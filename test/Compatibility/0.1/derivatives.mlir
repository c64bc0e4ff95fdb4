// RUN: sarek-run %s --device interp --input 3 | FileCheck %s --match-full-lines
// RUN: sarek-run %S/Inputs/derivatives.mlirbc --device cpu --input 3 | FileCheck %s --match-full-lines

// x times x times a constant x.
func.func private @cube(%x: f32, %unused: i32) -> f32 {
  %constant = sarek.stop_gradient %x : f32
  %square = arith.mulf %x, %x : f32
  %y = arith.mulf %square, %constant : f32
  return %y : f32
}

func.func private @same(%x: f32) -> f32 attributes {sarek.vjp = @negated, sarek.jvp = @doubled} {
  return %x : f32
}
func.func private @negated(%x: f32, %y: f32, %dy: f32) -> f32 {
  %dx = arith.negf %dy : f32
  return %dx : f32
}
func.func private @doubled(%x: f32, %y: f32, %dx: f32) -> f32 {
  %dy = arith.addf %dx, %dx : f32
  return %dy : f32
}

func.func @main(%x: f32) -> (f32, f32, f32, f32, f32) {
  %one = arith.constant 1.0 : f32
  %n = arith.constant 0 : i32
  // CHECK: 27.0
  // CHECK-NEXT: 18.0
  %y, %dx = sarek.vjp @cube(%x, %n) seeds(%one) : (f32, i32) -> f32
  // CHECK-NEXT: 54.0
  %again, %dy = sarek.jvp @cube(%x, %n) seeds(%x) : (f32, i32) -> f32
  // CHECK-NEXT: -1.0
  %a, %backwards = sarek.vjp @same(%x) seeds(%one) : (f32) -> f32
  // CHECK-NEXT: 2.0
  %b, %forwards = sarek.jvp @same(%x) seeds(%one) : (f32) -> f32
  return %y, %dx, %dy, %backwards, %forwards : f32, f32, f32, f32, f32
}
