// Ops that move elements, and reads at places of every kind.
!V = tensor<?xf32>
!M = tensor<?x?xf32>

func.func private @sum(%x: !V) -> f32 {
  %zero = arith.constant 0.0 : f32
  %y = sarek.reduce ins(%x : !V) neutral(%zero : f32) (%l: f32, %r: f32) {
    %both = arith.addf %l, %r : f32
    sarek.yield %both : f32
  }
  return %y : f32
}

// x[0] + 10 x[1] + 100 x[2] + ...
func.func private @weigh(%x: !V) -> f32 {
  %c0 = arith.constant 0 : index
  %ten = arith.constant 10.0 : f32
  %n = tensor.dim %x, %c0 : !V
  %is = sarek.iota %n : tensor<?xi32>
  %terms = sarek.map ins(%x, %is : !V, tensor<?xi32>) -> !V (%a: f32, %i: i32) {
    %weight = math.fpowi %ten, %i : f32, i32
    %term = arith.mulf %a, %weight : f32
    sarek.yield %term : f32
  }
  %y = func.call @sum(%terms) : (!V) -> f32
  return %y : f32
}

// At [1, 1, 1]; [4, 5, 6]; [2, 9, 2] the gradient is [1, 10, 0]; [0, 0, 100]; [0, 0, 0]
func.func private @scatter(%start: !V, %x: !V, %places: !V) -> f32 {
  %at = arith.fptosi %places : !V to tensor<?xi32>
  %written = sarek.scatter into(%start : !V) at(%at : tensor<?xi32>) ins(%x : !V)
  %y = func.call @weigh(%written) : (!V) -> f32
  return %y : f32
}

// At [3, -1, 4] the gradient is [1, 0, 10]
func.func private @filter(%x: !V) -> f32 {
  %zero = arith.constant 0.0 : f32
  %kept = sarek.filter ins(%x : !V) (%a: f32) {
    %keep = arith.cmpf ogt, %a, %zero : f32
    sarek.yield %keep : i1
  }
  %y = func.call @weigh(%kept) : (!V) -> f32
  return %y : f32
}

// At [3, 1, 2] the gradient is [100, 1, 10]
func.func private @sort(%x: !V) -> f32 {
  %sorted = sarek.sort ins(%x : !V)
  %y = func.call @weigh(%sorted) : (!V) -> f32
  return %y : f32
}

// At [3, 1, 2] the gradient is [6, 2, 4]
func.func private @stream(%x: !V) -> f32 {
  %zero = arith.constant 0.0 : f32
  %y = sarek.stream ins(%x : !V) init(%zero : f32) (%chunk: !V, %before: f32) {
    %squares = arith.mulf %chunk, %chunk : !V
    %own = func.call @sum(%squares) : (!V) -> f32
    %after = arith.addf %before, %own : f32
    sarek.yield %after : f32
  }
  return %y : f32
}

// At [[1, 2], [3, 4]] the gradient is [[1, 100], [10, 1000]]
func.func private @transpose_and_flatten(%m: !M) -> f32 {
  %t = sarek.transpose %m : !M
  %flat = tensor.collapse_shape %t [[0, 1]] : !M into !V
  %y = func.call @weigh(%flat) : (!V) -> f32
  return %y : f32
}

// The result is x[0], x[3], a, x[1], x[3].
// At [1, 2, 3, 4]; 5 the gradient is [1, 1000, 0, 10010]; 100
func.func private @slices_and_updates(%x: !V, %a: f32) -> f32 {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %odd = tensor.extract_slice %x[1] [%c2] [2] : !V to !V
  %front = tensor.extract_slice %x[0] [%c3] [1] : !V to !V
  %last = tensor.extract_slice %x[3] [1] [1] : !V to tensor<1xf32>
  %once = tensor.insert_slice %last into %front[1] [1] [1] : tensor<1xf32> into !V
  %twice = tensor.insert %a into %once[%c2] : !V
  %all = tensor.concat dim(0) %twice, %odd : (!V, !V) -> !V
  %y = func.call @weigh(%all) : (!V) -> f32
  return %y : f32
}

// Each result is x[max(i - 1, 0)] + 2 x[(i + 1) % n].
// At [1, 2, 3] the gradient is [211, 102, 20]
// At [1] the gradient is [3]
func.func private @clamped_and_wrapped(%x: !V) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2.0 : f32
  %n = tensor.dim %x, %c0 : !V
  %mixed = tensor.generate %n {
  ^bb0(%i: index):
    %before = arith.subi %i, %c1 : index
    %after = arith.addi %i, %c1 : index
    %left = arith.maxsi %before, %c0 : index
    %right = arith.remsi %after, %n : index
    %a = tensor.extract %x[%left] : !V
    %b = tensor.extract %x[%right] : !V
    %sum = math.fma %two, %b, %a : f32
    tensor.yield %sum : f32
  } : !V
  %y = func.call @weigh(%mixed) : (!V) -> f32
  return %y : f32
}

// Each result is the sum of x[i * stride + j] w[j].
// At [1, 2, 3, 4]; [5, 6]; 1 the gradient is [5, 56, 60, 0]; [21, 32]; 0
// At [1, 2, 3, 4]; [5, 6]; 2 the gradient is [5, 6, 50, 60]; [31, 42]; 0
// At [1, 2, 3, 4]; [5, 6]; 0 the gradient is [55, 66, 0, 0]; [11, 22]; 0
func.func private @windows(%x: !V, %w: !V, %step: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %whole = arith.fptosi %step : f32 to i64
  %stride = arith.index_cast %whole : i64 to index
  %width = tensor.dim %w, %c0 : !V
  %sums = tensor.generate %c2 {
  ^bb0(%i: index):
    %first = arith.muli %i, %stride : index
    %window = tensor.extract_slice %x[%first] [%width] [1] : !V to !V
    %terms = arith.mulf %window, %w : !V
    %sum = func.call @sum(%terms) : (!V) -> f32
    tensor.yield %sum : f32
  } : !V
  %y = func.call @weigh(%sums) : (!V) -> f32
  return %y : f32
}

// Each result is the sum of x[j]² for j below i.
// At [1, 2, 3] the gradient is [220, 400, 0]
func.func private @rows_of_different_lengths(%x: !V) -> f32 {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !V
  %sums = tensor.generate %n {
  ^bb0(%i: index):
    %front = tensor.extract_slice %x[0] [%i] [1] : !V to !V
    %squares = arith.mulf %front, %front : !V
    %sum = func.call @sum(%squares) : (!V) -> f32
    tensor.yield %sum : f32
  } : !V
  %y = func.call @weigh(%sums) : (!V) -> f32
  return %y : f32
}

// Each element is followed by the next, and the last by one that is looked up.
// At [5, 6, 7]; [2, 2, 1] the gradient is [0, 101, 10]; [0, 0, 0]
// At []; [] the gradient is []; []
func.func private @border_that_is_looked_up(%x: !V, %places: !V) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : !V
  %last = arith.subi %n, %c1 : index
  %others = arith.fptosi %places : !V to tensor<?xi32>
  %is = sarek.iota %n : tensor<?xindex>
  %found = sarek.map ins(%is, %others : tensor<?xindex>, tensor<?xi32>) -> !V (%i: index, %k: i32) {
    %other = arith.index_cast %k : i32 to index
    %next = arith.addi %i, %c1 : index
    %is_last = arith.cmpi eq, %i, %last : index
    %at = arith.select %is_last, %other, %next : index
    %a = tensor.extract %x[%at] : !V
    sarek.yield %a : f32
  }
  %y = func.call @weigh(%found) : (!V) -> f32
  return %y : f32
}
