// The steps that each number takes to reach 1. Neighbours loop for very different times.
func.func @main(%starts: tensor<?xi32>) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %counts = sarek.map ins(%starts : tensor<?xi32>) -> tensor<?xi32> (%start: i32) {
    %end:2 = scf.while (%x = %start, %steps = %zero) : (i32, i32) -> (i32, i32) {
      %more = arith.cmpi sgt, %x, %one : i32
      scf.condition(%more) %x, %steps : i32, i32
    } do {
    ^bb0(%x: i32, %steps: i32):
      %bit = arith.andi %x, %one : i32
      %odd = arith.cmpi ne, %bit, %zero : i32
      %tripled = arith.muli %x, %three : i32
      %up = arith.addi %tripled, %one : i32
      %down = arith.shrsi %x, %one : i32
      %next = arith.select %odd, %up, %down : i32
      %taken = arith.addi %steps, %one : i32
      scf.yield %next, %taken : i32, i32
    }
    sarek.yield %end#1 : i32
  }
  return %counts : tensor<?xi32>
}
