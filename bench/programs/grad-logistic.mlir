// The cross-entropy of a logistic regression, and its gradient by the weights.
!Vector = tensor<?xf32>
!Matrix = tensor<?x?xf32>

func.func private @sum(%xs: !Vector) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = sarek.reduce ins(%xs : !Vector) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r fastmath<contract> : f32
    sarek.yield %s : f32
  }
  return %sum : f32
}

func.func @value(%weights: !Vector, %samples: !Matrix, %labels: !Vector) -> f32 {
  %losses = sarek.map ins(%samples, %labels : !Matrix, !Vector) -> !Vector
      (%sample: !Vector, %label: f32) {
    %terms = arith.mulf %sample, %weights fastmath<contract> : !Vector
    %score = func.call @sum(%terms) : (!Vector) -> f32
    %odds = math.exp %score : f32
    %softplus = math.log1p %odds : f32
    %hit = arith.mulf %label, %score fastmath<contract> : f32
    %loss = arith.subf %softplus, %hit fastmath<contract> : f32
    sarek.yield %loss : f32
  }
  %total = func.call @sum(%losses) : (!Vector) -> f32
  return %total : f32
}

func.func @main(%weights: !Vector, %samples: !Matrix, %labels: !Vector) -> (f32, !Vector) {
  %one = arith.constant 1.0 : f32
  %loss, %by:3 = sarek.vjp @value(%weights, %samples, %labels) seeds(%one)
      : (!Vector, !Matrix, !Vector) -> f32
  return %loss, %by#0 : f32, !Vector
}
