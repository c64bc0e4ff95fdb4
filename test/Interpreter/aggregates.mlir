// Aggregates go wherever scalars do. Their padding is not an unwritten read.
// RUN: sarek-run %s --device interp --input '[Circle(2), Empty, Box({flag: 1, size: (0.5, 7)})]' | FileCheck %s
// CHECK: [{flag: 0, size: (2.0, 0)}, {flag: 0, size: (0.0, 0)}, {flag: -1, size: (0.5, 7)}]
// CHECK-NEXT: Box({flag: -1, size: (0.5, 7)})
!Size = !sarek.tuple<f64, i32>
!Padded = !sarek.record<"Padded", flag: i8, size: !Size>
!Shape = !sarek.variant<"Shape", Circle(f64), Box(!Padded), Empty>

func.func @main(%shapes: tensor<3x!Shape>) -> (tensor<3x!Padded>, !Shape) {
  %c2 = arith.constant 2 : index
  %clear = arith.constant 0 : i8
  %none = arith.constant 0.0 : f64
  %zero = arith.constant 0 : i32
  %no_size = sarek.make(%none, %zero) : !Size
  %blank = sarek.make(%clear, %no_size) : !Padded
  %boxes = sarek.map ins(%shapes : tensor<3x!Shape>) -> tensor<3x!Padded> (%shape: !Shape) {
    %box = sarek.match %shape : !Shape -> !Padded
    case Box(%held: !Padded) {
      %flag = sarek.get %held["flag"] : !Padded
      %negated = arith.subi %clear, %flag : i8
      %changed = sarek.with %held["flag"] = %negated : !Padded
      sarek.yield %changed : !Padded
    }
    case Circle(%radius: f64) {
      %size = sarek.with %no_size[0] = %radius : !Size
      %around = sarek.with %blank["size"] = %size : !Padded
      sarek.yield %around : !Padded
    }
    default { sarek.yield %blank : !Padded }
    sarek.yield %box : !Padded
  }
  %last = tensor.extract %boxes[%c2] : tensor<3x!Padded>
  %shape = sarek.construct Box(%last) : !Shape
  %cell = memref.alloc() : memref<!Shape>
  memref.store %shape, %cell[] : memref<!Shape>
  %loaded = memref.load %cell[] : memref<!Shape>
  return %boxes, %loaded : tensor<3x!Padded>, !Shape
}
