// A library's functions, overloads, constants and records, next to the program's own names.
// RUN: %on-each-device sarek-run %s --library %S/Inputs/geometry.mlir \
// RUN:   --input '[{x: 3, y: 4}, {x: 5, y: 12}]' | FileCheck %s
// CHECK: [5.0, 13.0]
// CHECK-NEXT: {{^}}4{{$}}
// CHECK-NEXT: {{^}}-4{{$}}

// A failed check points into the library.
// RUN: %on-each-device not sarek-run %s --library %S/Inputs/geometry.mlir --entry outside \
// RUN:   --input '[1, 2]' --input 7 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: geometry.mlir:26:10: error: {{.*}}7

!Point = !sarek.record<"Point", x: f32, y: f32>

func.func private @Geometry.square(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %negated = arith.subi %zero, %n : i32
  return %negated : i32
}

func.func @main(%points: tensor<?x!Point>) -> (tensor<?xf32>, i32, i32) {
  %norms = sarek.map ins(%points : tensor<?x!Point>) -> tensor<?xf32> (%p: !Point) {
    %norm = sarek.intrinsic "norm"(%p) : (!Point) -> f32
    sarek.yield %norm : f32
  }
  %sides = sarek.intrinsic "Constants.sides"() : () -> i32
  %own = func.call @Geometry.square(%sides) : (i32) -> i32
  return %norms, %sides, %own : tensor<?xf32>, i32, i32
}

func.func @outside(%xs: tensor<?xf32>, %i: index) -> f32 {
  %x = sarek.intrinsic "Geometry.element"(%xs, %i) : (tensor<?xf32>, index) -> f32
  return %x : f32
}
