// The first place that holds the least value. The operator relies on left staying left.
func.func @main(%xs: tensor<?xf64>) -> i32 {
  %c0 = arith.constant 0 : index
  %highest = arith.constant 0x7FF0000000000000 : f64
  %nowhere = arith.constant -1 : i32
  %n = tensor.dim %xs, %c0 : tensor<?xf64>
  %places = sarek.iota %n : tensor<?xi32>
  %best:2 = sarek.reduce ins(%xs, %places : tensor<?xf64>, tensor<?xi32>)
      neutral(%highest, %nowhere : f64, i32) (%l: f64, %lplace: i32, %r: f64, %rplace: i32) {
    %wins = arith.cmpf olt, %r, %l : f64
    %value = arith.select %wins, %r, %l : f64
    %place = arith.select %wins, %rplace, %lplace : i32
    sarek.yield %value, %place : f64, i32
  }
  return %best#1 : i32
}
