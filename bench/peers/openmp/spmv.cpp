#include "Device.h"

double run(const Call *call) {
  Session session(call);
  const int *starts = session.input<int>(0), *columns = session.input<int>(1);
  const float *values = session.input<float>(2), *xs = session.input<float>(3);
  float *ys = session.output<float>(0);
  int64_t rows = session.size(0) - 1;
  return session.time([=] {
#pragma omp parallel for schedule(dynamic, 1024)
    for (int64_t row = 0; row < rows; ++row) {
      float sum = 0;
      for (int i = starts[row]; i < starts[row + 1]; ++i)
        sum += values[i] * xs[columns[i]];
      ys[row] = sum;
    }
  });
}
