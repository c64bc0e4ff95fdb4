// GCC does not vectorise around a loop that diverges, so the vectors are written out.
#include "Device.h"

#include <experimental/simd>

namespace simd = std::experimental;
using Lanes = simd::fixed_size_simd<int32_t, 32>;
constexpr int lanes = Lanes::size();

static void countSteps(const int32_t *starts, int32_t *counts, int count) {
  auto inside = Lanes([](int lane) { return lane; }) < count;
  Lanes x = 1, steps = 0;
  where(inside, x).copy_from(starts, simd::element_aligned);
  for (auto active = x > 1; any_of(active); active &= x > 1) {
    Lanes next = x >> 1;
    where((x & 1) != 0, next) = x + x + x + 1;
    x = next;
    where(active, steps) += 1;
  }
  where(inside, steps).copy_to(counts, simd::element_aligned);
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
