// The shortest way from each row to each column, in two steps.
!Row = tensor<?xf32>
!Matrix = tensor<?x?xf32>

func.func @main(%a: !Matrix, %b: !Matrix) -> !Matrix {
  %far = arith.constant 0x7F800000 : f32
  %columns = sarek.transpose %b : !Matrix
  %c = sarek.map ins(%a : !Matrix) -> !Matrix (%row: !Row) {
    %out = sarek.map ins(%columns : !Matrix) -> !Row (%column: !Row) {
      %ways = arith.addf %row, %column : !Row
      %shortest = sarek.reduce ins(%ways : !Row) neutral(%far : f32) (%l: f32, %r: f32) {
        %m = arith.minnumf %l, %r : f32
        sarek.yield %m : f32
      }
      sarek.yield %shortest : f32
    }
    sarek.yield %out : !Row
  }
  return %c : !Matrix
}
