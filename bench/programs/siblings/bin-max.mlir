// The largest value for each key.
func.func @main(%keys: tensor<?xi16>, %xs: tensor<?xf32>, %bins: index) -> tensor<?xf32> {
  %lowest = arith.constant 0xFF800000 : f32
  %empty = sarek.replicate %bins, %lowest : f32
  %largest = sarek.hist into(%empty : tensor<?xf32>) at(%keys : tensor<?xi16>)
      ins(%xs : tensor<?xf32>) neutral(%lowest : f32) (%l: f32, %r: f32) {
    %m = arith.maximumf %l, %r : f32
    sarek.yield %m : f32
  }
  return %largest : tensor<?xf32>
}
