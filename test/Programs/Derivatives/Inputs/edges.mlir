// Points at which a derivative is easily NaN, or ambiguous.
!V = tensor<?xf32>

func.func private @sum(%x: !V) -> f32 {
  %zero = arith.constant 0.0 : f32
  %y = sarek.reduce ins(%x : !V) neutral(%zero : f32) (%l: f32, %r: f32) {
    %both = arith.addf %l, %r : f32
    sarek.yield %both : f32
  }
  return %y : f32
}

// At 2 the gradient is 192
func.func private @old_values_of_a_loop(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1.0 : f32
  %cube = scf.for %i = %c0 to %c3 step %c1 iter_args(%p = %one) -> f32 {
    %next = arith.mulf %p, %x : f32
    scf.yield %next : f32
  }
  %y = arith.mulf %cube, %cube : f32
  return %y : f32
}

// At [-1, 0, 4] the gradient is [0, 0, 0.25]
func.func private @branch_not_taken(%x: !V) -> f32 {
  %zero = arith.constant 0.0 : f32
  %roots = sarek.map ins(%x : !V) -> !V (%a: f32) {
    %positive = arith.cmpf ogt, %a, %zero : f32
    %root = scf.if %positive -> f32 {
      %s = math.sqrt %a : f32
      scf.yield %s : f32
    } else {
      scf.yield %zero : f32
    }
    sarek.yield %root : f32
  }
  %y = func.call @sum(%roots) : (!V) -> f32
  return %y : f32
}

// At [-1, 0, 4]; [0, 0, 0] the gradient is [0, 0, 0.25]; [1, 1, 0]
func.func private @side_not_selected(%x: !V, %otherwise: !V) -> f32 {
  %all = math.sqrt %x : !V
  %positive = arith.cmpf ogt, %x, %otherwise : !V
  %roots = arith.select %positive, %all, %otherwise : tensor<?xi1>, !V
  %y = func.call @sum(%roots) : (!V) -> f32
  return %y : f32
}

// At -1 the gradient is 0
func.func private @root_of_a_chosen_zero(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %clipped = arith.maximumf %x, %zero : f32
  %y = math.sqrt %clipped : f32
  return %y : f32
}

// At [2, 0, 5] the gradient is [0, 10, 0]
// At [2, 3, 5] the gradient is [15, 10, 6]
func.func private @product(%x: !V) -> f32 {
  %one = arith.constant 1.0 : f32
  %y = sarek.reduce ins(%x : !V) neutral(%one : f32) (%l: f32, %r: f32) {
    %both = arith.mulf %l, %r : f32
    sarek.yield %both : f32
  }
  return %y : f32
}

// At [5, 6, 7]; [0, 0, 2] the gradient is [2, 0, 1]; [0, 0, 0]
func.func private @repeated_reads(%x: !V, %places: !V) -> f32 {
  %is = arith.fptosi %places : !V to tensor<?xi32>
  %found = sarek.map ins(%is : tensor<?xi32>) -> !V (%i: i32) {
    %k = arith.index_cast %i : i32 to index
    %a = tensor.extract %x[%k] : !V
    sarek.yield %a : f32
  }
  %y = func.call @sum(%found) : (!V) -> f32
  return %y : f32
}

// At [1, 7, 7, 2] the gradient is [0, 1, 0, 0]
// At [] the gradient is []
func.func private @lowest_index_wins(%x: !V) -> f32 {
  %lowest = arith.constant 0xFF800000 : f32
  %y = sarek.reduce commutative ins(%x : !V) neutral(%lowest : f32) (%l: f32, %r: f32) {
    %both = arith.maximumf %l, %r : f32
    sarek.yield %both : f32
  }
  return %y : f32
}

// At 3; 3 the gradient is 0.5; 0.5
func.func private @tied_operands(%a: f32, %b: f32) -> f32 {
  %y = arith.minimumf %a, %b : f32
  return %y : f32
}

// At 0 the gradient is 0
func.func private @absolute(%x: f32) -> f32 {
  %y = math.absf %x : f32
  return %y : f32
}

// At 0; 0 the gradient is 0; 0
// At 0; 1 the gradient is 1; 0
func.func private @power_of_zero(%x: f32, %exponent: f32) -> f32 {
  %y = math.powf %x, %exponent : f32
  return %y : f32
}

// At [3, 4] the gradient is [3, 4]
func.func private @stopped(%x: !V) -> f32 {
  %constant = sarek.stop_gradient %x : !V
  %squares = arith.mulf %x, %constant : !V
  %y = func.call @sum(%squares) : (!V) -> f32
  return %y : f32
}
