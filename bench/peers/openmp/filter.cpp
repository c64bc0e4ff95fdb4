#include "Device.h"

double run(const Call *call) {
  Session session(call);
  const float *xs = session.input<float>(0);
  float *kept = session.output<float>(0), threshold = session.scalar<float>(1);
  int64_t n = session.size(0);
  auto count = [=](int64_t begin, int64_t end) {
    int above = 0;
#pragma omp simd reduction(+ : above)
    for (int64_t i = begin; i < end; ++i)
      above += xs[i] > threshold;
    return int64_t{above};
  };
  session.setLength(0, std::count_if(xs, xs + n, [=](float x) { return x > threshold; }));
  return session.time([=] {
    scanInBlocks(n, int64_t{0}, std::plus<>(), count, [=](int64_t begin, int64_t end, int64_t at) {
      // Writing every element, and advancing only past those to keep, takes no branch.
      float packed[blockLength];
      int64_t length = 0;
      for (int64_t i = begin; i < end; ++i) {
        packed[length] = xs[i];
        length += xs[i] > threshold;
      }
      std::copy_n(packed, length, kept + at);
    });
  });
}
