#include "Device.h"

static float sumOf(const float *xs, int64_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < count; ++i)
    sum += xs[i];
  return sum;
}

double run(const Call *call) {
  Session session(call);
  const float *m = session.input<float>(0);
  float *sums = session.output<float>(0);
  int64_t rows = session.size(0), width = session.size(0, 1);
  return session.time([=] {
    if (width <= blockLength) {
#pragma omp parallel for schedule(static)
      for (int64_t row = 0; row < rows; ++row)
        sums[row] = sumOf(m + row * width, width);
      return;
    }
    for (int64_t row = 0; row < rows; ++row) {
      double total = 0;
#pragma omp parallel for schedule(static) reduction(+ : total)
      for (int64_t begin = 0; begin < width; begin += blockLength)
        total += sumOf(m + row * width + begin, std::min(blockLength, width - begin));
      sums[row] = total;
    }
  });
}
