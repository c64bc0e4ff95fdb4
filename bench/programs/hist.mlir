// How often each key occurs.
func.func @main(%keys: tensor<?xi32>, %bins: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = tensor.dim %keys, %c0 : tensor<?xi32>
  %ones = sarek.replicate %n, %one : i32
  %zeros = sarek.replicate %bins, %zero : i32
  %counts = sarek.hist into(%zeros : tensor<?xi32>) at(%keys : tensor<?xi32>)
      ins(%ones : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  return %counts : tensor<?xi32>
}
