// Branches, loops and calls.
!V = tensor<?xf32>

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

// At 3 the gradient is 108
func.func private @squared_until_large(%x: f32) -> f32 {
  %ten = arith.constant 10.0 : f32
  %y = scf.while (%a = %x) : (f32) -> f32 {
    %small = arith.cmpf olt, %a, %ten : f32
    scf.condition(%small) %a : f32
  } do {
  ^bb0(%a: f32):
    %square = arith.mulf %a, %a : f32
    scf.yield %square : f32
  }
  return %y : f32
}

// At [3, 0.5] the gradient is [108, 0.5]
func.func private @array_squared_until_large(%x: !V) -> f32 {
  %ten = arith.constant 10.0 : f32
  %last, %y = scf.while (%a = %x) : (!V) -> (!V, f32) {
    %sum = func.call @sum(%a) : (!V) -> f32
    %small = arith.cmpf olt, %sum, %ten : f32
    scf.condition(%small) %a, %sum : !V, f32
  } do {
  ^bb0(%a: !V, %sum: f32):
    %squares = arith.mulf %a, %a : !V
    scf.yield %squares : !V
  }
  return %y : f32
}

// This is 4 x³ + 2 y (x² + x + 1).
// At 2; 5 the gradient is 98; 14
func.func private @array_from_scalars(%x: f32, %y: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %start = arith.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %first = tensor.cast %start : tensor<2xf32> to !V
  %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%all = %first) -> !V {
    %next = sarek.map ins(%all : !V) -> !V (%a: f32) {
      %b = math.fma %a, %x, %y : f32
      sarek.yield %b : f32
    }
    scf.yield %next : !V
  }
  %total = func.call @sum(%last) : (!V) -> f32
  return %total : f32
}

// At 3 the gradient is 108
func.func private @by_tail_calls(%x: f32) -> f32 {
  %ten = arith.constant 10.0 : f32
  %small = arith.cmpf olt, %x, %ten : f32
  %y = scf.if %small -> f32 {
    %square = arith.mulf %x, %x : f32
    %rest = func.call @by_tail_calls(%square) : (f32) -> f32
    scf.yield %rest : f32
  } else {
    scf.yield %x : f32
  }
  return %y : f32
}

// At [0.5, 1.5, 2.5] the gradient is [-1, 3, 1]
func.func private @switch(%x: !V) -> f32 {
  %chosen = sarek.map ins(%x : !V) -> !V (%a: f32) {
    %whole = arith.fptosi %a : f32 to i32
    %case = arith.index_cast %whole : i32 to index
    %b = scf.index_switch %case -> f32
    case 0 {
      %negated = arith.negf %a : f32
      scf.yield %negated : f32
    }
    case 1 {
      %square = arith.mulf %a, %a : f32
      scf.yield %square : f32
    }
    default {
      scf.yield %a : f32
    }
    sarek.yield %b : f32
  }
  %y = func.call @sum(%chosen) : (!V) -> f32
  return %y : f32
}

// At [2, 3, 5] the gradient is [19, 12, 6]
func.func private @updated_in_place(%x: !V) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : !V
  %products = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x) -> !V {
    %before = arith.subi %i, %c1 : index
    %p = tensor.extract %a[%before] : !V
    %q = tensor.extract %a[%i] : !V
    %product = arith.mulf %p, %q : f32
    %next = tensor.insert %product into %a[%i] : !V
    scf.yield %next : !V
  }
  %y = func.call @sum(%products) : (!V) -> f32
  return %y : f32
}

// The result is x, x², x², x⁴.
// At [2] the gradient is [32441]
func.func private @array_that_grows(%x: !V) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %all = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %x) -> !V {
    %squares = arith.mulf %a, %a : !V
    %longer = tensor.concat dim(0) %a, %squares : (!V, !V) -> !V
    scf.yield %longer : !V
  }
  %y = func.call @weigh(%all) : (!V) -> f32
  return %y : f32
}

// Horner's rule for each x, with the highest coefficient first.
// At [2, 3]; [1, 0, 5] the gradient is [4, 6]; [13, 5, 2]
func.func private @loop_in_a_map(%x: !V, %coefficients: !V) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %coefficients, %c0 : !V
  %values = sarek.map ins(%x : !V) -> !V (%a: f32) {
    %value = scf.for %k = %c0 to %n step %c1 iter_args(%p = %zero) -> f32 {
      %c = tensor.extract %coefficients[%k] : !V
      %next = math.fma %p, %a, %c : f32
      scf.yield %next : f32
    }
    sarek.yield %value : f32
  }
  %y = func.call @sum(%values) : (!V) -> f32
  return %y : f32
}

// Enough trips for checkpoints, and a last segment that is not whole.
// At [1, -1]; 1001; [1] the gradient is [1001, 1001]; 0; [0]
func.func private @long_loop_in_a_map(%x: !V, %count: f32, %gain: !V) -> f32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %from = arith.constant 5 : i32
  %step = arith.constant 2 : i32
  %trips = arith.fptosi %count : f32 to i32
  %span = arith.muli %trips, %step : i32
  %to = arith.addi %from, %span : i32
  %powers = sarek.map ins(%x : !V) -> !V (%a: f32) {
    %power = scf.for %k = %from to %to step %step iter_args(%p = %one) -> f32 : i32 {
      %g = tensor.extract %gain[%c0] : !V
      %factor = arith.mulf %a, %g : f32
      %next = arith.mulf %p, %factor : f32
      scf.yield %next : f32
    }
    sarek.yield %power : f32
  }
  %y = func.call @sum(%powers) : (!V) -> f32
  return %y : f32
}
