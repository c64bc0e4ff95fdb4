// The least of each column.
func.func @main(%m: tensor<?x?xf64>) -> tensor<?xf64> {
  %highest = arith.constant 0x7FF0000000000000 : f64
  %columns = sarek.transpose %m : tensor<?x?xf64>
  %minima = sarek.map ins(%columns : tensor<?x?xf64>) -> tensor<?xf64> (%column: tensor<?xf64>) {
    %least = sarek.reduce ins(%column : tensor<?xf64>) neutral(%highest : f64) (%l: f64, %r: f64) {
      %less = arith.minimumf %l, %r : f64
      sarek.yield %less : f64
    }
    sarek.yield %least : f64
  }
  return %minima : tensor<?xf64>
}
