// A sparse matrix in compressed rows, times a vector. Rows may have any lengths.
//   sarek-run spmv.mlir --input '[0, 2, 2, 3]' --input '[0, 2, 1]' --input '[1, 2, 3]' --input '[10, 20, 30]'
//   prints [70.0, 0.0, 60.0]
!Indices = tensor<?xi32>
!Vector = tensor<?xf32>

func.func @main(%starts: !Indices, %columns: !Indices, %values: !Vector, %xs: !Vector) -> !Vector {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %bounds = tensor.dim %starts, %c0 : !Indices
  %rows = arith.subi %bounds, %c1 : index
  %from = tensor.extract_slice %starts[0] [%rows] [1] : !Indices to !Indices
  %to = tensor.extract_slice %starts[1] [%rows] [1] : !Indices to !Indices
  %ys = sarek.map ins(%from, %to : !Indices, !Indices) -> !Vector (%start: i32, %end: i32) {
    %first = arith.index_cast %start : i32 to index
    %last = arith.index_cast %end : i32 to index
    %length = arith.subi %last, %first : index
    %places = tensor.extract_slice %columns[%first] [%length] [1] : !Indices to !Indices
    %entries = tensor.extract_slice %values[%first] [%length] [1] : !Vector to !Vector
    %products = sarek.map ins(%places, %entries : !Indices, !Vector) -> !Vector (%place: i32, %a: f32) {
      %j = arith.index_cast %place : i32 to index
      %x = tensor.extract %xs[%j] : !Vector
      %product = arith.mulf %a, %x fastmath<contract> : f32
      sarek.yield %product : f32
    }
    %y = sarek.reduce ins(%products : !Vector) neutral(%zero : f32) (%l: f32, %r: f32) {
      %s = arith.addf %l, %r fastmath<contract> : f32
      sarek.yield %s : f32
    }
    sarek.yield %y : f32
  }
  return %ys : !Vector
}
