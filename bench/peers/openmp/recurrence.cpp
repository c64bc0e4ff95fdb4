// Each block is scanned on its own, and then corrected, with vectors, for what came before it.
#include "Device.h"

struct Affine {
  float scale = 1, shift = 0;
};

static Affine compose(Affine l, Affine r) {
  return {l.scale * r.scale, l.shift * r.scale + r.shift};
}

double run(const Call *call) {
  Session session(call);
  const float *scales = session.input<float>(0), *shifts = session.input<float>(1);
  float *outScales = session.output<float>(0), *outShifts = session.output<float>(1);
  auto summarize = [=](int64_t begin, int64_t end) {
    Affine prefix;
    for (int64_t i = begin; i < end; ++i) {
      prefix = compose(prefix, {scales[i], shifts[i]});
      outScales[i] = prefix.scale;
      outShifts[i] = prefix.shift;
    }
    return prefix;
  };
  auto complete = [=](int64_t begin, int64_t end, Affine before) {
#pragma omp simd
    for (int64_t i = begin; i < end; ++i) {
      outShifts[i] += before.shift * outScales[i];
      outScales[i] *= before.scale;
    }
  };
  return session.time(
      [&] { scanInBlocks(session.size(0), Affine{}, compose, summarize, complete); });
}
