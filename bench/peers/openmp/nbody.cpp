// The vectors run across the bodies that are pulled, and stay in registers.
#include "Vectors.h"

#ifdef __AVX512F__
#include <immintrin.h>

/// An estimate and one of Newton's steps are good to the 4 ULP that Sarek promises.
static Floats inverseRoot(Floats x) {
  Floats estimate = _mm512_rsqrt14_ps(x);
  return estimate * (1.5f - 0.5f * x * estimate * estimate);
}
#else
static Floats inverseRoot(Floats x) {
#pragma omp simd
  for (int lane = 0; lane < vectorLength; ++lane)
    x[lane] = 1 / sqrtf(x[lane]);
  return x;
}
#endif

struct Body {
  float x, y, z, mass;
};

struct Pull {
  float x, y, z;
};

double run(const Call *call) {
  Session session(call);
  const Body *bodies = session.input<Body>(0);
  Pull *pulls = session.output<Pull>(0);
  int64_t n = session.size(0);
  return session.time([=] {
#pragma omp parallel for schedule(static)
    for (int64_t first = 0; first < n; first += vectorLength) {
      int64_t count = std::min<int64_t>(vectorLength, n - first);
      Floats x = {}, y = {}, z = {}, pullX = {}, pullY = {}, pullZ = {};
      for (int lane = 0; lane < count; ++lane) {
        x[lane] = bodies[first + lane].x;
        y[lane] = bodies[first + lane].y;
        z[lane] = bodies[first + lane].z;
      }
      for (const Body *other = bodies; other < bodies + n; ++other) {
        Floats dx = other->x - x, dy = other->y - y, dz = other->z - z;
        Floats inverse = inverseRoot(dx * dx + 0.01f + dy * dy + dz * dz);
        Floats strength = other->mass * inverse * inverse * inverse;
        pullX += dx * strength;
        pullY += dy * strength;
        pullZ += dz * strength;
      }
      for (int lane = 0; lane < count; ++lane)
        pulls[first + lane] = {pullX[lane], pullY[lane], pullZ[lane]};
    }
  });
}
