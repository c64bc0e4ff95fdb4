// The steps that each point of a square takes to escape. Rounding is spelled out with `fma`, so
// that every device counts the same.
sarek.kernel @escape(%counts: memref<?x?xi32>, %spacing: f32, %limit: i32) {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f32
  %four = arith.constant 4.0 : f32
  %left = arith.constant -2.0 : f32
  %top = arith.constant -1.5 : f32
  %column = sarek.global_id x
  %row = sarek.global_id y
  %column32 = arith.index_cast %column : index to i32
  %row32 = arith.index_cast %row : index to i32
  %across = arith.sitofp %column32 : i32 to f32
  %down = arith.sitofp %row32 : i32 to f32
  %cx = math.fma %across, %spacing, %left : f32
  %cy = math.fma %down, %spacing, %top : f32
  %end:3 = scf.while (%x = %zero, %y = %zero, %steps = %none) : (f32, f32, i32) -> (f32, f32, i32) {
    %yy = arith.mulf %y, %y : f32
    %squared = math.fma %x, %x, %yy : f32
    %near = arith.cmpf ole, %squared, %four : f32
    %early = arith.cmpi slt, %steps, %limit : i32
    %more = arith.andi %early, %near : i1
    scf.condition(%more) %x, %y, %steps : f32, f32, i32
  } do {
  ^bb0(%x: f32, %y: f32, %steps: i32):
    %minusY = arith.negf %y : f32
    %rest = math.fma %minusY, %y, %cx : f32
    %nextX = math.fma %x, %x, %rest : f32
    %twiceX = arith.addf %x, %x : f32
    %nextY = math.fma %twiceX, %y, %cy : f32
    %taken = arith.addi %steps, %one : i32
    scf.yield %nextX, %nextY, %taken : f32, f32, i32
  }
  memref.store %end#2, %counts[%row, %column] : memref<?x?xi32>
  sarek.return
}

func.func @main(%side: index, %spacing: f32, %limit: i32) -> memref<?x?xi32> {
  %counts = memref.alloc(%side, %side) : memref<?x?xi32>
  sarek.launch @escape range(%side, %side) args(%counts, %spacing, %limit : memref<?x?xi32>, f32, i32)
  return %counts : memref<?x?xi32>
}
