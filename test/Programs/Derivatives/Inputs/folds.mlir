// Scans, reductions and hists, with the operators that have rules of their own and with others.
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

// At [1, 2, 3] the gradient is [111, 110, 100]
func.func private @running_sum(%x: !V) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sums = sarek.scan ins(%x : !V) neutral(%zero : f32) (%l: f32, %r: f32) {
    %both = arith.addf %l, %r : f32
    sarek.yield %both : f32
  }
  %y = func.call @weigh(%sums) : (!V) -> f32
  return %y : f32
}

// At [2, 0, 5, 3] the gradient is [10, 10200, 0, 0]
func.func private @product_before(%x: !V) -> f32 {
  %one = arith.constant 1.0 : f32
  %products = sarek.scan exclusive ins(%x : !V) neutral(%one : f32) (%l: f32, %r: f32) {
    %both = arith.mulf %l, %r : f32
    sarek.yield %both : f32
  }
  %y = func.call @weigh(%products) : (!V) -> f32
  return %y : f32
}

// At [4, 4, 1, 1] the gradient is [11, 0, 1100, 0]
func.func private @running_minimum(%x: !V) -> f32 {
  %highest = arith.constant 0x7F800000 : f32
  %least = sarek.scan ins(%x : !V) neutral(%highest : f32) (%l: f32, %r: f32) {
    %both = arith.minimumf %l, %r : f32
    sarek.yield %both : f32
  }
  %y = func.call @weigh(%least) : (!V) -> f32
  return %y : f32
}

// At [0, 0, 2, 1] the gradient is [11, 0, 1100, 0]
// At [] the gradient is []
func.func private @tie_with_the_neutral(%x: !V) -> f32 {
  %zero = arith.constant 0.0 : f32
  %most = sarek.scan ins(%x : !V) neutral(%zero : f32) (%l: f32, %r: f32) {
    %both = arith.maximumf %l, %r : f32
    sarek.yield %both : f32
  }
  %y = func.call @weigh(%most) : (!V) -> f32
  return %y : f32
}

// The sum of h, where h[i] = a[i] h[i - 1] + b[i].
// At [9, 2, 3]; [1, 1, 1] the gradient is [0, 4, 3]; [9, 4, 1]
func.func private @recurrence(%a: !V, %b: !V) -> f32 {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %gains, %h = sarek.scan ins(%a, %b : !V, !V) neutral(%one, %zero : f32, f32)
      (%a0: f32, %b0: f32, %a1: f32, %b1: f32) {
    %gain = arith.mulf %a0, %a1 : f32
    %offset = math.fma %b0, %a1, %b1 : f32
    sarek.yield %gain, %offset : f32, f32
  }
  %y = func.call @sum(%h) : (!V) -> f32
  return %y : f32
}

// The operator is l + r + c l r.
// At [1, 2, 3]; 2 the gradient is [35, 21, 15]; 35
// At []; 2 the gradient is []; 0
func.func private @operator_that_captures(%x: !V, %c: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %y = sarek.reduce ins(%x : !V) neutral(%zero : f32) (%l: f32, %r: f32) {
    %sum = arith.addf %l, %r : f32
    %product = arith.mulf %l, %r : f32
    %both = math.fma %c, %product, %sum : f32
    sarek.yield %both : f32
  }
  return %y : f32
}

// At [[1, 9], [5, 9]] the gradient is [[0, 10], [1, 0]]
func.func private @maximum_of_rows(%m: !M) -> f32 {
  %c1 = arith.constant 1 : index
  %lowest = arith.constant 0xFF800000 : f32
  %width = tensor.dim %m, %c1 : !M
  %start = sarek.replicate %width, %lowest : f32
  %most = sarek.reduce ins(%m : !M) neutral(%start : !V) (%l: !V, %r: !V) {
    %both = arith.maximumf %l, %r : !V
    sarek.yield %both : !V
  }
  %y = func.call @weigh(%most) : (!V) -> f32
  return %y : f32
}

// At [0, 0]; [1, 2, 3]; [1, 7, 1] the gradient is [1, 10]; [10, 0, 10]; [0, 0, 0]
func.func private @sums_in_bins(%start: !V, %x: !V, %places: !V) -> f32 {
  %zero = arith.constant 0.0 : f32
  %at = arith.fptosi %places : !V to tensor<?xi32>
  %bins = sarek.hist into(%start : !V) at(%at : tensor<?xi32>) ins(%x : !V)
      neutral(%zero : f32) (%l: f32, %r: f32) {
        %both = arith.addf %l, %r : f32
        sarek.yield %both : f32
      }
  %y = func.call @weigh(%bins) : (!V) -> f32
  return %y : f32
}

// At [5, 0]; [5, 3, 3]; [0, 1, 1] the gradient is [1, 0]; [0, 10, 0]; [0, 0, 0]
func.func private @maxima_in_bins(%start: !V, %x: !V, %places: !V) -> f32 {
  %lowest = arith.constant 0xFF800000 : f32
  %at = arith.fptosi %places : !V to tensor<?xi32>
  %bins = sarek.hist into(%start : !V) at(%at : tensor<?xi32>) ins(%x : !V)
      neutral(%lowest : f32) (%l: f32, %r: f32) {
        %both = arith.maximumf %l, %r : f32
        sarek.yield %both : f32
      }
  %y = func.call @weigh(%bins) : (!V) -> f32
  return %y : f32
}

// At [2, 1]; [3, 4, 5]; [0, 1, 1] the gradient is [3, 200]; [2, 50, 40]; [0, 0, 0]
// At [2, 1]; [3, 0, 5]; [-1, 1, 1] the gradient is [1, 0]; [0, 50, 0]; [0, 0, 0]
func.func private @products_in_bins(%start: !V, %x: !V, %places: !V) -> f32 {
  %one = arith.constant 1.0 : f32
  %at = arith.fptosi %places : !V to tensor<?xi32>
  %bins = sarek.hist into(%start : !V) at(%at : tensor<?xi32>) ins(%x : !V)
      neutral(%one : f32) (%l: f32, %r: f32) {
        %both = arith.mulf %l, %r : f32
        sarek.yield %both : f32
      }
  %y = func.call @weigh(%bins) : (!V) -> f32
  return %y : f32
}
