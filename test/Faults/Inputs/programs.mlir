func.func @main(%xs: tensor<?xi32>) -> tensor<?xi32> {
  %ys = sarek.map ins(%xs : tensor<?xi32>) -> tensor<?xi32> (%x: i32) {
    %y = arith.addi %x, %x : i32
    sarek.yield %y : i32
  }
  return %ys : tensor<?xi32>
}

func.func @twice(%xs: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>) {
  return %xs, %xs : tensor<?xi32>, tensor<?xi32>
}

func.func @endless(%start: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %never = arith.constant 0x7000000000000000 : index
  sarek.launch @announce range(%c1)
  %end = scf.for %i = %c0 to %never step %c1 iter_args(%xs = %start) -> tensor<?xi32> {
    %ys = func.call @main(%xs) : (tensor<?xi32>) -> tensor<?xi32>
    scf.yield %ys : tensor<?xi32>
  }
  return %end : tensor<?xi32>
}

sarek.kernel @announce() {
  sarek.printf "started\n"
  sarek.return
}

func.func @greet(%x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  sarek.launch @announce range(%c1)
  return %x : i32
}

func.func @count(%xs: tensor<?xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %ones = sarek.map ins(%xs : tensor<?xi32>) -> tensor<?xi32> (%x: i32) {
    %counts = arith.cmpi sge, %x, %zero : i32
    %one = arith.extui %counts : i1 to i32
    sarek.yield %one : i32
  }
  %count = sarek.reduce ins(%ones : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
    %sum = arith.addi %l, %r : i32
    sarek.yield %sum : i32
  }
  return %count : i32
}
