#include "Device.h"

constexpr const char *source = R"(
kernel void escape(global int *counts, int side, float spacing, int limit) {
  int column = get_global_id(0), row = get_global_id(1);
  if (column >= side || row >= side)
    return;
  float cx = fma((float)column, spacing, -2.0f), cy = fma((float)row, spacing, -1.5f);
  float x = 0, y = 0;
  int steps = 0;
  for (; steps < limit && fma(x, x, y * y) <= 4; ++steps) {
    float nextX = fma(x, x, fma(-y, y, cx));
    y = fma(x + x, y, cy);
    x = nextX;
  }
  counts[row * side + column] = steps;
})";

double run(const Call *call) {
  Session session(call);
  size_t side = session.scalar<int64_t>(0);
  return timeKernel(session, source, {side, side}, {16, 16}, session.output(0), cl_int(side),
                    session.scalar<float>(1), session.scalar<cl_int>(2));
}
