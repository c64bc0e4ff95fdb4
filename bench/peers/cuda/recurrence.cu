#include "Device.h"

#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

struct Load {
  const float *scales, *shifts;
  __host__ __device__ float2 operator()(int i) const { return {scales[i], shifts[i]}; }
};

struct Compose {
  __host__ __device__ float2 operator()(float2 l, float2 r) const {
    return {l.x * r.x, l.y * r.x + r.y};
  }
};

struct Store {
  float *scales, *shifts;
  __host__ __device__ void operator()(int64_t i, float2 map) const {
    scales[i] = map.x;
    shifts[i] = map.y;
  }
};

double run(const Call *call) {
  Session session(call);
  auto maps = thrust::make_transform_iterator(
      thrust::counting_iterator<int>(0), Load{session.input<float>(0), session.input<float>(1)});
  auto prefixes = thrust::make_tabulate_output_iterator(
      Store{session.output<float>(0), session.output<float>(1)});
  int n = session.size(0);
  return timeCub(session, [&](void *scratch, size_t &bytes) {
    return cub::DeviceScan::InclusiveScan(scratch, bytes, maps, prefixes, Compose{}, n);
  });
}
