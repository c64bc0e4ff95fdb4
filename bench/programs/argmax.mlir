// The first place that holds the largest value.
func.func @main(%xs: tensor<?xf32>) -> i64 {
  %c0 = arith.constant 0 : index
  %lowest = arith.constant 0xFF800000 : f32
  %nowhere = arith.constant 0x7FFFFFFFFFFFFFFF : i64
  %n = tensor.dim %xs, %c0 : tensor<?xf32>
  %places = sarek.iota %n : tensor<?xi64>
  %best:2 = sarek.reduce commutative ins(%xs, %places : tensor<?xf32>, tensor<?xi64>)
      neutral(%lowest, %nowhere : f32, i64) (%l: f32, %lplace: i64, %r: f32, %rplace: i64) {
    %larger = arith.cmpf ogt, %r, %l : f32
    %equal = arith.cmpf oeq, %r, %l : f32
    %earlier = arith.cmpi slt, %rplace, %lplace : i64
    %winsTie = arith.andi %equal, %earlier : i1
    %wins = arith.ori %larger, %winsTie : i1
    %value = arith.select %wins, %r, %l : f32
    %place = arith.select %wins, %rplace, %lplace : i64
    sarek.yield %value, %place : f32, i64
  }
  return %best#1 : i64
}
