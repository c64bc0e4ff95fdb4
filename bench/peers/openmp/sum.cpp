#include "Device.h"

double run(const Call *call) {
  Session session(call);
  const float *xs = session.input<float>(0);
  float *result = session.output<float>(0);
  int64_t n = session.size(0);
  return session.time([=] {
    // One running sum in f32 would lose digits, so each block starts afresh.
    double total = 0;
#pragma omp parallel for schedule(static) reduction(+ : total)
    for (int64_t begin = 0; begin < n; begin += blockLength) {
      int64_t end = std::min(begin + blockLength, n);
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int64_t i = begin; i < end; ++i)
        sum += xs[i];
      total += sum;
    }
    *result = total;
  });
}
