// RUN: sarek-opt %s --sarek-optimize | FileCheck %s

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
