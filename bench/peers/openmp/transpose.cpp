#include "Device.h"

double run(const Call *call) {
  Session session(call);
  const float *m = session.input<float>(0);
  float *t = session.output<float>(0);
  int64_t height = session.size(0), width = session.size(0, 1);
  constexpr int64_t side = 64;
  return session.time([=] {
#pragma omp parallel for schedule(static) collapse(2)
    for (int64_t left = 0; left < width; left += side)
      for (int64_t top = 0; top < height; top += side) {
        // Rows a power of two apart would evict each other, so a tile is copied out first.
        float tile[side][side + 1];
        int64_t rows = std::min(side, height - top), columns = std::min(side, width - left);
        for (int64_t i = 0; i < rows; ++i)
          std::copy_n(m + (top + i) * width + left, columns, tile[i]);
        for (int64_t j = 0; j < columns; ++j)
          for (int64_t i = 0; i < rows; ++i)
            t[(left + j) * height + top + i] = tile[i][j];
      }
  });
}
