#include "Device.h"

double run(const Call *call) {
  Session session(call);
  const float *grid = session.input<float>(0);
  float *means = session.output<float>(0);
  int64_t height = session.size(0), width = session.size(0, 1);
  return session.time([=] {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < height; ++i) {
      const float *own = grid + i * width, *north = i > 0 ? own - width : own;
      const float *south = i + 1 < height ? own + width : own;
      auto mean = [=](int64_t j, int64_t west, int64_t east) {
        means[i * width + j] = (own[j] + north[j] + south[j] + own[west] + own[east]) * 0.2f;
      };
      mean(0, 0, std::min<int64_t>(1, width - 1));
#pragma omp simd
      for (int64_t j = 1; j < width - 1; ++j)
        mean(j, j - 1, j + 1);
      mean(width - 1, std::max<int64_t>(width - 2, 0), width - 1);
    }
  });
}
