// The derivative of a record or a variant has its type and its case, and zeros for integers.
// RUN: %on-each-device sarek-run %s --input '[Circle(3), Rect(2, 5), Dots(7)]' --input '{by: 2, id: 9}' \
// RUN:   --input '[Circle(1), Rect(1, 0), Dots(1)]' | FileCheck %s
// CHECK:      [Circle(12.0), Rect(10.0, 4.0), Dots(0)]
// CHECK-NEXT: {by: 26.0, id: 0}
// CHECK-NEXT: 48.0

// RUN: not sarek-run %s --input '[Circle(3)]' --input '{by: 2, id: 9}' --input '[Rect(1, 0)]' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OTHER-CASE
!Shape = !sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Dots(i32)>
!Shapes = tensor<?x!Shape>
!Scale = !sarek.record<"Scale", by: f32, id: i32>

func.func private @area(%shapes: !Shapes, %scale: !Scale) -> (index, f32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %areas = sarek.map ins(%shapes : !Shapes) -> tensor<?xf32> (%shape: !Shape) {
    %area = sarek.match %shape : !Shape -> f32
    case Circle(%r: f32) {
      %square = arith.mulf %r, %r : f32
      sarek.yield %square : f32
    }
    case Rect(%w: f32, %h: f32) {
      %product = arith.mulf %w, %h : f32
      sarek.yield %product : f32
    }
    case Dots(%n: i32) {
      %count = arith.sitofp %n : i32 to f32
      sarek.yield %count : f32
    }
    sarek.yield %area : f32
  }
  %sum = sarek.reduce ins(%areas : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    %both = arith.addf %l, %r : f32
    sarek.yield %both : f32
  }
  %by = sarek.get %scale["by"] : !Scale
  %scaled = arith.mulf %sum, %by : f32
  %count = tensor.dim %shapes, %c0 : !Shapes
  return %count, %scaled : index, f32
}

func.func @main(%shapes: !Shapes, %scale: !Scale, %along: !Shapes) -> (!Shapes, !Scale, f32) {
  %one = arith.constant 1.0 : f32
  %n, %y, %dshapes, %dscale = sarek.vjp @area(%shapes, %scale) seeds(%one)
      : (!Shapes, !Scale) -> (index, f32)
  %unit = sarek.with %scale["by"] = %one : !Scale
  // OTHER-CASE: [[@LINE+1]]:{{[0-9]+}}: error: a variant has case 0, but its derivative has case 1
  %m, %z, %dy = sarek.jvp @area(%shapes, %scale) seeds(%along, %unit)
      : (!Shapes, !Scale) -> (index, f32)
  return %dshapes, %dscale, %dy : !Shapes, !Scale, f32
}
