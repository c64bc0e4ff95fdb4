#include "Device.h"

#include <cub/device/device_reduce.cuh>

double run(const Call *call) {
  Session session(call);
  const float *xs = session.input<float>(0);
  float *largest = session.scratch<float>(sizeof(float));
  int64_t *place = session.output<int64_t>(0);
  return timeCub(session, [&](void *scratch, size_t &bytes) {
    return cub::DeviceReduce::ArgMax(scratch, bytes, xs, largest, place, session.size(0));
  });
}
