// GCC does not vectorise around a loop that diverges, so this steps a group of numbers together,
// until all of them are done.
#include "Device.h"

constexpr int lanes = 32;
/// Testing all lanes costs more than a step does.
constexpr int stepsBetweenTests = 8;

static void countSteps(const int32_t *starts, int32_t *counts, int count) {
  int32_t xs[lanes] = {}, steps[lanes] = {};
  std::copy_n(starts, count, xs);
  for (int32_t largest = 2; largest > 1;) {
    largest = 0;
#pragma omp simd reduction(max : largest)
    for (int lane = 0; lane < lanes; ++lane) {
      int32_t x = xs[lane], taken = steps[lane];
#pragma GCC unroll stepsBetweenTests
      for (int step = 0; step < stepsBetweenTests; ++step) {
        int32_t next = x & 1 ? 3 * x + 1 : x >> 1;
        taken += x > 1;
        x = x > 1 ? next : x;
      }
      xs[lane] = x;
      steps[lane] = taken;
      largest = x > largest ? x : largest;
    }
  }
  std::copy_n(steps, count, counts);
}

double run(const Call *call) {
  Session session(call);
  const int32_t *starts = session.input<int32_t>(0);
  int32_t *counts = session.output<int32_t>(0);
  int64_t n = session.size(0);
  return session.time([=] {
#pragma omp parallel for schedule(dynamic, 256)
    for (int64_t i = 0; i < n; i += lanes)
      countSteps(starts + i, counts + i, std::min<int64_t>(lanes, n - i));
  });
}
