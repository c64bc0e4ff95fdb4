// hypot(x, y) * exp(-x), in double precision.
!Array = tensor<?xf64>

func.func @main(%xs: !Array, %ys: !Array) -> !Array {
  %zs = sarek.map ins(%xs, %ys : !Array, !Array) -> !Array (%x: f64, %y: f64) {
    %yy = arith.mulf %y, %y : f64
    %squared = math.fma %x, %x, %yy : f64
    %length = math.sqrt %squared : f64
    %exponent = arith.negf %x : f64
    %decay = math.exp %exponent : f64
    %z = arith.mulf %length, %decay : f64
    sarek.yield %z : f64
  }
  return %zs : !Array
}
