// RUN: sarek-opt %s --sarek-optimize | FileCheck %s --implicit-check-not=sarek.fused

!Row = tensor<?xf32>
!Matrix = tensor<?x?xf32>

func.func private @sum(%xs: !Row) -> f32 {
  %zero = arith.constant 0.0 : f32
  %total = sarek.reduce ins(%xs : !Row) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  return %total : f32
}

// CHECK-LABEL: func @into_a_scatter
// CHECK:         sarek.fused
// CHECK-DAG:       math.exp
// CHECK-DAG:       arith.fptosi
// CHECK:           sarek.emit
func.func @into_a_scatter(%into: !Row, %x: !Row) -> !Row {
  %at = arith.fptosi %x : !Row to tensor<?xi32>
  %values = math.exp %x : !Row
  %r = sarek.scatter into(%into : !Row) at(%at : tensor<?xi32>) ins(%values : !Row)
  return %r : !Row
}

// CHECK-LABEL: func @into_a_hist_of_rows
// CHECK:         sarek.fused [%{{.*}}, %{{.*}}]
// CHECK:           math.exp
// CHECK:           sarek.emit {{.*}} (%{{.*}}: f32, %{{.*}}: f32)
func.func @into_a_hist_of_rows(%into: !Matrix, %at: tensor<?xi32>, %x: !Matrix, %zeros: !Row) -> !Matrix {
  %values = math.exp %x : !Matrix
  %r = sarek.hist into(%into : !Matrix) at(%at : tensor<?xi32>) ins(%values : !Matrix)
      neutral(%zeros : !Row) (%l: !Row, %r: !Row) {
    %s = arith.addf %l, %r : !Row
    sarek.yield %s : !Row
  }
  return %r : !Matrix
}

// The first two loops are the empty result and the zero count, and are never run.
// CHECK-LABEL: func @into_a_filter
// CHECK-COUNT-3: sarek.fused
// CHECK:           math.sin
// CHECK:           sarek.prefix
// CHECK:           sarek.emit unique
// CHECK:         sarek.reshape
func.func @into_a_filter(%x: !Row, %limit: f32) -> !Row {
  %sines = math.sin %x : !Row
  %r = sarek.filter ins(%sines : !Row) (%a: f32) {
    %keep = arith.cmpf ogt, %a, %limit : f32
    sarek.yield %keep : i1
  }
  return %r : !Row
}

// CHECK-LABEL: func @through_a_slice
// CHECK:         sarek.fused
// CHECK:           math.exp
// CHECK:           sarek.total
func.func @through_a_slice(%x: !Row, %count: index) -> f32 {
  %powers = math.exp %x : !Row
  %odd = tensor.extract_slice %powers[1] [%count] [2] : !Row to !Row
  %total = func.call @sum(%odd) : (!Row) -> f32
  return %total : f32
}

// CHECK-LABEL: func @through_a_transpose
// CHECK:         sarek.fused
// CHECK:           math.exp
// CHECK:           math.sin
func.func @through_a_transpose(%x: !Matrix) -> !Matrix {
  %powers = math.exp %x : !Matrix
  %t = sarek.transpose %powers : !Matrix
  %sines = math.sin %t : !Matrix
  return %sines : !Matrix
}

// CHECK-LABEL: func @through_a_reshape
// CHECK-COUNT-2: sarek.reshape
// CHECK:         sarek.fused
// CHECK-NOT:       arith.divui
// CHECK:           arith.mulf
// CHECK:           sarek.total
func.func @through_a_reshape(%x: !Matrix, %y: !Matrix) -> f32 {
  %products = arith.mulf %x, %y : !Matrix
  %flat = tensor.collapse_shape %products [[0, 1]] : !Matrix into !Row
  %total = func.call @sum(%flat) : (!Row) -> f32
  return %total : f32
}

// One loop would have to copy all of %old, in order to read it while it is written.
// CHECK-LABEL: func @reader_of_the_destination
// CHECK:         sarek.fused
// CHECK:           math.exp
// CHECK:         sarek.fused
// CHECK:           math.sin
// CHECK:         sarek.fused
// CHECK:           sarek.emit
func.func @reader_of_the_destination(%x: !Row, %at: tensor<?xindex>) -> !Row {
  %old = math.exp %x : !Row
  %values = sarek.map ins(%at : tensor<?xindex>) -> !Row (%i: index) {
    %a = tensor.extract %old[%i] : !Row
    %sine = math.sin %a : f32
    sarek.yield %sine : f32
  }
  %r = sarek.scatter into(%old : !Row) at(%at : tensor<?xindex>) ins(%values : !Row)
  return %r : !Row
}

// CHECK-LABEL: func @reshape_in_a_body
// CHECK:         sarek.reshape
// CHECK:         sarek.fused
// CHECK:           sarek.fused
// CHECK-NOT:         arith.divui
// CHECK:             sarek.total
func.func @reshape_in_a_body(%cubes: tensor<?x?x?x3xf32>) -> !Row {
  %totals = sarek.map ins(%cubes : tensor<?x?x?x3xf32>) -> !Row (%cube: tensor<?x?x3xf32>) {
    %flat = tensor.collapse_shape %cube [[0, 1, 2]] : tensor<?x?x3xf32> into !Row
    %total = func.call @sum(%flat) : (!Row) -> f32
    sarek.yield %total : f32
  }
  return %totals : !Row
}

// A contraction keeps its rows and columns, which its tiles need.
// CHECK-LABEL: func @flattened_contraction
// CHECK:         sarek.fused [%{{[^,]+}}, %{{[^,]+}}] -> tensor<?x?xf32>
// CHECK:           sarek.fused
// CHECK:         sarek.reshape
// CHECK:         sarek.fused
func.func @flattened_contraction(%x: !Matrix, %y: !Matrix) -> f32 {
  %table = sarek.map ins(%x : !Matrix) -> !Matrix (%a: !Row) {
    %row = sarek.map ins(%y : !Matrix) -> !Row (%b: !Row) {
      %products = arith.mulf %a, %b : !Row
      %dot = func.call @sum(%products) : (!Row) -> f32
      sarek.yield %dot : f32
    }
    sarek.yield %row : !Row
  }
  %flat = tensor.collapse_shape %table [[0, 1]] : !Matrix into !Row
  %total = func.call @sum(%flat) : (!Row) -> f32
  return %total : f32
}
