// RUN: sarek-opt %s | sarek-opt --library %S/../../Programs/Intrinsics/Inputs/geometry.mlir \
// RUN:   --sarek-step=run=resolve-intrinsics | FileCheck %s

// CHECK-LABEL: func @three_names
// CHECK-COUNT-3: math.sin %arg0 : f32
// CHECK: math.sin %arg1 : f64
func.func @three_names(%x: f32, %y: f64) {
  %a = sarek.intrinsic "sin"(%x) : (f32) -> f32
  %b = sarek.intrinsic "Float32.sin"(%x) : (f32) -> f32
  %c = sarek.intrinsic "Sarek_stdlib.Float32.sin"(%x) : (f32) -> f32
  %d = sarek.intrinsic "sin"(%y) : (f64) -> f64
  return
}

// CHECK-LABEL: func @on_tensors
// CHECK: sarek.map ins(%arg0 : tensor<?x3xf32>) -> tensor<?x3xf32> (%[[ROW:.*]]: tensor<3xf32>)
// CHECK: sarek.map ins(%[[ROW]] : tensor<3xf32>) -> tensor<3xf32> (%[[X:.*]]: f32)
// CHECK: math.powf %[[X]], %arg1 : f32
func.func @on_tensors(%m: tensor<?x3xf32>, %k: f32) -> tensor<?x3xf32> {
  %p = sarek.intrinsic "pow"(%m, %k) : (tensor<?x3xf32>, f32) -> tensor<?x3xf32>
  return %p : tensor<?x3xf32>
}

// Only what is used is copied, and only once.
// CHECK-LABEL: func @from_a_library
// CHECK-COUNT-2: call @Geometry.norm(%arg0, %arg0)
// CHECK: func private @Geometry.norm(
// CHECK: call @Geometry.square(
// CHECK: math.sqrt
// CHECK: func private @Geometry.square(
// CHECK-NOT: func.func
func.func @from_a_library(%x: f32) {
  %a = sarek.intrinsic "Geometry.norm"(%x, %x) : (f32, f32) -> f32
  %b = sarek.intrinsic "norm"(%x, %x) : (f32, f32) -> f32
  return
}
