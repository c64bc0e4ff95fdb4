#include "Device.h"

#include <cub/device/device_radix_sort.cuh>

double run(const Call *call) {
  Session session(call);
  const unsigned *keys = session.input<unsigned>(0);
  unsigned *sorted = session.output<unsigned>(0);
  int n = session.size(0);
  return timeCub(session, [&](void *scratch, size_t &bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, sorted, n);
  });
}
