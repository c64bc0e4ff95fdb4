#include "Device.h"

constexpr int tileSize = 256;

/// A body's mass is its `w`. Past the end, it has none.
__device__ float4 bodyAt(const float4 *bodies, int i, int n) {
  return i < n ? bodies[i] : float4{};
}

__global__ void pullsKernel(const float4 *bodies, float3 *pulls, int n) {
  __shared__ float4 tile[tileSize];
  int i = blockIdx.x * tileSize + threadIdx.x;
  float4 me = bodyAt(bodies, i, n);
  float3 pull{};
  for (int start = 0; start < n; start += tileSize) {
    tile[threadIdx.x] = bodyAt(bodies, start + threadIdx.x, n);
    __syncthreads();
    for (int k = 0; k < tileSize; ++k) {
      float4 other = tile[k];
      float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
      float inverse = rsqrtf(fmaf(dz, dz, fmaf(dy, dy, fmaf(dx, dx, 0.01f))));
      float strength = other.w * inverse * inverse * inverse;
      pull = {fmaf(dx, strength, pull.x), fmaf(dy, strength, pull.y), fmaf(dz, strength, pull.z)};
    }
    __syncthreads();
  }
  if (i < n)
    pulls[i] = pull;
}

double run(const Call *call) {
  Session session(call);
  const float4 *bodies = session.input<float4>(0);
  float3 *pulls = session.output<float3>(0);
  int n = session.size(0);
  return session.time([&] { pullsKernel<<<divideUp(n, tileSize), tileSize>>>(bodies, pulls, n); });
}
