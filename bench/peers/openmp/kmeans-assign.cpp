// A block of points is transposed, so that the vectors run across points and stay in registers.
#include "Vectors.h"

constexpr int vectors = 4, lanes = vectors * vectorLength;

static void assign(const float *across, const float *centres, int64_t size, int k, int *nearest,
                   int64_t count) {
  Floats least[vectors];
  Integers best[vectors] = {};
  std::fill_n(least, vectors, Floats{} + INFINITY);
  for (int centre = 0; centre < k; ++centre) {
    Floats distances[vectors] = {};
    for (int64_t d = 0; d < size; ++d)
      for (int v = 0; v < vectors; ++v) {
        Floats offset = load(across + d * lanes + v * vectorLength) - centres[centre * size + d];
        distances[v] += offset * offset;
      }
    for (int v = 0; v < vectors; ++v) {
      best[v] = distances[v] < least[v] ? centre : best[v];
      least[v] = distances[v] < least[v] ? distances[v] : least[v];
    }
  }
  std::memcpy(nearest, best, count * sizeof(int));
}

double run(const Call *call) {
  Session session(call);
  const float *points = session.input<float>(0), *centres = session.input<float>(1);
  int *nearest = session.output<int>(0);
  int64_t n = session.size(0), size = session.size(0, 1), k = session.size(1);
  return session.time([=] {
#pragma omp parallel
    {
      std::vector<float> across(size * lanes);
#pragma omp for schedule(static)
      for (int64_t first = 0; first < n; first += lanes) {
        int64_t count = std::min<int64_t>(lanes, n - first);
        for (int64_t i = 0; i < count; ++i)
          for (int64_t d = 0; d < size; ++d)
            across[d * lanes + i] = points[(first + i) * size + d];
        assign(across.data(), centres, size, k, nearest + first, count);
      }
    }
  });
}
