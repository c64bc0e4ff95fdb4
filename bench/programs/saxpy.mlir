// a * x + y.
func.func @main(%a: f32, %xs: tensor<?xf32>, %ys: tensor<?xf32>) -> tensor<?xf32> {
  %zs = sarek.map ins(%xs, %ys : tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> (%x: f32, %y: f32) {
    %ax = arith.mulf %a, %x fastmath<contract> : f32
    %z = arith.addf %ax, %y fastmath<contract> : f32
    sarek.yield %z : f32
  }
  return %zs : tensor<?xf32>
}
