// The heat equation on a plate whose edges keep their temperature, by explicit steps, which are
// stable for a rate of up to 0.25. The loop holds two grids, however many steps it takes.
//   sarek-run heat.mlir --input '[[0, 8, 0], [8, 0, 8], [0, 8, 0]]' --input 0.125 --input 2
//   prints [[0.0, 8.0, 0.0], [8.0, 6.0, 8.0], [0.0, 8.0, 0.0]]
!Grid = tensor<?x?xf32>

func.func private @step(%grid: !Grid, %rate: f32) -> !Grid {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %four = arith.constant 4.0 : f32
  %height = tensor.dim %grid, %c0 : !Grid
  %width = tensor.dim %grid, %c1 : !Grid
  %next = tensor.generate %height, %width {
  ^bb0(%y: index, %x: index):
    %up = arith.subi %y, %c1 : index
    %down = arith.addi %y, %c1 : index
    %left = arith.subi %x, %c1 : index
    %right = arith.addi %x, %c1 : index
    %has_up = arith.cmpi sge, %up, %c0 : index
    %has_down = arith.cmpi slt, %down, %height : index
    %has_left = arith.cmpi sge, %left, %c0 : index
    %has_right = arith.cmpi slt, %right, %width : index
    %has_rows = arith.andi %has_up, %has_down : i1
    %has_columns = arith.andi %has_left, %has_right : i1
    %is_inside = arith.andi %has_rows, %has_columns : i1

    %here = tensor.extract %grid[%y, %x] : !Grid
    %temperature = scf.if %is_inside -> f32 {
      %north = tensor.extract %grid[%up, %x] : !Grid
      %south = tensor.extract %grid[%down, %x] : !Grid
      %west = tensor.extract %grid[%y, %left] : !Grid
      %east = tensor.extract %grid[%y, %right] : !Grid
      %vertical = arith.addf %north, %south : f32
      %horizontal = arith.addf %west, %east : f32
      %inflow = arith.addf %vertical, %horizontal : f32
      %outflow = arith.mulf %four, %here : f32
      %net = arith.subf %inflow, %outflow : f32
      %change = arith.mulf %rate, %net : f32
      %changed = arith.addf %here, %change : f32
      scf.yield %changed : f32
    } else {
      scf.yield %here : f32
    }
    tensor.yield %temperature : f32
  } : !Grid
  return %next : !Grid
}

func.func @main(%start: !Grid, %rate: f32, %steps: index) -> !Grid {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %i = %c0 to %steps step %c1 iter_args(%grid = %start) -> !Grid {
    %next = func.call @step(%grid, %rate) : (!Grid, f32) -> !Grid
    scf.yield %next : !Grid
  }
  return %end : !Grid
}
