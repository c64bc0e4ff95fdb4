#include "Device.h"

#include <numeric>

static void scanFrom(uint32_t total, const uint32_t *xs, uint32_t *totals, int64_t n) {
#pragma omp simd reduction(inscan, + : total)
  for (int64_t i = 0; i < n; ++i) {
    total += xs[i];
#pragma omp scan inclusive(total)
    totals[i] = total;
  }
}

double run(const Call *call) {
  Session session(call);
  // Unsigned, since the totals wrap.
  const uint32_t *xs = session.input<uint32_t>(0);
  uint32_t *totals = session.output<uint32_t>(0);
  auto summarize = [=](int64_t begin, int64_t end) {
    return std::accumulate(xs + begin, xs + end, 0U);
  };
  auto complete = [=](int64_t begin, int64_t end, uint32_t before) {
    scanFrom(before, xs + begin, totals + begin, end - begin);
  };
  return session.time([&] { scanInBlocks(session.size(0), 0U, std::plus(), summarize, complete); });
}
