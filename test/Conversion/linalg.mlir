// RUN: sarek-opt %s --sarek-optimize | FileCheck %s --strict-whitespace

// A product, what starts it and what follows it are one loop, with no check of an index.
// RUN: sarek-opt %examples/dense_layer.mlir --sarek-optimize \
// RUN:   | FileCheck %s --check-prefix=LAYER --implicit-check-not=sarek.fused --implicit-check-not=sarek.check
// LAYER: sarek.fused [%{{.*}}, %{{.*}}]
// LAYER: sarek.fused
// LAYER: arith.mulf {{.*}} fastmath<contract>
// LAYER: sarek.total commutative
// LAYER: arith.maximumf

// RUN: sarek-run %examples/dense_layer.mlir --device cpu --explain --input '[[1]]' --input '[[1]]' \
// RUN:   --input '[1]' 2>&1 | FileCheck %s --check-prefix=TILES
// TILES: remark: this max is fused with the broadcast on line {{[0-9]+}}, the matmul on line
// TILES: register tiles

// A body that a user wrote gains no flags, and its operator keeps none that the identity breaks.
// CHECK-LABEL: @largest_product
// CHECK: %[[LEAST:.*]] = arith.constant 0xFF800000 : f32
// CHECK: arith.mulf %{{[^ ]*}}, %{{[^ ]*}} : f32
// CHECK: sarek.total commutative {{.*}} neutral(%[[LEAST]])
// CHECK-NEXT: arith.maximumf %{{[^ ]*}}, %{{[^ ]*}} : f32
func.func @largest_product(%x: tensor<?xf32>, %y: tensor<?xf32>, %start: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {iterator_types = ["reduction"],
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>]}
      ins(%x, %y : tensor<?xf32>, tensor<?xf32>) outs(%start : tensor<f32>) {
  ^bb0(%a: f32, %b: f32, %old: f32):
    %product = arith.mulf %a, %b : f32
    %new = arith.maximumf %old, %product fastmath<ninf> : f32
    linalg.yield %new : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

// No row of powers is kept: the last pass computes them again.
// CHECK-LABEL: @softmax
// CHECK: sarek.fused [%{{[^,]*}}] -> tensor<?x?xf32>
// CHECK-COUNT-2: sarek.fused [%{{.*}}] -> f32
// CHECK: sarek.fused [%{{.*}}] -> tensor<?xf32>
// CHECK-NOT: sarek.fused
func.func @softmax(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.softmax dimension(1) ins(%x : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>)
      -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// Products keep their tiles: they take in neither each other nor a softmax.
// CHECK-LABEL: @attention
// CHECK-COUNT-2: {{^    %[0-9]+}} = sarek.fused [%{{.*}}, %{{.*}}] ->
// CHECK: {{^    %[0-9]+}} = sarek.fused [%{{[^,]*}}] ->
// CHECK: {{^    %[0-9]+}} = sarek.fused [%{{.*}}, %{{.*}}] ->
// CHECK-NOT: {{^    %.*}} = sarek.fused
!square = tensor<?x?xf32>
func.func @attention(%x: !square, %w: !square, %zeros: !square) -> !square {
  %0 = linalg.matmul ins(%x, %w : !square, !square) outs(%zeros : !square) -> !square
  %1 = linalg.tanh ins(%0 : !square) outs(%zeros : !square) -> !square
  %2 = linalg.matmul ins(%1, %x : !square, !square) outs(%zeros : !square) -> !square
  %3 = linalg.add ins(%2, %w : !square, !square) outs(%zeros : !square) -> !square
  %4 = linalg.softmax dimension(1) ins(%3 : !square) outs(%zeros : !square) -> !square
  %5 = linalg.matmul ins(%4, %w : !square, !square) outs(%zeros : !square) -> !square
  return %5 : !square
}

// A product whose rows are only reduced is never stored.
// CHECK-LABEL: @best_scores
// CHECK: {{^    %[0-9]+}} = sarek.fused [%{{[^,]*}}] -> tensor<?xf32>
// CHECK-NOT: -> {{.*}}tensor
func.func @best_scores(%x: !square, %w: !square, %zeros: !square, %least: tensor<?xf32>)
    -> tensor<?xf32> {
  %0 = linalg.matmul ins(%x, %w : !square, !square) outs(%zeros : !square) -> !square
  %1 = linalg.tanh ins(%0 : !square) outs(%zeros : !square) -> !square
  %2 = linalg.reduce { arith.maximumf } ins(%1 : !square) outs(%least : tensor<?xf32>) dimensions = [1]
  return %2 : tensor<?xf32>
}
