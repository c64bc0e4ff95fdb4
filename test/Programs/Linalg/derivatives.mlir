// A program in linalg has derivatives.
// RUN: %on-each-device sarek-run %s --input '[[1, 2], [3, 4]]' --input '[[5, 6], [7, -8]]' \
// RUN:   | FileCheck %s --match-full-lines
!matrix = tensor<?x?xf32>

// The sum of the largest element of each row of a product.
func.func private @score(%a: !matrix, %b: !matrix) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %least = arith.constant 0xFF800000 : f32
  %rows = tensor.dim %a, %c0 : !matrix
  %columns = tensor.dim %b, %c1 : !matrix
  %empty = tensor.empty(%rows, %columns) : !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !matrix) -> !matrix
  %ab = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %start = tensor.splat %least[%rows] : tensor<?xf32>
  %tops = linalg.reduce { arith.maximumf } ins(%ab : !matrix) outs(%start : tensor<?xf32>)
      dimensions = [1]
  %none = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%tops : tensor<?xf32>) outs(%none : tensor<f32>)
      dimensions = [0]
  %score = tensor.extract %sum[] : tensor<f32>
  return %score : f32
}

// CHECK: 62.0
// CHECK-NEXT{LITERAL}: [[5.0, 7.0], [5.0, 7.0]]
// CHECK-NEXT{LITERAL}: [[4.0, 0.0], [6.0, 0.0]]
// CHECK-NEXT: 124.0
func.func @main(%a: !matrix, %b: !matrix) -> (f32, !matrix, !matrix, f32) {
  %one = arith.constant 1.0 : f32
  %y, %da, %db = sarek.vjp @score(%a, %b) seeds(%one) : (!matrix, !matrix) -> f32
  %same, %dy = sarek.jvp @score(%a, %b) seeds(%a, %b) : (!matrix, !matrix) -> f32
  return %y, %da, %db, %dy : f32, !matrix, !matrix, f32
}
