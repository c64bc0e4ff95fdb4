// The elements above a threshold, in order.
func.func @main(%xs: tensor<?xf32>, %threshold: f32) -> tensor<?xf32> {
  %kept = sarek.filter ins(%xs : tensor<?xf32>) (%x: f32) {
    %keep = arith.cmpf ogt, %x, %threshold : f32
    sarek.yield %keep : i1
  }
  return %kept : tensor<?xf32>
}
