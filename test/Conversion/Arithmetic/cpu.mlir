// SLEEF's names depend on the host, so the checks leave the instruction set open.
// RUN: sarek-opt %s --sarek-step=run=lower-arithmetic | FileCheck %s

// CHECK-LABEL: func @scalar
// CHECK: llvm.call @Sleef_{{[cf]}}inz_sind1_u35purec{{(fma)?}}(%arg0)
func.func @scalar(%x: f64) -> f64 {
  %y = math.sin %x : f64
  return %y : f64
}

// CHECK-LABEL: func @wider_than_any_register
// CHECK-COUNT-4: llvm.call @Sleef_{{[cf]}}inz_cbrtd{{[0-9]+}}_u35
// CHECK: return %{{.*}} : vector<32xf64>
func.func @wider_than_any_register(%x: vector<32xf64>) -> vector<32xf64> {
  %y = math.cbrt %x : vector<32xf64>
  return %y : vector<32xf64>
}

// The overflowing range is computed only when a lane is in it.
// CHECK-LABEL: func @patched
// CHECK: llvm.call @Sleef_{{[cf]}}inz_asinhf
// CHECK: %[[ANY:.*]] = vector.reduction <or>
// CHECK: %[[SELDOM:.*]] = llvm.intr.expect %[[ANY]], %false
// CHECK: scf.if %[[SELDOM]]
// CHECK: llvm.call @Sleef_{{[cf]}}inz_logf
func.func @patched(%x: vector<2xf32>) -> vector<2xf32> {
  %y = math.asinh %x : vector<2xf32>
  return %y : vector<2xf32>
}

// CHECK-LABEL: func @never_poison
// CHECK: %[[CAST:.*]] = arith.fptosi %arg0 : f32 to i32
// CHECK: %[[FROZEN:.*]] = llvm.freeze %[[CAST]]
// CHECK: arith.trunci %[[FROZEN]] : i32 to i8
func.func @never_poison(%x: f32) -> i8 {
  %y = arith.fptoui %x : f32 to i8
  return %y : i8
}

// CHECK-LABEL: func @small_powers
// CHECK-NOT: llvm.call
// CHECK-NOT: scf.while
// CHECK: arith.mulf %arg0, %arg0
// CHECK-NOT: llvm.call
// CHECK-NOT: scf.while
// CHECK: arith.muli %arg1, %arg1
func.func @small_powers(%x: f32, %n: i32) -> (f32, i32) {
  %two = arith.constant 2.0 : f32
  %five = arith.constant 5 : i32
  %y = math.powf %x, %two : f32
  %m = math.ipowi %n, %five : i32
  return %y, %m : f32, i32
}
