#include "Device.h"

constexpr const char *source = R"(
kernel void multiply(global const float *a, global const float *b, global float *c,
                     int rows, int depth, int columns) {
  local float aTile[16][16], bTile[16][16];
  int x = get_local_id(0), y = get_local_id(1);
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < depth; start += 16) {
    aTile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
    bTile[y][x] = start + y < depth && column < columns ? b[(start + y) * columns + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll
    for (int k = 0; k < 16; ++k)
      sum = fma(aTile[y][k], bTile[k][x], sum);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < rows && column < columns)
    c[row * columns + column] = sum;
})";

double run(const Call *call) {
  Session session(call);
  size_t rows = session.size(0), depth = session.size(1), columns = session.size(1, 1);
  return timeKernel(session, source, {columns, rows}, {16, 16}, session.input(0), session.input(1),
                    session.output(0), cl_int(rows), cl_int(depth), cl_int(columns));
}
