#include "Device.h"

double run(const Call *call) {
  Session session(call);
  float a = session.scalar<float>(0);
  const float *xs = session.input<float>(1), *ys = session.input<float>(2);
  float *zs = session.output<float>(0);
  int64_t n = session.size(1);
  return session.time([=] {
#pragma omp parallel for simd schedule(simd : static)
    for (int64_t i = 0; i < n; ++i)
      zs[i] = a * xs[i] + ys[i];
  });
}
