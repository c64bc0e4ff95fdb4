#include "Device.h"

#include <cub/device/device_select.cuh>

struct IsAbove {
  __device__ bool operator()(float x) const { return x > threshold; }
  float threshold;
};

double run(const Call *call) {
  Session session(call);
  const float *xs = session.input<float>(0);
  float *kept = session.output<float>(0);
  int *count = session.scratch<int>(sizeof(int));
  double time = timeCub(session, [&](void *scratch, size_t &bytes) {
    return cub::DeviceSelect::If(scratch, bytes, xs, kept, count, session.size(0),
                                 IsAbove{session.scalar<float>(1)});
  });
  int length = 0;
  check(cudaMemcpy(&length, count, sizeof length, cudaMemcpyDeviceToHost));
  session.setLength(0, length);
  return time;
}
