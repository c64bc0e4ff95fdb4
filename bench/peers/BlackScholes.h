// The formula, for the peers in C++ and in CUDA C++.
#ifndef SAREK_BENCH_BLACKSCHOLES_H
#define SAREK_BENCH_BLACKSCHOLES_H

#include <math.h>

#ifdef __CUDACC__
#define ON_DEVICE __device__ inline
#else
#define ON_DEVICE inline
#endif

ON_DEVICE float normalCdf(float x) { return 0.5f + 0.5f * erff(x * 0.70710678f); }

ON_DEVICE float callPrice(float price, float years) {
  constexpr float strike = 0.5f, rate = 0.02f, volatility = 0.3f;
  float spread = volatility * sqrtf(years);
  float d1 = (logf(price / strike) + (rate + volatility * volatility / 2) * years) / spread;
  return price * normalCdf(d1) - strike * expf(-rate * years) * normalCdf(d1 - spread);
}

#endif // SAREK_BENCH_BLACKSCHOLES_H
