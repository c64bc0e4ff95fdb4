#include "Device.h"

double run(const Call *call) {
  Session session(call);
  const float *a = session.input<float>(0), *b = session.input<float>(1);
  float *c = session.output<float>(0);
  int64_t rows = session.size(0), depth = session.size(1), columns = session.size(1, 1);
  constexpr int64_t band = 8;
  return session.time([=] {
  // A band of the result stays in the cache while each row of b passes by once.
#pragma omp parallel for schedule(static)
    for (int64_t top = 0; top < rows; top += band) {
      int64_t bottom = std::min(top + band, rows);
      std::fill(c + top * columns, c + bottom * columns, INFINITY);
      for (int64_t k = 0; k < depth; ++k)
        for (int64_t i = top; i < bottom; ++i) {
          float first = a[i * depth + k], *out = c + i * columns;
#pragma omp simd
          for (int64_t j = 0; j < columns; ++j) {
            float way = first + b[k * columns + j];
            out[j] = way < out[j] ? way : out[j];
          }
        }
    }
  });
}
