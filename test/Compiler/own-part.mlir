// Which functions a pipeline compiles, and how its results join the rest of the module.
// RUN: sarek-opt %s --split-input-file --verify-diagnostics --sarek-to-llvm | FileCheck %s

// With nothing of Sarek's, nothing changes.
// CHECK:      func.func private @external(i32) -> i32
// CHECK-NEXT: func.func @main
// CHECK-NEXT:   call @external
func.func private @external(i32) -> i32
func.func @main(%a: i32) -> i32 {
  %b = call @external(%a) : (i32) -> i32
  return %b : i32
}

// -----

// A module that is all in the language is a program, with or without Sarek's ops.
// CHECK: llvm.func @sarek_scalars(
func.func @scalars(%a: i32) -> i32 {
  return %a : i32
}

// -----

// Beside Sarek's ops, a function of scalars that nothing calls is someone else's.
// CHECK:     func.func @exported
// CHECK-NOT: func.func
// CHECK:     llvm.func @sarek_count(
// CHECK:     llvm.func @sarek_same(
func.func @exported(%a: i32) -> i32 {
  return %a : i32
}
func.func @helper(%n: index) -> index {
  return %n : index
}
func.func @count(%n: index) -> tensor<?xi32> {
  %m = call @helper(%n) : (index) -> index
  %i = sarek.iota %m : tensor<?xi32>
  return %i : tensor<?xi32>
}
func.func @same(%x: tensor<?xi32>) -> tensor<?xi32> {
  return %x : tensor<?xi32>
}

// -----

// Where there is no op of Sarek's, the functions of tensors are compiled.
// CHECK: memref.global @state
// CHECK: llvm.func @sarek_squares(
memref.global @state : memref<f32> = uninitialized
func.func @squares(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.mulf %x, %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

// A function that both sides call is an entry too. Names that are taken stay with their owners,
// and a declaration that fits is shared.
// CHECK:     llvm.func @sarekFail(!llvm.ptr, !llvm.ptr)
// CHECK:     llvm.mlir.global external @sarek_inner()
// CHECK-NOT: llvm.func @sarekFail
// CHECK-DAG: llvm.func @sarek_inner_0(
// CHECK-DAG: llvm.func @sarek_outer(
// CHECK-DAG: func.func private @inner(index) -> tensor<?xi32>{{$}}
// CHECK:     func.func @theirs
// CHECK:       constant @inner
llvm.func @sarekFail(!llvm.ptr, !llvm.ptr)
llvm.mlir.global external @sarek_inner() : i32
func.func @inner(%n: index) -> tensor<?xi32> {
  %i = sarek.iota %n : tensor<?xi32>
  return %i : tensor<?xi32>
}
func.func @outer(%n: index) -> tensor<?xi32> {
  %i = call @inner(%n) : (index) -> tensor<?xi32>
  return %i : tensor<?xi32>
}
func.func @theirs() -> ((index) -> tensor<?xi32>) {
  %f = constant @inner : (index) -> tensor<?xi32>
  return %f : (index) -> tensor<?xi32>
}

// -----

// expected-error @+1 {{Sarek's code needs the name of this symbol}}
llvm.func @sarekFail(i32)
func.func @count(%n: index) -> tensor<?xi32> {
  %i = sarek.iota %n : tensor<?xi32>
  return %i : tensor<?xi32>
}

// -----

// A function is compiled whole or not at all.
func.func @half_and_half(%n: index) -> tensor<?xi32> {
  // expected-error @+1 {{'vector.print' is not an op that Sarek compiles}}
  vector.print %n : index
  %i = sarek.iota %n : tensor<?xi32>
  return %i : tensor<?xi32>
}

// -----

func.func private @length() -> index
func.func @count() -> tensor<?xi32> {
  // expected-error @+1 {{@length has no body}}
  %n = call @length() : () -> index
  %i = sarek.iota %n : tensor<?xi32>
  return %i : tensor<?xi32>
}
