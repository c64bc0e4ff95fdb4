#include "Device.h"

#include "../BlackScholes.h"

double run(const Call *call) {
  Session session(call);
  const float *prices = session.input<float>(0), *times = session.input<float>(1);
  float *calls = session.output<float>(0);
  int64_t n = session.size(0);
  return session.time([=] {
#pragma omp parallel for simd schedule(simd : static)
    for (int64_t i = 0; i < n; ++i)
      calls[i] = callPrice(prices[i], times[i]);
  });
}
