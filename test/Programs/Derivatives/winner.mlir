// The cost of k-means. Each point pulls on its nearest centre alone, and on the first of a tie.
// RUN: %on-each-device sarek-run %s --input '[[0, 0], [4, 0], [9, 9]]' \
// RUN:   --input '[[1, 1], [2, 0], [5, 3]]' | FileCheck %s
// CHECK{LITERAL}: [[-6.0, -2.0], [-2.0, -6.0], [0.0, 0.0]]

// No table of distances is made, and the way back does not visit the other centres.
// RUN: sarek-opt %s --sarek-optimize | FileCheck %s --check-prefix=LOOPS
// LOOPS: sarek.fused {{.*}} -> index
// LOOPS: sarek.yield {{.*}} : i1, index
// LOOPS-NOT: sarek.total
// LOOPS: sarek.emit
!Point = tensor<?xf32>
!Points = tensor<?x?xf32>

func.func private @sum(%xs: !Point) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = sarek.reduce ins(%xs : !Point) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  return %sum : f32
}

func.func private @cost(%centres: !Points, %points: !Points) -> f32 {
  %far = arith.constant 0x7F800000 : f32
  %costs = sarek.map ins(%points : !Points) -> !Point (%point: !Point) {
    %distances = sarek.map ins(%centres : !Points) -> !Point (%centre: !Point) {
      %offsets = arith.subf %point, %centre : !Point
      %squares = arith.mulf %offsets, %offsets : !Point
      %distance = func.call @sum(%squares) : (!Point) -> f32
      sarek.yield %distance : f32
    }
    %least = sarek.reduce ins(%distances : !Point) neutral(%far : f32) (%l: f32, %r: f32) {
      %m = arith.minimumf %l, %r : f32
      sarek.yield %m : f32
    }
    sarek.yield %least : f32
  }
  %cost = func.call @sum(%costs) : (!Point) -> f32
  return %cost : f32
}

func.func @main(%centres: !Points, %points: !Points) -> !Points {
  %one = arith.constant 1.0 : f32
  %cost, %by:2 = sarek.vjp @cost(%centres, %points) seeds(%one) : (!Points, !Points) -> f32
  return %by#0 : !Points
}
