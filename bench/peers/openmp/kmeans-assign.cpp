#include "Device.h"

double run(const Call *call) {
  Session session(call);
  const float *points = session.input<float>(0), *centres = session.input<float>(1);
  int *nearest = session.output<int>(0);
  int64_t n = session.size(0), size = session.size(0, 1), k = session.size(1);
  return session.time([=] {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < n; ++i) {
      float least = INFINITY;
      int best = -1;
      for (int centre = 0; centre < k; ++centre) {
        float distance = 0;
#pragma omp simd reduction(+ : distance)
        for (int64_t d = 0; d < size; ++d) {
          float offset = points[i * size + d] - centres[centre * size + d];
          distance += offset * offset;
        }
        best = distance < least ? centre : best;
        least = std::min(least, distance);
      }
      nearest[i] = best;
    }
  });
}
