// Arithmetic with a constant zero keeps its signs and its NaNs.
// RUN: %on-each-device sarek-run %s --input '[-0.0, 0.0, -2, inf]' | FileCheck %s

// CHECK:      [0.0, 0.0, -2.0, inf]
// CHECK-NEXT: [0.0, 0.0, 2.0, -inf]
// CHECK-NEXT: [-0.0, 0.0, -0.0, nan]
func.func @main(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
  %zero = arith.constant 0.0 : f32
  %r:3 = sarek.map ins(%x : tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) (%a: f32) {
    %sum = arith.addf %a, %zero : f32
    %difference = arith.subf %zero, %a : f32
    %product = arith.mulf %a, %zero : f32
    sarek.yield %sum, %difference, %product : f32, f32, f32
  }
  return %r#0, %r#1, %r#2 : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
}
