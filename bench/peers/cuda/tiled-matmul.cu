#include "Device.h"

constexpr int side = 16;

__global__ void multiply(const float *a, const float *b, float *c, int rows, int depth,
                         int columns) {
  __shared__ float aTile[side][side], bTile[side][side];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * side + x, row = blockIdx.y * side + y;
  float sum = 0;
  for (int start = 0; start < depth; start += side) {
    aTile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
    bTile[y][x] = start + y < depth && column < columns ? b[(start + y) * columns + column] : 0;
    __syncthreads();
    for (int k = 0; k < side; ++k)
      sum = fmaf(aTile[y][k], bTile[k][x], sum);
    __syncthreads();
  }
  if (row < rows && column < columns)
    c[row * columns + column] = sum;
}

double run(const Call *call) {
  Session session(call);
  const float *a = session.input<float>(0), *b = session.input<float>(1);
  float *c = session.output<float>(0);
  int rows = session.size(0), depth = session.size(1), columns = session.size(1, 1);
  dim3 grid(divideUp(columns, side), divideUp(rows, side));
  return session.time([&] { multiply<<<grid, dim3(side, side)>>>(a, b, c, rows, depth, columns); });
}
