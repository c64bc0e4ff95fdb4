// RUN: sarek-opt %s --sarek-step='run=lower-arithmetic gpu=true' | FileCheck %s

// Functions are declared once, in the module that calls them.
// CHECK-LABEL: gpu.module @device
// CHECK-DAG: llvm.func @__nv_sinf(f32) -> f32 attributes {memory_effects = {{.*}}other = none
// CHECK-DAG: llvm.func @__nv_sin(f64) -> f64
gpu.module @device {
  // CHECK-LABEL: func @by_type
  // CHECK: llvm.call @__nv_sinf(%arg0)
  // CHECK: llvm.call @__nv_sin(%arg1)
  // CHECK: %[[WIDE:.*]] = arith.extf %arg2 : f16 to f32
  // CHECK: %[[SINE:.*]] = llvm.call @__nv_sinf(%[[WIDE]])
  // CHECK: arith.truncf %[[SINE]] : f32 to f16
  func.func @by_type(%x: f32, %y: f64, %h: f16) -> (f32, f64, f16) {
    %a = math.sin %x : f32
    %b = math.sin %y : f64
    %c = math.sin %h : f16
    return %a, %b, %c : f32, f64, f16
  }

  // CHECK-LABEL: func @approximate
  // CHECK: llvm.call @__nv_fast_expf(
  // CHECK: llvm.call @__nv_exp(
  // CHECK: llvm.call @__nv_powf(
  func.func @approximate(%x: f32, %y: f64) -> (f32, f64, f32) {
    %a = math.exp %x fastmath<afn> : f32
    %b = math.exp %y fastmath<afn> : f64
    %c = math.powf %x, %x fastmath<afn> : f32
    return %a, %b, %c : f32, f64, f32
  }

  // CHECK-LABEL: func @exact
  // CHECK: math.sqrt %arg0 : f32
  // CHECK: arith.divf %arg0, %arg1 : f32
  // CHECK: math.fma
  // CHECK: llvm.call @__nv_fmodf(%arg0, %arg1)
  func.func @exact(%x: f32, %y: f32) -> (f32, f32, f32, f32) {
    %a = math.sqrt %x : f32
    %b = arith.divf %x, %y : f32
    %c = math.fma %x, %y, %y : f32
    %d = arith.remf %x, %y : f32
    return %a, %b, %c, %d : f32, f32, f32, f32
  }
}
