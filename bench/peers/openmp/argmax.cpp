// Finds the largest value of each block with vectors, and then searches only the block that won.
#include "Device.h"

double run(const Call *call) {
  Session session(call);
  const float *xs = session.input<float>(0);
  int64_t *place = session.output<int64_t>(0);
  int64_t n = session.size(0), blocks = divideUp(n, blockLength);
  float *maxima = session.scratch<float>(blocks * sizeof(float));
  return session.time([=] {
#pragma omp parallel for schedule(static)
    for (int64_t block = 0; block < blocks; ++block) {
      int64_t end = std::min((block + 1) * blockLength, n);
      float largest = -INFINITY;
#pragma omp simd reduction(max : largest)
      for (int64_t i = block * blockLength; i < end; ++i)
        largest = xs[i] > largest ? xs[i] : largest;
      maxima[block] = largest;
    }
    int64_t best = std::max_element(maxima, maxima + blocks) - maxima;
    *place = std::find(xs + best * blockLength, xs + n, maxima[best]) - xs;
  });
}
