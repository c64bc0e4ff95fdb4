// The sum of each row.
func.func @main(%m: tensor<?x?xf32>) -> tensor<?xf32> {
  %zero = arith.constant 0.0 : f32
  %sums = sarek.map ins(%m : tensor<?x?xf32>) -> tensor<?xf32> (%row: tensor<?xf32>) {
    %sum = sarek.reduce ins(%row : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
      %s = arith.addf %l, %r : f32
      sarek.yield %s : f32
    }
    sarek.yield %sum : f32
  }
  return %sums : tensor<?xf32>
}
