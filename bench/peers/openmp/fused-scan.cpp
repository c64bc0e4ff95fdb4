// Fused by hand: each block's totals wait in the result, in cache, for the total before them.
#include "Device.h"

static float scanTerms(const float *as, const float *bs, float *totals, int64_t n) {
#pragma omp simd
  for (int64_t i = 0; i < n; ++i)
    totals[i] = expf(as[i] * bs[i]);
  float total = 0;
#pragma omp simd reduction(inscan, + : total)
  for (int64_t i = 0; i < n; ++i) {
    total += totals[i];
#pragma omp scan inclusive(total)
    totals[i] = total;
  }
  return total;
}

double run(const Call *call) {
  Session session(call);
  const float *as = session.input<float>(0), *bs = session.input<float>(1);
  float *ys = session.output<float>(0);
  auto summarize = [=](int64_t begin, int64_t end) {
    return scanTerms(as + begin, bs + begin, ys + begin, end - begin);
  };
  auto complete = [=](int64_t begin, int64_t end, float before) {
#pragma omp simd
    for (int64_t i = begin; i < end; ++i)
      ys[i] = (before + ys[i]) * 0.5f + as[i];
  };
  return session.time(
      [&] { scanInBlocks(session.size(0), 0.0f, std::plus(), summarize, complete); });
}
