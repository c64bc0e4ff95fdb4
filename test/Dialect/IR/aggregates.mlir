// Aggregates print as they are written, and fold.
// RUN: sarek-opt %s | sarek-opt | FileCheck %s
// RUN: sarek-opt %s --mlir-print-op-generic | sarek-opt | FileCheck %s
// RUN: sarek-opt %s --canonicalize | FileCheck %s --check-prefix=FOLDED

// CHECK-DAG: !Point = !sarek.record<"Point", x: f32, y: f32>
// CHECK-DAG: !Shape = !sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Empty>
!Point = !sarek.record<"Point", x: f32, y: f32>
!Pair = !sarek.tuple<f32, i32>
!Shape = !sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Empty>
!Odd = !sarek.variant<"Größe", "sehr groß"(!sarek.record<"R", "größe": i8, default: !Pair>), case>

// CHECK-LABEL: @arrays(%arg0: tensor<?x!Point>, %arg1: memref<4x!sarek.tuple<f32, i32>>,
// CHECK-SAME: !sarek.variant<"Gr\C3\B6\C3\9Fe", "sehr gro\C3\9F"(!R), case>
func.func private @arrays(%a: tensor<?x!Point>, %b: memref<4x!Pair>, %c: !Odd) { return }

// CHECK-LABEL: @records
// FOLDED-LABEL: @records
// FOLDED-NEXT: sarek.get %arg2[0]
// FOLDED-NEXT: return %arg1, %arg1,
func.func @records(%x: f32, %y: f32, %t: !Pair) -> (f32, f32, f32) {
  // CHECK: sarek.make(%arg0, %arg1) : !Point
  %p = sarek.make(%x, %y) : !Point
  // CHECK: sarek.with %0["x"] = %arg1 : !Point
  %q = sarek.with %p["x"] = %y : !Point
  // CHECK: sarek.get %1["x"] : !Point
  %a = sarek.get %q["x"] : !Point
  %b = sarek.get %q["y"] : !Point
  // CHECK: sarek.get %arg2[0] : !sarek.tuple<f32, i32>
  %c = sarek.get %t[0] : !Pair
  return %a, %b, %c : f32, f32, f32
}

// FOLDED-LABEL: @rebuilt
// FOLDED-NEXT: return %arg0, %arg0
func.func @rebuilt(%p: !Point) -> (!Point, !Point) {
  %x = sarek.get %p["x"] : !Point
  %y = sarek.get %p["y"] : !Point
  %same = sarek.make(%x, %y) : !Point
  %also = sarek.with %p["y"] = %y : !Point
  return %same, %also : !Point, !Point
}

// CHECK-LABEL: @variants
// FOLDED-LABEL: @variants
// FOLDED-NEXT: return %arg1
func.func @variants(%x: f32, %y: f32) -> f32 {
  // CHECK: sarek.construct Rect(%arg0, %arg1) : !Shape
  %rect = sarek.construct Rect(%x, %y) : !Shape
  // CHECK: sarek.construct Empty : !Shape
  %empty = sarek.construct Empty : !Shape
  // CHECK: sarek.match %0 : !Shape -> f32
  // CHECK-NEXT: case Rect(%{{.*}}: f32, %{{.*}}: f32) {
  // CHECK: case Empty {
  // CHECK: default {
  %height = sarek.match %rect : !Shape -> f32
  case Rect(%w: f32, %h: f32) { sarek.yield %h : f32 }
  case Empty { sarek.yield %x : f32 }
  default { sarek.yield %x : f32 }
  sarek.match %empty : !Shape
  case Circle(%r: f32) {}
  default {}
  return %height : f32
}
