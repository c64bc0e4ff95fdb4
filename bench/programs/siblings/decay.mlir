// The steps that each number takes to fall to 0, losing a sixteenth and one more in each.
func.func @main(%starts: tensor<?xi64>) -> tensor<?xi64> {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %four = arith.constant 4 : i64
  %counts = sarek.map ins(%starts : tensor<?xi64>) -> tensor<?xi64> (%start: i64) {
    %end:2 = scf.while (%x = %start, %steps = %zero) : (i64, i64) -> (i64, i64) {
      %more = arith.cmpi sgt, %x, %zero : i64
      scf.condition(%more) %x, %steps : i64, i64
    } do {
    ^bb0(%x: i64, %steps: i64):
      %loss = arith.shrsi %x, %four : i64
      %less = arith.subi %x, %loss : i64
      %next = arith.subi %less, %one : i64
      %taken = arith.addi %steps, %one : i64
      scf.yield %next, %taken : i64, i64
    }
    sarek.yield %end#1 : i64
  }
  return %counts : tensor<?xi64>
}
