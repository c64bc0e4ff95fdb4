#include "Device.h"

double run(const Call *call) {
  Session session(call);
  const int *keys = session.input<int>(0);
  int *counts = session.output<int>(0);
  int64_t n = session.size(0), bins = session.scalar<int64_t>(1);
  int *copies = session.scratch<int>(omp_get_max_threads() * bins * sizeof(int));
  return session.time([=] {
#pragma omp parallel
    {
      int *mine = copies + omp_get_thread_num() * bins, threads = omp_get_num_threads();
      std::fill_n(mine, bins, 0);
#pragma omp for schedule(static)
      for (int64_t i = 0; i < n; ++i)
        if (keys[i] >= 0 && keys[i] < bins)
          ++mine[keys[i]];
#pragma omp for schedule(static)
      for (int64_t bin = 0; bin < bins; ++bin) {
        int sum = 0;
        for (int thread = 0; thread < threads; ++thread)
          sum += copies[thread * bins + bin];
        counts[bin] = sum;
      }
    }
  });
}
