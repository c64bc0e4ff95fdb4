// Each pipeline leaves what is not Sarek's exactly as it was, and in its place.
// DEFINE: %{pass} =
// DEFINE: %{check} = %mlir-opt %s --allow-unregistered-dialect \
// DEFINE:   --pass-pipeline='builtin.module(%{pass})' | FileCheck %s --check-prefixes=CHECK
// REDEFINE: %{pass} = sarek-optimize
// RUN: %{check},FUSED
// REDEFINE: %{pass} = sarek-to-llvm
// RUN: %{check},LLVM,DECLARED
// REDEFINE: %{pass} = sarek-to-nvvm
// RUN: %{check},LLVM,DECLARED
// REDEFINE: %{pass} = sarek-to-gpu
// RUN: %{check},GPU,DECLARED
// REDEFINE: %{pass} = sarek-to-spirv
// RUN: %{check},SPIRV,DECLARED

// CHECK: module @whole attributes {{.*}}other.mark = 7
module @whole attributes {other.mark = 7} {
  // CHECK-NEXT: memref.global "private" constant @unused : memref<2xi32> = dense<[1, 2]>
  memref.global "private" constant @unused : memref<2xi32> = dense<[1, 2]>
  // CHECK-NEXT: func.func private @external(i32) -> i32
  func.func private @external(i32) -> i32
  // CHECK-NEXT: llvm.func @puts(!llvm.ptr) -> i32
  llvm.func @puts(!llvm.ptr) -> i32

  // Nothing is folded, checked or erased.
  // CHECK-NEXT: func.func private @plain(%[[A:.*]]: i32) -> i32 {
  // CHECK-NEXT:   %[[ZERO:.*]] = arith.constant 0 : i32
  // CHECK-NEXT:   %[[SAME:.*]] = arith.addi %[[A]], %[[ZERO]] : i32
  // CHECK-NEXT:   arith.divsi %[[A]], %[[SAME]] : i32
  // CHECK-NEXT:   return
  // CHECK-NEXT: }
  func.func private @plain(%a: i32) -> i32 {
    %zero = arith.constant 0 : i32
    %same = arith.addi %a, %zero : i32
    %one = arith.divsi %a, %same : i32
    return %one : i32
  }

  // CHECK-NEXT: func.func @on_tensors
  // CHECK-NEXT:   linalg.matmul
  // CHECK-NEXT:   return
  // CHECK-NEXT: }
  func.func @on_tensors(%m: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %p = linalg.matmul ins(%m, %m : tensor<2x2xf32>, tensor<2x2xf32>) outs(%m : tensor<2x2xf32>)
        -> tensor<2x2xf32>
    return %p : tensor<2x2xf32>
  }

  // Both sides call this one.
  // CHECK-NEXT: func.func private @shared
  // CHECK-NEXT:   arith.addf
  // CHECK-NEXT:   return
  // CHECK-NEXT: }
  func.func private @shared(%l: f32, %r: f32) -> f32 {
    %s = arith.addf %l, %r : f32
    return %s : f32
  }

  // Only Sarek's code calls this one, so it goes once it is inlined.
  // CHECK-NOT: @zero
  func.func private @zero() -> f32 {
    %zero = arith.constant 0.0 : f32
    return %zero : f32
  }

  // FUSED:    func.func private @sum(%{{.*}}: tensor<?xf32>) -> f32 {
  // FUSED:      sarek.fused
  // LLVM:     llvm.func @sarek_sum(
  // GPU:      gpu.func @sum_reduce
  // GPU:      func.func @sum_0(
  // SPIRV:    spirv.module @sum_reduce
  // DECLARED: func.func private @sum(tensor<?xf32>) -> f32{{$}}
  func.func private @sum(%x: tensor<?xf32>) -> f32 {
    %zero = call @zero() : () -> f32
    %sum = sarek.reduce ins(%x : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
      %s = func.call @shared(%l, %r) : (f32, f32) -> f32
      sarek.yield %s : f32
    }
    return %sum : f32
  }

  // CHECK:      func.func @driver
  // CHECK-NEXT:   affine.for
  // CHECK-NEXT:     func.call @sum(
  // CHECK-NEXT:     func.call @shared(
  // CHECK-NEXT:     affine.store
  // CHECK-NEXT:   }
  // CHECK-NEXT:   return
  // CHECK-NEXT: }
  func.func @driver(%x: tensor<?xf32>, %out: memref<4xf32>) {
    affine.for %i = 0 to 4 {
      %sum = func.call @sum(%x) : (tensor<?xf32>) -> f32
      %twice = func.call @shared(%sum, %sum) : (f32, f32) -> f32
      affine.store %twice, %out[%i] : memref<4xf32>
    }
    return
  }

  // CHECK-NEXT: "other.table"() ({
  // CHECK-NEXT:   "other.row"() {function = @sum}
  // CHECK-NEXT: })
  "other.table"() ({
    "other.row"() {function = @sum} : () -> ()
  }) : () -> ()

  // CHECK-NEXT: gpu.module @theirs {
  // CHECK-NEXT:   gpu.func @nothing() kernel {
  // CHECK-NEXT:     gpu.return
  gpu.module @theirs {
    gpu.func @nothing() kernel {
      gpu.return
    }
  }

  // CHECK:      module @inner {
  // CHECK-NEXT:   func.func @sum(
  // CHECK-NEXT:     sarek.iota
  module @inner {
    func.func @sum(%n: index) -> tensor<?xi32> {
      %i = sarek.iota %n : tensor<?xi32>
      return %i : tensor<?xi32>
    }
  }
}
