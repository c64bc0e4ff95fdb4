#include "Device.h"

constexpr const char *source = R"(
typedef struct { float x, y, z, mass; } Body;
typedef struct { float x, y, z; } Pull;

Body bodyAt(global const Body *bodies, int i, int n) {
  Body none = {0, 0, 0, 0};
  return i < n ? bodies[i] : none;
}

kernel void pullsKernel(global const Body *bodies, global Pull *pulls, int n) {
  local Body tile[256];
  int i = get_global_id(0), t = get_local_id(0);
  Body me = bodyAt(bodies, i, n);
  float x = 0, y = 0, z = 0;
  for (int start = 0; start < n; start += 256) {
    tile[t] = bodyAt(bodies, start + t, n);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 256; ++k) {
      float dx = tile[k].x - me.x, dy = tile[k].y - me.y, dz = tile[k].z - me.z;
      float inverse = rsqrt(fma(dz, dz, fma(dy, dy, fma(dx, dx, 0.01f))));
      float strength = tile[k].mass * inverse * inverse * inverse;
      x = fma(dx, strength, x);
      y = fma(dy, strength, y);
      z = fma(dz, strength, z);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < n)
    pulls[i] = (Pull){x, y, z};
})";

double run(const Call *call) {
  Session session(call);
  size_t n = session.size(0);
  return timeKernel(session, source, {n}, {256}, session.input(0), session.output(0), cl_int(n));
}
