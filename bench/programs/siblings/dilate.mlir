// The largest of each point and its four diagonal neighbours. The edges repeat.
!Grid = tensor<?x?xi16>

func.func @main(%grid: !Grid) -> !Grid {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = tensor.dim %grid, %c0 : !Grid
  %width = tensor.dim %grid, %c1 : !Grid
  %bottom = arith.subi %height, %c1 : index
  %right = arith.subi %width, %c1 : index
  %maxima = tensor.generate %height, %width {
  ^bb0(%i: index, %j: index):
    %iBefore = arith.subi %i, %c1 : index
    %iAfter = arith.addi %i, %c1 : index
    %jBefore = arith.subi %j, %c1 : index
    %jAfter = arith.addi %j, %c1 : index
    %north = arith.maxsi %iBefore, %c0 : index
    %south = arith.minsi %iAfter, %bottom : index
    %west = arith.maxsi %jBefore, %c0 : index
    %east = arith.minsi %jAfter, %right : index
    %own = tensor.extract %grid[%i, %j] : !Grid
    %nw = tensor.extract %grid[%north, %west] : !Grid
    %ne = tensor.extract %grid[%north, %east] : !Grid
    %sw = tensor.extract %grid[%south, %west] : !Grid
    %se = tensor.extract %grid[%south, %east] : !Grid
    %above = arith.maxsi %nw, %ne : i16
    %below = arith.maxsi %sw, %se : i16
    %around = arith.maxsi %above, %below : i16
    %largest = arith.maxsi %own, %around : i16
    tensor.yield %largest : i16
  } : !Grid
  return %maxima : !Grid
}
