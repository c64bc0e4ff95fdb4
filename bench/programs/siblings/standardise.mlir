// Each row less its mean, and scaled to unit length.
!Row = tensor<?xf64>

func.func private @sum(%xs: !Row) -> f64 {
  %zero = arith.constant 0.0 : f64
  %sum = sarek.reduce ins(%xs : !Row) neutral(%zero : f64) (%l: f64, %r: f64) {
    %s = arith.addf %l, %r : f64
    sarek.yield %s : f64
  }
  return %sum : f64
}

func.func @main(%m: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %c1 = arith.constant 1 : index
  %width = tensor.dim %m, %c1 : tensor<?x?xf64>
  %whole = arith.index_cast %width : index to i64
  %count = arith.sitofp %whole : i64 to f64
  %result = sarek.map ins(%m : tensor<?x?xf64>) -> tensor<?x?xf64> (%row: !Row) {
    %sum = func.call @sum(%row) : (!Row) -> f64
    %mean = arith.divf %sum, %count : f64
    %offsets = sarek.map ins(%row : !Row) -> !Row (%x: f64) {
      %offset = arith.subf %x, %mean : f64
      sarek.yield %offset : f64
    }
    %squares = arith.mulf %offsets, %offsets : !Row
    %squared = func.call @sum(%squares) : (!Row) -> f64
    %scale = math.rsqrt %squared : f64
    %scaled = sarek.map ins(%offsets : !Row) -> !Row (%offset: f64) {
      %y = arith.mulf %offset, %scale : f64
      sarek.yield %y : f64
    }
    sarek.yield %scaled : !Row
  }
  return %result : tensor<?x?xf64>
}
