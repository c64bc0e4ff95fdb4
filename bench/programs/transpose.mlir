func.func @main(%m: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %t = sarek.transpose %m : tensor<?x?xf32>
  return %t : tensor<?x?xf32>
}
