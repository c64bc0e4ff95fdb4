// The widest way from each row to each column, in two steps.
!Row = tensor<?xi32>
!Matrix = tensor<?x?xi32>

func.func @main(%a: !Matrix, %b: !Matrix) -> !Matrix {
  %closed = arith.constant -2147483648 : i32
  %columns = sarek.transpose %b : !Matrix
  %c = sarek.map ins(%a : !Matrix) -> !Matrix (%row: !Row) {
    %out = sarek.map ins(%columns : !Matrix) -> !Row (%column: !Row) {
      %ways = arith.minsi %row, %column : !Row
      %widest = sarek.reduce ins(%ways : !Row) neutral(%closed : i32) (%l: i32, %r: i32) {
        %m = arith.maxsi %l, %r : i32
        sarek.yield %m : i32
      }
      sarek.yield %widest : i32
    }
    sarek.yield %out : !Row
  }
  return %c : !Matrix
}
