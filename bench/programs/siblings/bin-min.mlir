// The least value for each key.
func.func @main(%keys: tensor<?xi32>, %xs: tensor<?xi64>, %bins: index) -> tensor<?xi64> {
  %highest = arith.constant 0x7FFFFFFFFFFFFFFF : i64
  %empty = sarek.replicate %bins, %highest : i64
  %least = sarek.hist into(%empty : tensor<?xi64>) at(%keys : tensor<?xi32>)
      ins(%xs : tensor<?xi64>) neutral(%highest : i64) (%l: i64, %r: i64) {
    %m = arith.minsi %l, %r : i64
    sarek.yield %m : i64
  }
  return %least : tensor<?xi64>
}
