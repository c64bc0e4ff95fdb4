// Running totals that start again wherever the mark is 0.
func.func @main(%marks: tensor<?xi8>, %xs: tensor<?xi64>) -> tensor<?xi64> {
  %start = arith.constant 0 : i8
  %zero = arith.constant 0 : i64
  %false = arith.constant false
  %starts = sarek.map ins(%marks : tensor<?xi8>) -> tensor<?xi1> (%mark: i8) {
    %isStart = arith.cmpi eq, %mark, %start : i8
    sarek.yield %isStart : i1
  }
  %totals:2 = sarek.scan ins(%starts, %xs : tensor<?xi1>, tensor<?xi64>)
      neutral(%false, %zero : i1, i64) (%lstarts: i1, %l: i64, %rstarts: i1, %r: i64) {
    %either = arith.ori %lstarts, %rstarts : i1
    %sum = arith.addi %l, %r : i64
    %total = arith.select %rstarts, %r, %sum : i64
    sarek.yield %either, %total : i1, i64
  }
  return %totals#1 : tensor<?xi64>
}
