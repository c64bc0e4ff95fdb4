// cumsum(exp(a * b)) * 0.5 + a, written as separate steps.
func.func @main(%as: tensor<?xf32>, %bs: tensor<?xf32>) -> tensor<?xf32> {
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %products = arith.mulf %as, %bs : tensor<?xf32>
  %terms = math.exp %products : tensor<?xf32>
  %totals = sarek.scan ins(%terms : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  %ys = sarek.map ins(%totals, %as : tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      (%total: f32, %a: f32) {
    %halved = arith.mulf %total, %half fastmath<contract> : f32
    %y = arith.addf %halved, %a fastmath<contract> : f32
    sarek.yield %y : f32
  }
  return %ys : tensor<?xf32>
}
