// Each row as probabilities: three passes over a row, in one kernel.
//   sarek-run softmax.mlir --input '[[0, 0], [1000, -1000]]'   prints [[0.5, 0.5], [1.0, 0.0]]
!Row = tensor<?xf32>

func.func @main(%m: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %result = sarek.map ins(%m : tensor<?x?xf32>) -> tensor<?x?xf32> (%row: !Row) {
    %largest = sarek.reduce ins(%row : !Row) neutral(%lowest : f32) (%l: f32, %r: f32) {
      %x = arith.maximumf %l, %r : f32
      sarek.yield %x : f32
    }
    %powers = sarek.map ins(%row : !Row) -> !Row (%x: f32) {
      %lowered = arith.subf %x, %largest : f32
      %power = math.exp %lowered : f32
      sarek.yield %power : f32
    }
    %sum = sarek.reduce ins(%powers : !Row) neutral(%zero : f32) (%l: f32, %r: f32) {
      %s = arith.addf %l, %r : f32
      sarek.yield %s : f32
    }
    %scale = arith.divf %one, %sum : f32
    %shares = sarek.map ins(%powers : !Row) -> !Row (%power: f32) {
      %share = arith.mulf %power, %scale : f32
      sarek.yield %share : f32
    }
    sarek.yield %shares : !Row
  }
  return %result : tensor<?x?xf32>
}
