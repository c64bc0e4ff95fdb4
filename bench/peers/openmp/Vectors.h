// GCC's own vector types, for loops that it does not vectorise by itself.
#ifndef SAREK_BENCH_OPENMP_VECTORS_H
#define SAREK_BENCH_OPENMP_VECTORS_H

#include "Device.h"

constexpr int vectorLength = __BIGGEST_ALIGNMENT__ / sizeof(float);

using Floats = float __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
using Integers = int __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));

inline Floats load(const float *from) {
  Floats vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

/// Rounded once, as `fmaf` is.
inline Floats multiplyAdd(Floats a, Floats b, Floats c) {
#pragma omp simd
  for (int lane = 0; lane < vectorLength; ++lane)
    c[lane] = fmaf(a[lane], b[lane], c[lane]);
  return c;
}

inline bool any(Integers mask) {
  int found = 0;
#pragma omp simd reduction(| : found)
  for (int lane = 0; lane < vectorLength; ++lane)
    found |= mask[lane];
  return found;
}

#endif // SAREK_BENCH_OPENMP_VECTORS_H
