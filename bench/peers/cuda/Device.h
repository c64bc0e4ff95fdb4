// CUDA's side of a session, and two ways to launch.
#ifndef SAREK_BENCH_CUDA_DEVICE_H
#define SAREK_BENCH_CUDA_DEVICE_H

#include "../Session.h"

#include <cstdio>
#include <cstdlib>

inline void check(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::_Exit(1);
}

inline void *device::allocate(int64_t bytes) {
  void *buffer = nullptr;
  check(cudaMalloc(&buffer, bytes));
  return buffer;
}

inline void device::release(void *buffer) { check(cudaFree(buffer)); }

inline void *device::borrow(const Array &array) { return array.data; }
inline void device::giveBack(const Array &, void *) {}

inline void device::finish() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

/// A CUB algorithm is called once for the size of its scratch memory, which is then kept.
template <typename Algorithm>
double timeCub(Session &session, Algorithm algorithm) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  void *scratch = session.scratch(bytes);
  return session.time([&] { check(algorithm(scratch, bytes)); });
}

/// Each thread takes four elements, with 16-byte loads and stores.
template <typename Function>
__global__ void mapKernel(const float *__restrict__ xs, const float *__restrict__ ys,
                          float *__restrict__ out, int64_t n, Function f) {
  int64_t i = 4 * (int64_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (i + 4 <= n) {
    float4 x = *reinterpret_cast<const float4 *>(xs + i);
    float4 y = *reinterpret_cast<const float4 *>(ys + i);
    *reinterpret_cast<float4 *>(out + i) = {f(x.x, y.x), f(x.y, y.y), f(x.z, y.z), f(x.w, y.w)};
  } else {
    for (; i < n; ++i)
      out[i] = f(xs[i], ys[i]);
  }
}

template <typename Function>
double timeMap(Session &session, int firstArgument, Function f) {
  const float *xs = session.input<float>(firstArgument);
  const float *ys = session.input<float>(firstArgument + 1);
  float *out = session.output<float>(0);
  int64_t n = session.size(firstArgument);
  return session.time([&] { mapKernel<<<divideUp(n, 4 * 256), 256>>>(xs, ys, out, n, f); });
}

#endif // SAREK_BENCH_CUDA_DEVICE_H
