// Every prefix of a chain of affine maps, x -> scale * x + shift.
func.func @main(%scales: tensor<?xf32>, %shifts: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %composed:2 = sarek.scan ins(%scales, %shifts : tensor<?xf32>, tensor<?xf32>)
      neutral(%one, %zero : f32, f32) (%lscale: f32, %lshift: f32, %rscale: f32, %rshift: f32) {
    %scale = arith.mulf %lscale, %rscale fastmath<contract> : f32
    %carried = arith.mulf %lshift, %rscale fastmath<contract> : f32
    %shift = arith.addf %carried, %rshift fastmath<contract> : f32
    sarek.yield %scale, %shift : f32, f32
  }
  return %composed#0, %composed#1 : tensor<?xf32>, tensor<?xf32>
}
