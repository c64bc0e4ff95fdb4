// Reads and writes each element once, with next to no arithmetic: the measure of memory's speed.
func.func @main(%xs: tensor<?xf32>) -> tensor<?xf32> {
  %ys = arith.negf %xs : tensor<?xf32>
  return %ys : tensor<?xf32>
}
