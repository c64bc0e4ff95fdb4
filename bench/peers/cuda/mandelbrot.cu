#include "Device.h"

__global__ void escape(int *counts, int side, float spacing, int limit) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= side || row >= side)
    return;
  float cx = fmaf(column, spacing, -2.0f), cy = fmaf(row, spacing, -1.5f);
  float x = 0, y = 0;
  int steps = 0;
  for (; steps < limit && fmaf(x, x, y * y) <= 4; ++steps) {
    float nextX = fmaf(x, x, fmaf(-y, y, cx));
    y = fmaf(x + x, y, cy);
    x = nextX;
  }
  counts[row * side + column] = steps;
}

double run(const Call *call) {
  Session session(call);
  int side = session.scalar<int64_t>(0);
  float spacing = session.scalar<float>(1);
  int limit = session.scalar<int>(2);
  int *counts = session.output<int>(0);
  dim3 grid(divideUp(side, 16), divideUp(side, 16));
  return session.time([&] { escape<<<grid, dim3(16, 16)>>>(counts, side, spacing, limit); });
}
