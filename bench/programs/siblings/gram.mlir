// The dot product of each row of one matrix with each row of another.
!Row = tensor<?xf64>
!Matrix = tensor<?x?xf64>

func.func @main(%a: !Matrix, %b: !Matrix) -> !Matrix {
  %zero = arith.constant 0.0 : f64
  %c = sarek.map ins(%a : !Matrix) -> !Matrix (%left: !Row) {
    %out = sarek.map ins(%b : !Matrix) -> !Row (%right: !Row) {
      %products = arith.mulf %left, %right fastmath<contract> : !Row
      %dot = sarek.reduce ins(%products : !Row) neutral(%zero : f64) (%l: f64, %r: f64) {
        %s = arith.addf %l, %r fastmath<contract> : f64
        sarek.yield %s : f64
      }
      sarek.yield %dot : f64
    }
    sarek.yield %out : !Row
  }
  return %c : !Matrix
}
