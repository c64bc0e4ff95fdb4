// A matrix product with one thread for each element, through 16x16 tiles in shared memory.
!Matrix = memref<?x?xf32>
!Tile = memref<16x16xf32, #gpu.address_space<workgroup>>

func.func private @holds(%matrix: !Matrix, %row: index, %column: index) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %matrix, %c0 : !Matrix
  %columns = memref.dim %matrix, %c1 : !Matrix
  %hasRow = arith.cmpi slt, %row, %rows : index
  %hasColumn = arith.cmpi slt, %column, %columns : index
  %both = arith.andi %hasRow, %hasColumn : i1
  return %both : i1
}

func.func private @load_or_zero(%matrix: !Matrix, %row: index, %column: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  %inside = func.call @holds(%matrix, %row, %column) : (!Matrix, index, index) -> i1
  %value = scf.if %inside -> f32 {
    %found = memref.load %matrix[%row, %column] : !Matrix
    scf.yield %found : f32
  } else {
    scf.yield %zero : f32
  }
  return %value : f32
}

sarek.kernel @multiply(%a: !Matrix, %b: !Matrix, %c: !Matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0.0 : f32
  %aTile = sarek.shared : !Tile
  %bTile = sarek.shared : !Tile
  %x = sarek.thread_id x
  %y = sarek.thread_id y
  %column = sarek.global_id x
  %row = sarek.global_id y
  %depth = memref.dim %a, %c1 : !Matrix
  %total = scf.for %start = %c0 to %depth step %c16 iter_args(%before = %zero) -> f32 {
    %aColumn = arith.addi %start, %x : index
    %bRow = arith.addi %start, %y : index
    %fromA = func.call @load_or_zero(%a, %row, %aColumn) : (!Matrix, index, index) -> f32
    %fromB = func.call @load_or_zero(%b, %bRow, %column) : (!Matrix, index, index) -> f32
    memref.store %fromA, %aTile[%y, %x] : !Tile
    memref.store %fromB, %bTile[%y, %x] : !Tile
    sarek.barrier
    %after = scf.for %k = %c0 to %c16 step %c1 iter_args(%sum = %before) -> f32 {
      %left = memref.load %aTile[%y, %k] : !Tile
      %right = memref.load %bTile[%k, %x] : !Tile
      %next = math.fma %left, %right, %sum : f32
      scf.yield %next : f32
    }
    sarek.barrier
    scf.yield %after : f32
  }
  %inside = func.call @holds(%c, %row, %column) : (!Matrix, index, index) -> i1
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
  %columns = memref.dim %b, %c1 : !Matrix
  %aColumns = memref.dim %a, %c1 : !Matrix
  %bRows = memref.dim %b, %c0 : !Matrix
  %agree = arith.cmpi eq, %aColumns, %bRows : index
  cf.assert %agree, "the first matrix needs a column for each row of the second"
  %across = arith.ceildivui %columns, %c16 : index
  %down = arith.ceildivui %rows, %c16 : index
  %c = memref.alloc(%rows, %columns) : !Matrix
  sarek.launch @multiply grid(%across, %down) block(16, 16) args(%a, %b, %c : !Matrix, !Matrix, !Matrix)
  return %c : !Matrix
}
