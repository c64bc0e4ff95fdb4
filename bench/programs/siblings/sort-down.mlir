// Floats, largest first.
func.func @main(%xs: tensor<?xf32>) -> tensor<?xf32> {
  %sorted = sarek.sort descending ins(%xs : tensor<?xf32>)
  return %sorted : tensor<?xf32>
}
