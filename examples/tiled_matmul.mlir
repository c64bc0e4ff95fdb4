// A matrix product in 16×16 tiles. Each block stages a tile of both matrices in shared memory, so
// that it reads an element of global memory once for every 16 times it uses it.
//   sarek-run tiled_matmul.mlir --input '[[1, 2], [3, 4]]' --input '[[5, 6], [7, 8]]'
// prints [[19.0, 22.0], [43.0, 50.0]]
!Matrix = memref<?x?xf32>
!Tile = memref<16x16xf32, #gpu.address_space<workgroup>>

func.func private @is_inside(%m: !Matrix, %row: index, %column: index) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : !Matrix
  %columns = memref.dim %m, %c1 : !Matrix
  %in_rows = arith.cmpi ult, %row, %rows : index
  %in_columns = arith.cmpi ult, %column, %columns : index
  %inside = arith.andi %in_rows, %in_columns : i1
  return %inside : i1
}

// Tiles at the edges hang over the matrix, and are padded with zeros.
func.func private @element_or_zero(%m: !Matrix, %row: index, %column: index) -> f32 {
  %inside = func.call @is_inside(%m, %row, %column) : (!Matrix, index, index) -> i1
  %element = scf.if %inside -> f32 {
    %x = memref.load %m[%row, %column] : !Matrix
    scf.yield %x : f32
  } else {
    %zero = arith.constant 0.0 : f32
    scf.yield %zero : f32
  }
  return %element : f32
}

sarek.kernel @multiply(%a: !Matrix, %b: !Matrix, %c: !Matrix {sarek.restrict}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0.0 : f32
  %a_tile = sarek.shared : !Tile
  %b_tile = sarek.shared : !Tile
  %x = sarek.thread_id x
  %y = sarek.thread_id y
  %column = sarek.global_id x
  %row = sarek.global_id y
  %depth = memref.dim %a, %c1 : !Matrix

  %total = scf.for %start = %c0 to %depth step %c16 iter_args(%so_far = %zero) -> f32 {
    %a_column = arith.addi %start, %x : index
    %b_row = arith.addi %start, %y : index
    %from_a = func.call @element_or_zero(%a, %row, %a_column) : (!Matrix, index, index) -> f32
    %from_b = func.call @element_or_zero(%b, %b_row, %column) : (!Matrix, index, index) -> f32
    memref.store %from_a, %a_tile[%y, %x] : !Tile
    memref.store %from_b, %b_tile[%y, %x] : !Tile
    sarek.barrier
    %with_tile = scf.for %k = %c0 to %c16 step %c1 iter_args(%sum = %so_far) -> f32 {
      %left = memref.load %a_tile[%y, %k] : !Tile
      %right = memref.load %b_tile[%k, %x] : !Tile
      %next = math.fma %left, %right, %sum : f32
      scf.yield %next : f32
    }
    sarek.barrier
    scf.yield %with_tile : f32
  }

  %inside = func.call @is_inside(%c, %row, %column) : (!Matrix, index, index) -> i1
  scf.if %inside {
    memref.store %total, %c[%row, %column] : !Matrix
  }
  sarek.return
}

func.func @main(%a: !Matrix, %b: !Matrix) -> !Matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %rows = memref.dim %a, %c0 : !Matrix
  %a_depth = memref.dim %a, %c1 : !Matrix
  %b_depth = memref.dim %b, %c0 : !Matrix
  %columns = memref.dim %b, %c1 : !Matrix
  %fit = arith.cmpi eq, %a_depth, %b_depth : index
  cf.assert %fit, "the first matrix needs as many columns as the second has rows"

  %c = memref.alloc(%rows, %columns) : !Matrix
  %across = arith.ceildivui %columns, %c16 : index
  %down = arith.ceildivui %rows, %c16 : index
  sarek.launch @multiply grid(%across, %down) block(16, 16) args(%a, %b, %c : !Matrix, !Matrix, !Matrix)
  return %c : !Matrix
}
