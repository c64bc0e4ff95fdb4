// A few vectors of points go on until all have escaped, which is tested every few steps.
#include "Vectors.h"

constexpr int vectors = 2, lanes = vectors * vectorLength, stepsPerTest = 4;

static void escape(int row, int left, float spacing, int limit, int *counts, int count) {
  Floats cx[vectors], x[vectors] = {}, y[vectors] = {};
  Floats cy = Floats{} + fmaf(row, spacing, -1.5f);
  Integers steps[vectors] = {};
  for (int i = 0; i < lanes; ++i)
    cx[i / vectorLength][i % vectorLength] = fmaf(left + i, spacing, -2.0f);
  for (int taken = 0; taken < limit; ++taken) {
    Integers going = {};
    for (int v = 0; v < vectors; ++v) {
      // A point that has escaped only goes further, and at last becomes NaN.
      Integers near = multiplyAdd(x[v], x[v], y[v] * y[v]) <= 4;
      steps[v] -= near;
      going |= near;
      Floats nextX = multiplyAdd(x[v], x[v], multiplyAdd(-y[v], y[v], cx[v]));
      y[v] = multiplyAdd(x[v] + x[v], y[v], cy);
      x[v] = nextX;
    }
    if (taken % stepsPerTest == 0 && !any(going))
      break;
  }
  std::memcpy(counts, steps, count * sizeof(int));
}

double run(const Call *call) {
  Session session(call);
  int *counts = session.output<int>(0), limit = session.scalar<int>(2);
  int64_t side = session.scalar<int64_t>(0);
  float spacing = session.scalar<float>(1);
  return session.time([=] {
#pragma omp parallel for schedule(dynamic)
    for (int64_t row = 0; row < side; ++row)
      for (int64_t left = 0; left < side; left += lanes)
        escape(row, left, spacing, limit, counts + row * side + left,
               std::min<int64_t>(lanes, side - left));
  });
}
