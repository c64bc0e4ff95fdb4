// The price of a European call option, as the mean payoff of random paths of the share price. Each
// draw has a counter of its own, so no path is stored, and every device sees the same paths.
// The inputs are the share price, the strike, the interest rate, the volatility, the years to
// expiry, the number of paths and the steps in each.
//   sarek-run monte_carlo.mlir --input 100 --input 100 --input 0.05 --input 0.2 --input 1 --input 1000000 --input 12
//   prints about 10.45, which is the price by the formula of Black and Scholes
func.func @main(%spot: f32, %strike: f32, %rate: f32, %volatility: f32, %years: f32,
                %paths: i64, %steps: i64) -> f32 {
  %key = arith.constant 2024 : i64
  %first = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32

  // In each step, the logarithm of the price moves by drift + spread * z.
  %step_count = arith.sitofp %steps : i64 to f32
  %dt = arith.divf %years, %step_count : f32
  %variance = arith.mulf %volatility, %volatility : f32
  %correction = arith.mulf %half, %variance : f32
  %trend = arith.subf %rate, %correction : f32
  %drift = arith.mulf %trend, %dt : f32
  %root = math.sqrt %dt : f32
  %spread = arith.mulf %volatility, %root : f32

  %n = arith.index_cast %paths : i64 to index
  %numbers = sarek.iota %n : tensor<?xi64>
  %payoffs = sarek.map ins(%numbers : tensor<?xi64>) -> tensor<?xf32> (%path: i64) {
    %base = arith.muli %path, %steps : i64
    %log_growth = scf.for %step = %first to %steps step %one iter_args(%so_far = %zero) -> f32 : i64 {
      %counter = arith.addi %base, %step : i64
      %z = sarek.intrinsic "Random.normal"(%key, %counter) : (i64, i64) -> f32
      %move = math.fma %spread, %z, %drift : f32
      %moved = arith.addf %so_far, %move : f32
      scf.yield %moved : f32
    }
    %growth = math.exp %log_growth : f32
    %price = arith.mulf %spot, %growth : f32
    %gain = arith.subf %price, %strike : f32
    %payoff = arith.maximumf %gain, %zero : f32
    sarek.yield %payoff : f32
  }
  %total = sarek.reduce ins(%payoffs : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }

  %path_count = arith.sitofp %paths : i64 to f32
  %mean = arith.divf %total, %path_count : f32
  %interest = arith.mulf %rate, %years : f32
  %compounded = math.exp %interest : f32
  %value = arith.divf %mean, %compounded : f32
  return %value : f32
}
