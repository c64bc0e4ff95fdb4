// How far apart neighbours are. One of the two slices starts off every vector's boundary.
!Array = tensor<?xi16>

func.func @main(%xs: !Array) -> !Array {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %xs, %c0 : !Array
  %count = arith.subi %n, %c1 : index
  %before = tensor.extract_slice %xs[0] [%count] [1] : !Array to !Array
  %after = tensor.extract_slice %xs[1] [%count] [1] : !Array to !Array
  %steps = arith.subi %after, %before : !Array
  %gaps = math.absi %steps : !Array
  return %gaps : !Array
}
