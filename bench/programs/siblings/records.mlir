// The largest value before each one.
!Array = tensor<?xf64>

func.func @main(%xs: !Array) -> !Array {
  %lowest = arith.constant 0xFFF0000000000000 : f64
  %records = sarek.scan exclusive ins(%xs : !Array) neutral(%lowest : f64) (%l: f64, %r: f64) {
    %m = arith.maximumf %l, %r : f64
    sarek.yield %m : f64
  }
  return %records : !Array
}
