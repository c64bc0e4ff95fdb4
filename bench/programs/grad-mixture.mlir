// The log-likelihood of a mixture of Gaussians with diagonal covariances, up to a constant, and its
// gradient by their logits, their means and the logarithms of their inverse deviations.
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

func.func private @log_sum_exp(%xs: !Vector) -> f32 {
  %least = arith.constant 0xFF800000 : f32
  %max = sarek.reduce ins(%xs : !Vector) neutral(%least : f32) (%l: f32, %r: f32) {
    %m = arith.maximumf %l, %r : f32
    sarek.yield %m : f32
  }
  %shift = sarek.stop_gradient %max : f32
  %powers = sarek.map ins(%xs : !Vector) -> !Vector (%x: f32) {
    %shifted = arith.subf %x, %shift : f32
    %power = math.exp %shifted : f32
    sarek.yield %power : f32
  }
  %sum = func.call @sum(%powers) : (!Vector) -> f32
  %log = math.log %sum : f32
  %result = arith.addf %log, %shift : f32
  return %result : f32
}

func.func @value(%logits: !Vector, %means: !Matrix, %log_scales: !Matrix, %points: !Matrix) -> f32 {
  %half = arith.constant 0.5 : f32
  %scales = math.exp %log_scales : !Matrix
  %norm = func.call @log_sum_exp(%logits) : (!Vector) -> f32
  %peaks = sarek.map ins(%logits, %log_scales : !Vector, !Matrix) -> !Vector
      (%logit: f32, %log_scale: !Vector) {
    %log_weight = arith.subf %logit, %norm : f32
    %log_height = func.call @sum(%log_scale) : (!Vector) -> f32
    %peak = arith.addf %log_weight, %log_height : f32
    sarek.yield %peak : f32
  }
  %likelihoods = sarek.map ins(%points : !Matrix) -> !Vector (%point: !Vector) {
    %densities = sarek.map ins(%peaks, %means, %scales : !Vector, !Matrix, !Matrix) -> !Vector
        (%peak: f32, %mean: !Vector, %scale: !Vector) {
      %offsets = arith.subf %point, %mean : !Vector
      %scaled = arith.mulf %offsets, %scale : !Vector
      %squares = arith.mulf %scaled, %scaled fastmath<contract> : !Vector
      %distance = func.call @sum(%squares) : (!Vector) -> f32
      %fall = arith.mulf %half, %distance fastmath<contract> : f32
      %density = arith.subf %peak, %fall fastmath<contract> : f32
      sarek.yield %density : f32
    }
    %likelihood = func.call @log_sum_exp(%densities) : (!Vector) -> f32
    sarek.yield %likelihood : f32
  }
  %total = func.call @sum(%likelihoods) : (!Vector) -> f32
  return %total : f32
}

func.func @main(%logits: !Vector, %means: !Matrix, %log_scales: !Matrix, %points: !Matrix)
    -> (f32, !Vector, !Matrix, !Matrix) {
  %one = arith.constant 1.0 : f32
  %likelihood, %by:4 = sarek.vjp @value(%logits, %means, %log_scales, %points) seeds(%one)
      : (!Vector, !Matrix, !Matrix, !Matrix) -> f32
  return %likelihood, %by#0, %by#1, %by#2 : f32, !Vector, !Matrix, !Matrix
}
