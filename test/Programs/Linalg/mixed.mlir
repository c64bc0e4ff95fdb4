// Ops of linalg go inside other ops, and other ops inside them.
// RUN: %on-each-device sarek-run %s --input '[[1, 2], [3, 4]]' --input '[1, 0]' | FileCheck %s
#i = affine_map<(i) -> (i)>
!matrix = tensor<?x2xf32>
!vector = tensor<?xf32>

func.func private @twice(%x: f32) -> f32 {
  %y = arith.addf %x, %x : f32
  return %y : f32
}

func.func @main(%m: !matrix, %at: tensor<?xindex>)
    -> (!vector, !vector, !matrix, tensor<2xf32>, tensor<3xi1>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index

  // CHECK: [5.0, 25.0]
  %zero = arith.constant dense<0.0> : tensor<f32>
  %norms = sarek.map ins(%m : !matrix) -> !vector (%row: tensor<2xf32>) {
    %dot = linalg.dot ins(%row, %row : tensor<2xf32>, tensor<2xf32>) outs(%zero : tensor<f32>)
        -> tensor<f32>
    %norm = tensor.extract %dot[] : tensor<f32>
    sarek.yield %norm : f32
  }

  // CHECK-NEXT: [50.0, 10.0]
  %gathered = linalg.map ins(%at : tensor<?xindex>) outs(%norms : !vector)
      (%i: index, %unused: f32) {
    %norm = tensor.extract %norms[%i] : !vector
    %doubled = func.call @twice(%norm) : (f32) -> f32
    linalg.yield %doubled : f32
  }

  // CHECK-NEXT{LITERAL}: [[1.0, 5.0], [3.0, 13.0]]
  %shift = arith.constant dense<[[0.0, 1.0], [0.0, 0.0]]> : tensor<2x2xf32>
  %sheared = scf.for %turn = %c0 to %c3 step %c1 iter_args(%x = %m) -> !matrix {
    %y = linalg.matmul ins(%x, %shift : !matrix, tensor<2x2xf32>) outs(%x : !matrix) -> !matrix
    scf.yield %y : !matrix
  }

  // CHECK-NEXT: [5.0, 3.0]
  %empty = tensor.empty() : tensor<2xf32>
  %antidiagonal = linalg.generic {iterator_types = ["parallel"],
      indexing_maps = [affine_map<(i) -> (i, 1 - i)>, #i]}
      ins(%sheared : !matrix) outs(%empty : tensor<2xf32>) {
  ^bb0(%element: f32, %unused: f32):
    linalg.yield %element : f32
  } -> tensor<2xf32>

  // CHECK-NEXT: [true, false, true]
  %mask = arith.constant dense_resource<mask> : tensor<3xi1>
  return %norms, %gathered, %sheared, %antidiagonal, %mask
      : !vector, !vector, !matrix, tensor<2xf32>, tensor<3xi1>
}

{-# dialect_resources: { builtin: { mask: "0x01000000010001" } } #-}
