// The sum of the squares of state[t] = decay[t] * state[t - 1] + input[t], and its gradient by both.
!Vector = tensor<?xf32>

func.func @value(%decays: !Vector, %inputs: !Vector) -> f32 {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %products, %states = sarek.scan ins(%decays, %inputs : !Vector, !Vector)
      neutral(%one, %zero : f32, f32) (%ldecay: f32, %lstate: f32, %rdecay: f32, %rstate: f32) {
    %decay = arith.mulf %ldecay, %rdecay fastmath<contract> : f32
    %carried = arith.mulf %lstate, %rdecay fastmath<contract> : f32
    %state = arith.addf %carried, %rstate fastmath<contract> : f32
    sarek.yield %decay, %state : f32, f32
  }
  %squares = arith.mulf %states, %states fastmath<contract> : !Vector
  %sum = sarek.reduce ins(%squares : !Vector) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r fastmath<contract> : f32
    sarek.yield %s : f32
  }
  return %sum : f32
}

func.func @main(%decays: !Vector, %inputs: !Vector) -> (f32, !Vector, !Vector) {
  %one = arith.constant 1.0 : f32
  %energy, %by:2 = sarek.vjp @value(%decays, %inputs) seeds(%one) : (!Vector, !Vector) -> f32
  return %energy, %by#0, %by#1 : f32, !Vector, !Vector
}
