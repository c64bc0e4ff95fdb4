// Fused by hand: both maps are iterators, so CUB makes one pass.
#include "Device.h"

#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

struct Term {
  const float *as, *bs;
  __host__ __device__ float operator()(int i) const { return expf(as[i] * bs[i]); }
};

struct Store {
  const float *as;
  float *ys;
  __host__ __device__ void operator()(int64_t i, float total) const {
    ys[i] = total * 0.5f + as[i];
  }
};

double run(const Call *call) {
  Session session(call);
  const float *as = session.input<float>(0);
  auto terms = thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                               Term{as, session.input<float>(1)});
  auto totals = thrust::make_tabulate_output_iterator(Store{as, session.output<float>(0)});
  int n = session.size(0);
  return timeCub(session, [&](void *scratch, size_t &bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, terms, totals, n);
  });
}
