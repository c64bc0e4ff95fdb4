// The negative of the transpose.
func.func @main(%m: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %t = sarek.transpose %m : tensor<?x?xf64>
  %negative = arith.negf %t : tensor<?x?xf64>
  return %negative : tensor<?x?xf64>
}
