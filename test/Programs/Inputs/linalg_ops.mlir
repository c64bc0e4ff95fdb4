// The functions that linalg_ops.py checks.
!vector = tensor<?xf32>
!matrix = tensor<?x?xf32>
!cube = tensor<?x?x?xf32>
!ints = tensor<?xi32>
!table = tensor<?x?xi32>
#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#i = affine_map<(i, j) -> (i)>
#j = affine_map<(i, j) -> (j)>
#none = affine_map<(i, j) -> ()>

func.func @products(%a: !matrix, %b: !matrix, %c: !matrix, %x: !vector, %y: !vector, %s: tensor<f32>)
    -> (!matrix, !matrix, !vector, tensor<f32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %ab = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  %rows = tensor.dim %a, %c0 : !matrix
  %empty = tensor.empty(%rows, %rows) : !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !matrix) -> !matrix
  %gram = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
      affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %a : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %ax = linalg.matvec ins(%a, %x : !matrix, !vector) outs(%y : !vector) -> !vector
  %xx = linalg.dot ins(%x, %x : !vector, !vector) outs(%s : tensor<f32>) -> tensor<f32>
  return %ab, %gram, %ax, %xx : !matrix, !matrix, !vector, tensor<f32>
}

func.func @batches(%a: tensor<?x?x?xi8>, %b: tensor<?x?x?xi8>, %c: tensor<?x?x?xi32>, %d: !table)
    -> (tensor<?x?x?xi32>, !table) {
  %each = linalg.batch_matmul ins(%a, %b : tensor<?x?x?xi8>, tensor<?x?x?xi8>)
      outs(%c : tensor<?x?x?xi32>) -> tensor<?x?x?xi32>
  %all = linalg.batch_reduce_matmul ins(%a, %b : tensor<?x?x?xi8>, tensor<?x?x?xi8>)
      outs(%d : !table) -> !table
  return %each, %all : tensor<?x?x?xi32>, !table
}

func.func @elementwise(%a: !matrix, %t: !matrix, %column: tensor<?x1xf32>, %row: !vector, %k: f32)
    -> (!matrix, !table, !matrix, !matrix, !matrix, !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : !matrix
  %m = tensor.dim %a, %c1 : !matrix
  %empty = tensor.empty(%n, %m) : !matrix
  %turned = tensor.empty(%m, %n) : !table
  %mixed, %places = linalg.generic {iterator_types = ["parallel", "parallel"],
      indexing_maps = [#ji, affine_map<(i, j) -> (i, 0)>, #j, #none, #ij, #ji]}
      ins(%t, %column, %row, %k : !matrix, tensor<?x1xf32>, !vector, f32)
      outs(%a, %turned : !matrix, !table) {
  ^bb0(%tt: f32, %c: f32, %r: f32, %kk: f32, %old: f32, %unused: i32):
    %0 = arith.mulf %tt, %kk : f32
    %1 = arith.subf %c, %r : f32
    %2 = arith.addf %0, %1 : f32
    %3 = arith.subf %2, %old : f32
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %4 = affine.apply affine_map<(i, j)[m] ->
        (i * m + (j - 5) mod 3 + (j - 5) floordiv 2 + (i - 4) ceildiv 3)>(%i, %j)[%m]
    %5 = affine.min affine_map<()[a] -> (a, 40)>()[%4]
    %6 = affine.max affine_map<()[a] -> (a, -1)>()[%5]
    %7 = arith.index_cast %6 : index to i32
    linalg.yield %3, %7 : f32, i32
  } -> (!matrix, !table)
  %back = linalg.transpose ins(%t : !matrix) outs(%empty : !matrix) permutation = [1, 0]
  %wide = linalg.broadcast ins(%row : !vector) outs(%empty : !matrix) dimensions = [0]
  %sum = linalg.map { arith.addf } ins(%back, %wide : !matrix, !matrix) outs(%empty : !matrix)
  %top = linalg.max ins(%a, %back : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
  %less = linalg.elementwise kind=#linalg.elementwise_kind<sub> ins(%a, %wide : !matrix, !matrix)
      outs(%empty : !matrix) -> !matrix
  %copy = linalg.copy ins(%a : !matrix) outs(%empty : !matrix) -> !matrix
  return %mixed, %places, %sum, %top, %less, %copy
      : !matrix, !table, !matrix, !matrix, !matrix, !matrix
}

func.func @reductions(%x: !cube, %middle: !vector, %s: tensor<f32>, %kept: tensor<?x1x?xf32>)
    -> (!vector, tensor<f32>, tensor<?x1x?xf32>, tensor<f32>) {
  %sums = linalg.reduce { arith.addf } ins(%x : !cube) outs(%middle : !vector) dimensions = [0, 2]
  %top = linalg.reduce { arith.maximumf } ins(%x : !cube) outs(%s : tensor<f32>)
      dimensions = [0, 1, 2]
  %least = linalg.generic {iterator_types = ["parallel", "reduction", "parallel"],
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, 0, k)>]}
      ins(%x : !cube) outs(%kept : tensor<?x1x?xf32>) {
  ^bb0(%a: f32, %old: f32):
    %0 = arith.minnumf %a, %old : f32
    linalg.yield %0 : f32
  } -> tensor<?x1x?xf32>
  %square = linalg.square ins(%s : tensor<f32>) outs(%s : tensor<f32>) -> tensor<f32>
  return %sums, %top, %least, %square : !vector, tensor<f32>, tensor<?x1x?xf32>, tensor<f32>
}

func.func @identities(%x: !table, %s: !ints)
    -> (!ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints) {
  %r:9 = linalg.generic {iterator_types = ["parallel", "reduction"],
      indexing_maps = [#ij, #i, #i, #i, #i, #i, #i, #i, #i, #i]} ins(%x : !table)
      outs(%s, %s, %s, %s, %s, %s, %s, %s, %s
           : !ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints) {
  ^bb0(%v: i32, %a: i32, %b: i32, %c: i32, %d: i32, %e: i32, %f: i32, %g: i32, %h: i32, %i: i32):
    %0 = arith.addi %a, %v : i32
    %1 = arith.muli %v, %b : i32
    %2 = arith.andi %c, %v : i32
    %3 = arith.ori %d, %v : i32
    %4 = arith.xori %e, %v : i32
    %5 = arith.minsi %f, %v : i32
    %6 = arith.maxsi %g, %v : i32
    %7 = arith.minui %h, %v : i32
    %8 = arith.maxui %i, %v : i32
    linalg.yield %0, %1, %2, %3, %4, %5, %6, %7, %8 : i32, i32, i32, i32, i32, i32, i32, i32, i32
  } -> (!ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints)
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6, %r#7, %r#8
      : !ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints
}

// None of these may be regrouped.
func.func @ordered(%x: !table, %s: !ints, %seed: tensor<i32>)
    -> (tensor<i32>, !ints, !ints, !ints, !ints) {
  %c31 = arith.constant 31 : i32
  %hash = linalg.reduce ins(%x : !table) outs(%seed : tensor<i32>) dimensions = [0, 1]
      (%v: i32, %old: i32) {
    %0 = arith.muli %old, %c31 : i32
    %1 = arith.addi %0, %v : i32
    linalg.yield %1 : i32
  }
  %top, %where = linalg.generic {iterator_types = ["parallel", "reduction"],
      indexing_maps = [#ij, #i, #i]} ins(%x : !table) outs(%s, %s : !ints, !ints) {
  ^bb0(%v: i32, %best: i32, %at: i32):
    %j = linalg.index 1 : index
    %0 = arith.index_cast %j : index to i32
    %1 = arith.maxsi %v, %best : i32
    %2 = arith.cmpi sgt, %v, %best : i32
    %3 = arith.select %2, %0, %at : i32
    linalg.yield %1, %3 : i32, i32
  } -> (!ints, !ints)
  %last = linalg.reduce ins(%x : !table) outs(%s : !ints) dimensions = [1] (%v: i32, %old: i32) {
    linalg.yield %v : i32
  }
  %doubled = linalg.reduce ins(%x : !table) outs(%s : !ints) dimensions = [1] (%v: i32, %old: i32) {
    %0 = arith.addi %old, %old : i32
    linalg.yield %0 : i32
  }
  return %hash, %top, %where, %last, %doubled : tensor<i32>, !ints, !ints, !ints, !ints
}

// Outputs with maps of their own: independent ones, one that sees another, and an overlapping one.
func.func @outputs(%x: !table, %rows: !ints, %columns: !ints, %long: !ints)
    -> (!ints, !ints, !table, !ints) {
  %across, %down = linalg.generic {iterator_types = ["reduction", "reduction"],
      indexing_maps = [#ij, #i, #j]} ins(%x : !table) outs(%rows, %columns : !ints, !ints) {
  ^bb0(%v: i32, %a: i32, %b: i32):
    %0 = arith.addi %a, %v : i32
    %1 = arith.maxsi %b, %v : i32
    linalg.yield %0, %1 : i32, i32
  } -> (!ints, !ints)
  %total, %running = linalg.generic {iterator_types = ["parallel", "reduction"],
      indexing_maps = [#ij, #i, #ij]} ins(%x : !table) outs(%rows, %x : !ints, !table) {
  ^bb0(%v: i32, %a: i32, %unused: i32):
    %0 = arith.addi %a, %v : i32
    linalg.yield %0, %0 : i32, i32
  } -> (!ints, !table)
  %diagonals = linalg.generic {iterator_types = ["reduction", "reduction"],
      indexing_maps = [#ij, affine_map<(i, j) -> (i + j)>]} ins(%x : !table) outs(%long : !ints) {
  ^bb0(%v: i32, %a: i32):
    %0 = arith.addi %a, %v : i32
    linalg.yield %0 : i32
  } -> !ints
  return %across, %down, %running, %diagonals : !ints, !ints, !table, !ints
}

!images = tensor<?x?x?x?xf32>
func.func @windows(%x: !images, %filter: !images, %features: !images, %pooled: !images)
    -> (!images, !images) {
  %convolved = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>,
      dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%x, %filter : !images, !images) outs(%features : !images) -> !images
  %window = tensor.empty() : tensor<2x2xf32>
  %largest = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>}
      ins(%x, %window : !images, tensor<2x2xf32>) outs(%pooled : !images) -> !images
  return %convolved, %largest : !images, !images
}

func.func @layer(%x: tensor<5x3xf32>) -> (tensor<5x2xf32>, tensor<5x2xf32>) {
  %weights = arith.constant dense_resource<weights> : tensor<3x2xf32>
  %bias = arith.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %empty = tensor.empty() : tensor<5x2xf32>
  %start = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%empty : tensor<5x2xf32>)
      dimensions = [0]
  %scores = linalg.matmul ins(%x, %weights : tensor<5x3xf32>, tensor<3x2xf32>)
      outs(%start : tensor<5x2xf32>) -> tensor<5x2xf32>
  %across = linalg.softmax dimension(1) ins(%scores : tensor<5x2xf32>)
      outs(%empty : tensor<5x2xf32>) -> tensor<5x2xf32>
  %down = linalg.softmax dimension(0) ins(%scores : tensor<5x2xf32>)
      outs(%empty : tensor<5x2xf32>) -> tensor<5x2xf32>
  return %across, %down : tensor<5x2xf32>, tensor<5x2xf32>
}

// 1, 2, -1, 0, 0.5 and -2.
{-#
  dialect_resources: {
    builtin: { weights: "0x040000000000803F00000040000080BF000000000000003F000000C0" }
  }
#-}
