!Point = !sarek.record<"Point", flag: i1, x: f64, n: i16>
!Shape = !sarek.variant<"Shape", Circle(f32), At(i8, !Point), Empty>

func.func @scale(%xs: tensor<?xf32>, %k: f32) -> tensor<?xf32> {
  %ys = sarek.map ins(%xs : tensor<?xf32>) -> tensor<?xf32> (%x: f32) {
    %y = arith.mulf %x, %k : f32
    sarek.yield %y : f32
  }
  return %ys : tensor<?xf32>
}

func.func @sum(%xs: tensor<?xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %total = sarek.reduce ins(%xs : tensor<?xf32>) neutral(%zero : f32) (%a: f32, %b: f32) {
    %c = arith.addf %a, %b : f32
    sarek.yield %c : f32
  }
  return %total : f32
}

func.func @gather(%m: tensor<2x?xi32>, %at: tensor<?xindex>) -> tensor<?xi32> {
  %one = arith.constant 1 : index
  %ys = sarek.map ins(%at : tensor<?xindex>) -> tensor<?xi32> (%i: index) {
    %y = tensor.extract %m[%one, %i] : tensor<2x?xi32>
    sarek.yield %y : i32
  }
  return %ys : tensor<?xi32>
}

func.func @place(%points: tensor<?x!Point>, %other: !Shape) -> (tensor<?x!Shape>, !Shape) {
  %seven = arith.constant 7 : i8
  %shapes = sarek.map ins(%points : tensor<?x!Point>) -> tensor<?x!Shape> (%p: !Point) {
    %shape = sarek.construct "At"(%seven, %p) : !Shape
    sarek.yield %shape : !Shape
  }
  return %shapes, %other : tensor<?x!Shape>, !Shape
}

func.func @position() -> index {
  %i = sarek.global_id x
  return %i : index
}

sarek.kernel @add_each(%to: memref<?xi32>, %from: memref<?xi32>) {
  %i = func.call @position() : () -> index
  %a = memref.load %to[%i] : memref<?xi32>
  %b = memref.load %from[%i] : memref<?xi32>
  %c = arith.addi %a, %b : i32
  memref.store %c, %to[%i] : memref<?xi32>
  sarek.return
}

func.func @add(%to: memref<?xi32>, %from: memref<?xi32>) {
  %zero = arith.constant 0 : index
  %n = memref.dim %to, %zero : memref<?xi32>
  sarek.launch @add_each range(%n) args(%to, %from : memref<?xi32>, memref<?xi32>)
  return
}

func.func @halves(%x: f64) -> (f16, bf16, i8 {sarek.unsigned}) {
  %y = math.exp %x : f64
  %half = arith.truncf %y : f64 to f16
  %brain = arith.truncf %y : f64 to bf16
  %byte = arith.constant 200 : i8
  return %half, %brain, %byte : f16, bf16, i8
}
