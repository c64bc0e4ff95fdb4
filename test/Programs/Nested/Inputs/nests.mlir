!Row = tensor<?xf32>
!Matrix = tensor<?x?xf32>

func.func private @sum(%xs: !Row) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = sarek.reduce ins(%xs : !Row) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  return %sum : f32
}

func.func private @prefixes(%xs: !Row) -> !Row {
  %zero = arith.constant 0.0 : f32
  %sums = sarek.scan ins(%xs : !Row) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  return %sums : !Row
}

func.func private @first(%xs: !Row, %count: index) -> !Row {
  %places = sarek.iota %count : tensor<?xindex>
  %taken = sarek.map ins(%places : tensor<?xindex>) -> !Row (%i: index) {
    %x = tensor.extract %xs[%i] : !Row
    sarek.yield %x : f32
  }
  return %taken : !Row
}

func.func @row_sums(%m: !Matrix) -> !Row {
  %sums = sarek.map ins(%m : !Matrix) -> !Row (%row: !Row) {
    %sum = func.call @sum(%row) : (!Row) -> f32
    sarek.yield %sum : f32
  }
  return %sums : !Row
}

func.func @row_prefixes(%m: !Matrix) -> !Matrix {
  %sums = sarek.map ins(%m : !Matrix) -> !Matrix (%row: !Row) {
    %prefixes = func.call @prefixes(%row) : (!Row) -> !Row
    sarek.yield %prefixes : !Row
  }
  return %sums : !Matrix
}

// The last element of each row above a half, or -1. The operator does not commute.
func.func @last_large(%m: !Matrix) -> !Row {
  %none = arith.constant -1.0 : f32
  %half = arith.constant 0.5 : f32
  %found = sarek.map ins(%m : !Matrix) -> !Row (%row: !Row) {
    %large = sarek.map ins(%row : !Row) -> !Row (%x: f32) {
      %is = arith.cmpf ogt, %x, %half : f32
      %kept = arith.select %is, %x, %none : f32
      sarek.yield %kept : f32
    }
    %last = sarek.reduce ins(%large : !Row) neutral(%none : f32) (%l: f32, %r: f32) {
      %is = arith.cmpf oeq, %r, %none : f32
      %kept = arith.select %is, %l, %r : f32
      sarek.yield %kept : f32
    }
    sarek.yield %last : f32
  }
  return %found : !Row
}

func.func @normalized(%m: !Matrix) -> !Matrix {
  %result = sarek.map ins(%m : !Matrix) -> !Matrix (%row: !Row) {
    %powers = math.exp %row : !Row
    %sum = func.call @sum(%powers) : (!Row) -> f32
    %shares = sarek.map ins(%powers : !Row) -> !Row (%x: f32) {
      %share = arith.divf %x, %sum : f32
      sarek.yield %share : f32
    }
    sarek.yield %shares : !Row
  }
  return %result : !Matrix
}

func.func @column_sums(%m: !Matrix) -> !Row {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %width = tensor.dim %m, %c1 : !Matrix
  %zeros = sarek.replicate %width, %zero : f32
  %sums = sarek.reduce ins(%m : !Matrix) neutral(%zeros : !Row) (%l: !Row, %r: !Row) {
    %s = arith.addf %l, %r : !Row
    sarek.yield %s : !Row
  }
  return %sums : !Row
}

func.func @column_prefixes(%m: !Matrix) -> !Matrix {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %width = tensor.dim %m, %c1 : !Matrix
  %zeros = sarek.replicate %width, %zero : f32
  %sums = sarek.scan exclusive ins(%m : !Matrix) neutral(%zeros : !Row) (%l: !Row, %r: !Row) {
    %s = arith.addf %l, %r : !Row
    sarek.yield %s : !Row
  }
  return %sums : !Matrix
}

// The row with the largest sum, and the same for each prefix: operators that are not element-wise.
func.func private @heavier(%l: !Row, %r: !Row) -> !Row {
  %left = func.call @sum(%l) : (!Row) -> f32
  %right = func.call @sum(%r) : (!Row) -> f32
  %wins = arith.cmpf ogt, %right, %left : f32
  %row = sarek.map ins(%l, %r : !Row, !Row) -> !Row (%a: f32, %b: f32) {
    %x = arith.select %wins, %b, %a : f32
    sarek.yield %x : f32
  }
  return %row : !Row
}

func.func @heaviest(%m: !Matrix) -> (!Row, !Matrix) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %width = tensor.dim %m, %c1 : !Matrix
  %zeros = sarek.replicate %width, %zero : f32
  %best = sarek.reduce ins(%m : !Matrix) neutral(%zeros : !Row) (%l: !Row, %r: !Row) {
    %row = func.call @heavier(%l, %r) : (!Row, !Row) -> !Row
    sarek.yield %row : !Row
  }
  %so_far = sarek.scan ins(%m : !Matrix) neutral(%zeros : !Row) (%l: !Row, %r: !Row) {
    %row = func.call @heavier(%l, %r) : (!Row, !Row) -> !Row
    sarek.yield %row : !Row
  }
  return %best, %so_far : !Row, !Matrix
}

// Rows of different lengths: the sum of the first `count` elements, for each count.
func.func @uneven_sums(%xs: !Row, %counts: tensor<?xindex>) -> !Row {
  %sums = sarek.map ins(%counts : tensor<?xindex>) -> !Row (%count: index) {
    %taken = func.call @first(%xs, %count) : (!Row, index) -> !Row
    %sum = func.call @sum(%taken) : (!Row) -> f32
    sarek.yield %sum : f32
  }
  return %sums : !Row
}

// An array of each element's own size that a loop carries, and that grows on the way.
func.func @growing(%xs: !Row, %counts: tensor<?xindex>) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %sums = sarek.map ins(%counts : tensor<?xindex>) -> !Row (%count: index) {
    %taken = func.call @first(%xs, %count) : (!Row, index) -> !Row
    %last = scf.for %round = %c0 to %c3 step %c1 iter_args(%now = %taken) -> !Row {
      %size = tensor.dim %now, %c0 : !Row
      %twice = arith.addi %size, %size : index
      %places = sarek.iota %twice : tensor<?xindex>
      %repeated = sarek.map ins(%places : tensor<?xindex>) -> !Row (%i: index) {
        %j = arith.remui %i, %size : index
        %x = tensor.extract %now[%j] : !Row
        sarek.yield %x : f32
      }
      scf.yield %repeated : !Row
    }
    %prefixes = func.call @prefixes(%last) : (!Row) -> !Row
    %sum = func.call @sum(%prefixes) : (!Row) -> f32
    sarek.yield %sum : f32
  }
  return %sums : !Row
}

// The length of the rows is known only inside the body.
func.func @taken_rows(%xs: !Row, %counts: tensor<?xindex>) -> !Matrix {
  %rows = sarek.map ins(%counts : tensor<?xindex>) -> !Matrix (%count: index) {
    %taken = func.call @first(%xs, %count) : (!Row, index) -> !Row
    sarek.yield %taken : !Row
  }
  return %rows : !Matrix
}

// Each row is itself or its prefixes, three levels down.
func.func @chosen(%cube: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %c0 = arith.constant 0 : index
  %half = arith.constant 0.5 : f32
  %result = sarek.map ins(%cube : tensor<?x?x?xf32>) -> tensor<?x?x?xf32> (%m: !Matrix) {
    %rows = sarek.map ins(%m : !Matrix) -> !Matrix (%row: !Row) {
      %x = tensor.extract %row[%c0] : !Row
      %large = arith.cmpf ogt, %x, %half : f32
      %new = scf.if %large -> !Row {
        %prefixes = func.call @prefixes(%row) : (!Row) -> !Row
        scf.yield %prefixes : !Row
      } else {
        scf.yield %row : !Row
      }
      sarek.yield %new : !Row
    }
    sarek.yield %rows : !Matrix
  }
  return %result : tensor<?x?x?xf32>
}
