// DEFINE: %{inputs} = --input '{y: 2, x: 1}' --input '[Circle(2), Rect(2, 4), Empty]' \
// DEFINE:   --input '(true, 0xff, 1.5, -2, inf)'
// RUN: sarek-run %s --device interp %{inputs} | FileCheck %s --match-full-lines
// RUN: sarek-run %S/Inputs/aggregates.mlirbc --device cpu %{inputs} | FileCheck %s --match-full-lines

!Point = !sarek.record<"Point", x: f32, y: f32>
!Shape = !sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Empty>
!Scalars = !sarek.tuple<i1, i8, f16, bf16, f64>

func.func @main(%p: !Point, %shapes: tensor<?x!Shape>, %scalars: !Scalars)
    -> (!Point, !Point, !Shape, !Shape, tensor<?xf32>, !Scalars, f16) {
  %x = sarek.get %p["x"] : !Point
  %y = sarek.get %p["y"] : !Point
  // CHECK: {x: 2.0, y: 1.0}
  %mirrored = sarek.make(%y, %x) : !Point
  // CHECK-NEXT: {x: 2.0, y: 2.0}
  %moved = sarek.with %p["x"] = %y : !Point
  // CHECK-NEXT: Rect(1.0, 2.0)
  %rect = sarek.construct Rect(%x, %y) : !Shape
  // CHECK-NEXT: Empty
  %empty = sarek.construct Empty : !Shape
  // CHECK-NEXT: [2.0, 8.0, 1.0]
  %sizes = sarek.map ins(%shapes : tensor<?x!Shape>) -> tensor<?xf32> (%shape: !Shape) {
    %size = sarek.match %shape : !Shape -> f32
    case Circle(%radius: f32) { sarek.yield %radius : f32 }
    case Rect(%width: f32, %height: f32) {
      %area = arith.mulf %width, %height : f32
      sarek.yield %area : f32
    }
    default { sarek.yield %x : f32 }
    sarek.yield %size : f32
  }
  // CHECK-NEXT: (true, -1, 1.5, -2.0, inf)
  // CHECK-NEXT: 1.5
  %half = sarek.get %scalars[2] : !Scalars
  return %mirrored, %moved, %rect, %empty, %sizes, %scalars, %half
      : !Point, !Point, !Shape, !Shape, tensor<?xf32>, !Scalars, f16
}
