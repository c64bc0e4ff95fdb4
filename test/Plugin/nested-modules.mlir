// A pipeline that is nested runs on the inner modules, side by side.
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(builtin.module(sarek-to-llvm))' | FileCheck %s

// CHECK: func.func @outer
// CHECK:   sarek.iota
func.func @outer(%n: index) -> tensor<?xi32> {
  %i = sarek.iota %n : tensor<?xi32>
  return %i : tensor<?xi32>
}

// CHECK: module @first
// CHECK:   llvm.func @sarek_count(
module @first {
  func.func @count(%n: index) -> tensor<?xi32> {
    %i = sarek.iota %n : tensor<?xi32>
    return %i : tensor<?xi32>
  }
}

// CHECK: module @second
// CHECK:   llvm.func @sarek_sines(
module @second {
  func.func @sines(%x: tensor<?xf32>) -> tensor<?xf32> {
    %y = sarek.intrinsic "sin"(%x) : (tensor<?xf32>) -> tensor<?xf32>
    return %y : tensor<?xf32>
  }
}

// CHECK:      module @empty {
// CHECK-NEXT: }
module @empty {}
