#include "Device.h"

#include <cub/device/device_reduce.cuh>

double run(const Call *call) {
  Session session(call);
  const float *xs = session.input<float>(0);
  float *sum = session.output<float>(0);
  int n = session.size(0);
  return timeCub(session, [&](void *scratch, size_t &bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, xs, sum, n);
  });
}
