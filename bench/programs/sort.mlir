// Unsigned keys, in ascending order.
func.func @main(%keys: tensor<?xi32>) -> (tensor<?xi32> {sarek.unsigned}) {
  %sorted = sarek.sort unsigned ins(%keys : tensor<?xi32>)
  return %sorted : tensor<?xi32>
}
