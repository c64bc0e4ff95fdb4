// The price of a European call, for each price of the stock and time to expiry.
func.func private @normal_cdf(%x: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %sqrtHalf = arith.constant 0.70710678 : f32
  %scaled = arith.mulf %x, %sqrtHalf fastmath<contract> : f32
  %erf = math.erf %scaled : f32
  %halved = arith.mulf %half, %erf fastmath<contract> : f32
  %p = arith.addf %half, %halved fastmath<contract> : f32
  return %p : f32
}

func.func @main(%prices: tensor<?xf32>, %times: tensor<?xf32>) -> tensor<?xf32> {
  %strike = arith.constant 0.5 : f32
  %rate = arith.constant 0.02 : f32
  %volatility = arith.constant 0.3 : f32
  %drift = arith.constant 0.065 : f32 // rate + volatility^2 / 2
  %calls = sarek.map ins(%prices, %times : tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      (%price: f32, %years: f32) {
    %root = math.sqrt %years : f32
    %spread = arith.mulf %volatility, %root fastmath<contract> : f32
    %moneyness = arith.divf %price, %strike : f32
    %log = math.log %moneyness : f32
    %growth = arith.mulf %drift, %years fastmath<contract> : f32
    %centre = arith.addf %log, %growth fastmath<contract> : f32
    %d1 = arith.divf %centre, %spread : f32
    %d2 = arith.subf %d1, %spread fastmath<contract> : f32
    %n1 = func.call @normal_cdf(%d1) : (f32) -> f32
    %n2 = func.call @normal_cdf(%d2) : (f32) -> f32
    %decay = arith.negf %rate : f32
    %exponent = arith.mulf %decay, %years fastmath<contract> : f32
    %discount = math.exp %exponent : f32
    %present = arith.mulf %strike, %discount fastmath<contract> : f32
    %gain = arith.mulf %price, %n1 fastmath<contract> : f32
    %cost = arith.mulf %present, %n2 fastmath<contract> : f32
    %call = arith.subf %gain, %cost fastmath<contract> : f32
    sarek.yield %call : f32
  }
  return %calls : tensor<?xf32>
}
