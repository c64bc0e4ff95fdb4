// How far a grid is from a target after it has been smoothed many times, and the gradient of that by
// the grid. Each step takes the mean of a point and its four neighbours, and the edges repeat.
!Row = tensor<?xf32>
!Grid = tensor<?x?xf32>

func.func private @sum(%xs: !Row) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = sarek.reduce ins(%xs : !Row) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r fastmath<contract> : f32
    sarek.yield %s : f32
  }
  return %sum : f32
}

func.func private @smooth(%grid: !Grid) -> !Grid {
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
    %row = sarek.map ins(%js : tensor<?xindex>) -> !Row (%j: index) {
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
    sarek.yield %row : !Row
  }
  return %means : !Grid
}

func.func @value(%start: !Grid, %target: !Grid, %steps: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %step = %c0 to %steps step %c1 iter_args(%grid = %start) -> !Grid {
    %next = func.call @smooth(%grid) : (!Grid) -> !Grid
    scf.yield %next : !Grid
  }
  %errors = arith.subf %end, %target : !Grid
  %squares = arith.mulf %errors, %errors fastmath<contract> : !Grid
  %all = tensor.collapse_shape %squares [[0, 1]] : !Grid into !Row
  %loss = func.call @sum(%all) : (!Row) -> f32
  return %loss : f32
}

func.func @main(%start: !Grid, %target: !Grid, %steps: index) -> (f32, !Grid) {
  %one = arith.constant 1.0 : f32
  %loss, %by:2 = sarek.vjp @value(%start, %target, %steps) seeds(%one)
      : (!Grid, !Grid, index) -> f32
  return %loss, %by#0 : f32, !Grid
}
