// RUN: not sarek-opt %s --split-input-file --library %S/Inputs/trigonometry.mlir \
// RUN:   --sarek-step=run=resolve-intrinsics 2>&1 | FileCheck %s

// CHECK: error: intrinsic 'sin' is ambiguous; the name and the type fit
// CHECK-NEXT: Sarek_stdlib.Float32.sin : (f32) -> f32
// CHECK-NEXT: Rough.sin : (f32) -> f32
func.func @ambiguous(%x: f32) {
  %y = sarek.intrinsic "sin"(%x) : (f32) -> f32
  return
}

// -----
// CHECK: error: no intrinsic 'Float32.sin' has the type '(f64) -> f64'; the name fits
// CHECK-NEXT: Sarek_stdlib.Float32.sin : (f32) -> f32
func.func @wrong_type(%x: f64) {
  %y = sarek.intrinsic "Float32.sin"(%x) : (f64) -> f64
  return
}

// -----
// CHECK: error: no intrinsic 'atomic_add' has the type '(memref<?x?xi32>, i32, i32) -> i32'
func.func @too_few_indices(%m: memref<?x?xi32>, %i: i32) {
  %y = sarek.intrinsic "atomic_add"(%m, %i, %i) : (memref<?x?xi32>, i32, i32) -> i32
  return
}

// -----
// CHECK: error: unknown intrinsic 'Float64.sqtr'; did you mean 'Float64.sqrt'?
func.func @misspelt_word(%x: f64) {
  %y = sarek.intrinsic "Float64.sqtr"(%x) : (f64) -> f64
  return
}

// -----
// CHECK: error: unknown intrinsic 'Flaot64.cos'; did you mean 'Float64.cos'?
func.func @misspelt_module(%x: f64) {
  %y = sarek.intrinsic "Flaot64.cos"(%x) : (f64) -> f64
  return
}

// -----
// CHECK: error: unknown intrinsic 'Std.threadIdx_x'; did you mean 'Gpu.thread_idx_x'?
func.func @through_the_alias() {
  %y = sarek.intrinsic "Std.threadIdx_x"() : () -> i32
  return
}

// -----
// CHECK: error: unknown intrinsic 'frobnicate'; 'sarek-opt --list-registry' lists them
func.func @nothing_near() {
  sarek.intrinsic "frobnicate"() : () -> ()
  return
}

// -----
// CHECK: error: unknown intrinsic ''
func.func @no_name() {
  sarek.intrinsic ""() : () -> ()
  return
}

// -----
// CHECK: error: 'float32' is a type: expected a function or a constant
func.func @a_type(%x: f32) {
  %y = sarek.intrinsic "float32"(%x) : (f32) -> f32
  return
}
