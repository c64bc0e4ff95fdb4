#include "Device.h"

#include <cub/device/device_scan.cuh>

double run(const Call *call) {
  Session session(call);
  // Unsigned, since the totals wrap.
  const uint32_t *xs = session.input<uint32_t>(0);
  uint32_t *totals = session.output<uint32_t>(0);
  int n = session.size(0);
  return timeCub(session, [&](void *scratch, size_t &bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, xs, totals, n);
  });
}
