#include "Device.h"

#include <cub/device/device_histogram.cuh>

double run(const Call *call) {
  Session session(call);
  const int *keys = session.input<int>(0);
  int *counts = session.output<int>(0);
  int n = session.size(0), bins = session.scalar<int64_t>(1);
  return timeCub(session, [&](void *scratch, size_t &bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, keys, counts, bins + 1, 0, bins, n);
  });
}
