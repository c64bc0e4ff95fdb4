#include "Device.h"

double run(const Call *call) {
  Session session(call);
  const float *m = session.input<float>(0);
  float *result = session.output<float>(0);
  int64_t rows = session.size(0), width = session.size(0, 1);
  return session.time([=] {
#pragma omp parallel for schedule(static)
    for (int64_t row = 0; row < rows; ++row) {
      const float *xs = m + row * width;
      float *out = result + row * width, largest = -INFINITY, sum = 0;
#pragma omp simd reduction(max : largest)
      for (int64_t i = 0; i < width; ++i)
        largest = xs[i] > largest ? xs[i] : largest;
#pragma omp simd reduction(+ : sum)
      for (int64_t i = 0; i < width; ++i)
        sum += out[i] = expf(xs[i] - largest);
      float scale = 1 / sum;
#pragma omp simd
      for (int64_t i = 0; i < width; ++i)
        out[i] *= scale;
    }
  });
}
