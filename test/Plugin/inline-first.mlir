// Upstream's inliner leaves a custom derivative in force if its function says `no_inline`.
// RUN: %mlir-opt %s --inline | sarek-run - --device interp --input 2 | FileCheck %s
// CHECK: {{^}}-2.0
func.func private @same(%x: f32) -> f32 attributes {no_inline, sarek.vjp = @negated} {
  return %x : f32
}
func.func private @negated(%x: f32, %y: f32, %dy: f32) -> f32 {
  %dx = arith.negf %dy : f32
  return %dx : f32
}
func.func private @f(%x: f32) -> f32 {
  %y = call @same(%x) : (f32) -> f32
  return %y : f32
}
func.func @main(%x: f32) -> f32 {
  %y, %dx = sarek.vjp @f(%x) seeds(%x) : (f32) -> f32
  return %dx : f32
}
