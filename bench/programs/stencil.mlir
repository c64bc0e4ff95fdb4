// The mean of each point and its four neighbours. The edges repeat.
!Grid = tensor<?x?xf32>

func.func @main(%grid: !Grid) -> !Grid {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %fifth = arith.constant 0.2 : f32
  %height = tensor.dim %grid, %c0 : !Grid
  %width = tensor.dim %grid, %c1 : !Grid
  %bottom = arith.subi %height, %c1 : index
  %right = arith.subi %width, %c1 : index
  %is = sarek.iota %height : tensor<?xindex>
  %js = sarek.iota %width : tensor<?xindex>
  %means = sarek.map ins(%is : tensor<?xindex>) -> !Grid (%i: index) {
    %row = sarek.map ins(%js : tensor<?xindex>) -> tensor<?xf32> (%j: index) {
      %iBefore = arith.subi %i, %c1 : index
      %iAfter = arith.addi %i, %c1 : index
      %jBefore = arith.subi %j, %c1 : index
      %jAfter = arith.addi %j, %c1 : index
      %north = arith.maxsi %iBefore, %c0 : index
      %south = arith.minsi %iAfter, %bottom : index
      %west = arith.maxsi %jBefore, %c0 : index
      %east = arith.minsi %jAfter, %right : index
      %own = tensor.extract %grid[%i, %j] : !Grid
      %n = tensor.extract %grid[%north, %j] : !Grid
      %s = tensor.extract %grid[%south, %j] : !Grid
      %w = tensor.extract %grid[%i, %west] : !Grid
      %e = tensor.extract %grid[%i, %east] : !Grid
      %two = arith.addf %own, %n : f32
      %three = arith.addf %two, %s : f32
      %four = arith.addf %three, %w : f32
      %five = arith.addf %four, %e : f32
      %mean = arith.mulf %five, %fifth : f32
      sarek.yield %mean : f32
    }
    sarek.yield %row : tensor<?xf32>
  }
  return %means : !Grid
}
