func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> { return %x : tensor<?xf32> }
func.func @i1(%x: tensor<?xi1>) -> tensor<?xi1> { return %x : tensor<?xi1> }
func.func @i8(%x: tensor<?xi8>) -> (tensor<?xi8>, tensor<?xi8> {sarek.unsigned}) {
  return %x, %x : tensor<?xi8>, tensor<?xi8>
}
func.func @i64(%x: tensor<?xi64>) -> tensor<?xi64> { return %x : tensor<?xi64> }
func.func @f16(%x: tensor<?xf16>) -> tensor<?xf16> { return %x : tensor<?xf16> }
func.func @bf16(%x: tensor<?xbf16>) -> tensor<?xbf16> { return %x : tensor<?xbf16> }
func.func @f64(%x: tensor<?xf64>) -> tensor<?xf64> { return %x : tensor<?xf64> }
func.func @matrix(%x: tensor<?x?xi32>) -> tensor<?x?xi32> { return %x : tensor<?x?xi32> }
func.func @pairs(%x: tensor<?x2xi32>) -> tensor<?x2xi32> { return %x : tensor<?x2xi32> }
func.func @mixed(%n: index, %x: memref<?xf32>, %y: tensor<f32>) -> (index, memref<?xf32>, tensor<f32>) {
  return %n, %x, %y : index, memref<?xf32>, tensor<f32>
}
func.func @two(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  return %x, %y : tensor<?xf32>, tensor<?xf32>
}
func.func @divide(%a: i32, %b: i32) -> (i32, i32) {
  %q = arith.divsi %a, %b : i32
  return %q, %a : i32, i32
}
