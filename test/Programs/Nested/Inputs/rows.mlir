!Vector = tensor<?xi32>
!Matrix = tensor<?x?xi32>

func.func private @sum(%xs: !Vector) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = sarek.reduce ins(%xs : !Vector) neutral(%zero : i32) (%l: i32, %r: i32) {
    %s = arith.addi %l, %r : i32
    sarek.yield %s : i32
  }
  return %sum : i32
}

// The digits of a number in base 3, modulo 2^32. Their order matters.
func.func private @number(%digits: !Vector) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %n = tensor.dim %digits, %c0 : !Vector
  %bases = sarek.replicate %n, %three : i32
  %number, %power = sarek.reduce ins(%digits, %bases : !Vector, !Vector) neutral(%zero, %one : i32, i32)
      (%l: i32, %lp: i32, %r: i32, %rp: i32) {
    %shifted = arith.muli %l, %rp : i32
    %joined = arith.addi %shifted, %r : i32
    %p = arith.muli %lp, %rp : i32
    sarek.yield %joined, %p : i32, i32
  }
  return %number : i32
}

// The division is checked, so it must see only whole sums.
func.func @shares(%m: !Matrix) -> !Vector {
  %whole = arith.constant 2000000000 : i32
  %r = sarek.map ins(%m : !Matrix) -> !Vector (%row: !Vector) {
    %sum = func.call @sum(%row) : (!Vector) -> i32
    %share = arith.divsi %whole, %sum : i32
    %both = arith.addi %share, %sum : i32
    sarek.yield %both : i32
  }
  return %r : !Vector
}

func.func @numbers(%m: !Matrix) -> !Vector {
  %r = sarek.map ins(%m : !Matrix) -> !Vector (%row: !Vector) {
    %number = func.call @number(%row) : (!Vector) -> i32
    sarek.yield %number : i32
  }
  return %r : !Vector
}

func.func @column_shares(%m: !Matrix) -> !Vector {
  %columns = sarek.transpose %m : !Matrix
  %r = func.call @shares(%columns) : (!Matrix) -> !Vector
  return %r : !Vector
}

func.func @column_numbers(%m: !Matrix) -> !Vector {
  %columns = sarek.transpose %m : !Matrix
  %r = func.call @numbers(%columns) : (!Matrix) -> !Vector
  return %r : !Vector
}

func.func @less_sums(%m: !Matrix) -> !Matrix {
  %r = sarek.map ins(%m : !Matrix) -> !Matrix (%row: !Vector) {
    %sum = func.call @sum(%row) : (!Vector) -> i32
    %less = sarek.map ins(%row : !Vector) -> !Vector (%x: i32) {
      %d = arith.subi %x, %sum : i32
      sarek.yield %d : i32
    }
    sarek.yield %less : !Vector
  }
  return %r : !Matrix
}

// The number that the digits before each one make, less the sum of all.
func.func @running_numbers(%m: !Matrix) -> !Matrix {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %r = sarek.map ins(%m : !Matrix) -> !Matrix (%row: !Vector) {
    %n = tensor.dim %row, %c0 : !Vector
    %bases = sarek.replicate %n, %three : i32
    %numbers, %powers = sarek.scan exclusive ins(%row, %bases : !Vector, !Vector) neutral(%zero, %one : i32, i32)
        (%l: i32, %lp: i32, %r: i32, %rp: i32) {
      %shifted = arith.muli %l, %rp : i32
      %joined = arith.addi %shifted, %r : i32
      %p = arith.muli %lp, %rp : i32
      sarek.yield %joined, %p : i32, i32
    }
    %sum = func.call @sum(%row) : (!Vector) -> i32
    %sums = sarek.replicate %n, %sum : i32
    %less = arith.subi %numbers, %sums : !Vector
    sarek.yield %less : !Vector
  }
  return %r : !Matrix
}

// Loops of two lengths, each of which needs the total before it, with a check between them.
func.func @chained(%m: !Matrix, %other: !Vector) -> (!Vector, !Matrix, !Vector) {
  %large = arith.constant 2000000000 : i32
  %r:3 = sarek.map ins(%m : !Matrix) -> (!Vector, !Matrix, !Vector) (%row: !Vector) {
    %sum = func.call @sum(%row) : (!Vector) -> i32
    %share = arith.divsi %large, %sum : i32
    %raised = sarek.map ins(%other : !Vector) -> !Vector (%x: i32) {
      %y = arith.addi %x, %share : i32
      sarek.yield %y : i32
    }
    %key = func.call @number(%raised) : (!Vector) -> i32
    %mixed = sarek.map ins(%row : !Vector) -> !Vector (%x: i32) {
      %y = arith.xori %x, %key : i32
      sarek.yield %y : i32
    }
    %number = func.call @number(%mixed) : (!Vector) -> i32
    sarek.yield %share, %raised, %number : i32, !Vector, i32
  }
  return %r#0, %r#1, %r#2 : !Vector, !Matrix, !Vector
}

func.func @quotients(%m: tensor<2x100003xi32>) -> tensor<2x100003xi32> {
  %r = sarek.map ins(%m : tensor<2x100003xi32>) -> tensor<2x100003xi32> (%fixed: tensor<100003xi32>) {
    %row = tensor.cast %fixed : tensor<100003xi32> to !Vector
    %sum = func.call @sum(%row) : (!Vector) -> i32
    %quotients = sarek.map ins(%fixed : tensor<100003xi32>) -> tensor<100003xi32> (%x: i32) {
      %q = arith.divsi %sum, %x : i32
      sarek.yield %q : i32
    }
    sarek.yield %quotients : tensor<100003xi32>
  }
  return %r : tensor<2x100003xi32>
}

// Zero is neutral only for rows that hold nothing less.
func.func @peaks(%m: !Matrix) -> !Vector {
  %zero = arith.constant 0 : i32
  %r = sarek.map ins(%m : !Matrix) -> !Vector (%row: !Vector) {
    %peak = sarek.reduce ins(%row : !Vector) neutral(%zero : i32) (%a: i32, %b: i32) {
      %larger = arith.maxsi %a, %b : i32
      sarek.yield %larger : i32
    }
    sarek.yield %peak : i32
  }
  return %r : !Vector
}

func.func @slice_numbers(%xs: !Vector, %starts: tensor<?xindex>, %lengths: tensor<?xindex>) -> !Vector {
  %r = sarek.map ins(%starts, %lengths : tensor<?xindex>, tensor<?xindex>) -> !Vector (%start: index, %length: index) {
    %slice = tensor.extract_slice %xs[%start] [%length] [1] : !Vector to !Vector
    %number = func.call @number(%slice) : (!Vector) -> i32
    sarek.yield %number : i32
  }
  return %r : !Vector
}
