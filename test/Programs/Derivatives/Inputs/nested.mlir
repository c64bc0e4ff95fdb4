// Derivatives of derivatives.
!V = tensor<?xf32>

func.func private @sum(%x: !V) -> f32 {
  %zero = arith.constant 0.0 : f32
  %y = sarek.reduce ins(%x : !V) neutral(%zero : f32) (%l: f32, %r: f32) {
    %both = arith.addf %l, %r : f32
    sarek.yield %both : f32
  }
  return %y : f32
}

func.func private @fourth_power(%x: f32) -> f32 {
  %square = arith.mulf %x, %x : f32
  %y = arith.mulf %square, %square : f32
  return %y : f32
}

// At 2 the gradient is 48
// At 0 the gradient is 0
func.func private @first(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %y, %slope = sarek.vjp @fourth_power(%x) seeds(%one) : (f32) -> f32
  return %slope : f32
}

// At 1 the gradient is 24
func.func private @second(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %y, %slope = sarek.jvp @first(%x) seeds(%one) : (f32) -> f32
  return %slope : f32
}

// At [5, 0] the gradient is [24, 24]
func.func private @third_in_a_map(%x: !V) -> f32 {
  %one = arith.constant 1.0 : f32
  %slopes = sarek.map ins(%x : !V) -> !V (%a: f32) {
    %b, %slope = sarek.vjp @second(%a) seeds(%one) : (f32) -> f32
    sarek.yield %slope : f32
  }
  %y = func.call @sum(%slopes) : (!V) -> f32
  return %y : f32
}

func.func private @plus(%x: f32, %y: f32) -> f32 {
  %sum = arith.addf %x, %y : f32
  return %sum : f32
}

// x times the slope of x + y in y, at y = x. Confusing the two perturbations gives 2.
// At 1 the gradient is 1
func.func private @two_perturbations(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %sum, %slope = sarek.jvp @plus(%x, %x) seeds(%zero, %one) : (f32, f32) -> f32
  %y = arith.mulf %x, %slope : f32
  return %y : f32
}

func.func private @product(%x: !V) -> f32 {
  %one = arith.constant 1.0 : f32
  %y = sarek.reduce ins(%x : !V) neutral(%one : f32) (%l: f32, %r: f32) {
    %both = arith.mulf %l, %r : f32
    sarek.yield %both : f32
  }
  return %y : f32
}

// The sums of the rows of a Hessian.
// At [2, 0, 5] the gradient is [5, 7, 2]
func.func private @gradient_of_a_product(%x: !V) -> f32 {
  %one = arith.constant 1.0 : f32
  %product, %gradient = sarek.vjp @product(%x) seeds(%one) : (!V) -> f32
  %y = func.call @sum(%gradient) : (!V) -> f32
  return %y : f32
}

func.func private @squared_root(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %root = math.sqrt %x : f32
  %error = arith.subf %root, %one : f32
  %positive = arith.cmpf ogt, %x, %zero : f32
  %kept = arith.select %positive, %error, %zero : f32
  %y = arith.mulf %kept, %kept : f32
  return %y : f32
}

// At a minimum an adjoint is zero, though not by choice, and its own derivative is not.
// At 1 the gradient is 0.5
// At -1 the gradient is 0
func.func private @slope_behind_a_select(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %y, %slope = sarek.vjp @squared_root(%x) seeds(%one) : (f32) -> f32
  return %slope : f32
}
