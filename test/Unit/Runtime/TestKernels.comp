// The test kernels in GLSL. KERNEL is the number of one, as in TestKernels.h.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require

layout(local_size_x = 1) in;
layout(binding = 0) buffer ErrorWord { uint failed; };
layout(binding = 1) buffer Failure { int64_t sitePlusOne, details[4]; };
layout(binding = 2) buffer Data { int64_t data[]; };
layout(push_constant) uniform Parameters { int64_t k, firstBlock[3]; };

void main() {
  int64_t i = 0;
  for (int axis = 0; axis < 3; ++axis)
    i += firstBlock[axis] + int64_t(gl_WorkGroupID[axis]);
#if KERNEL == 0
  data[uint(i)] += i + k;
#elif KERNEL == 1
  if (failed == 0) {
    atomicAdd(data[0], 1l);
    atomicAdd(data[1], i);
  }
#else
  if (i == 3 && atomicExchange(failed, 1) == 0) {
    sitePlusOne = k + 1;
    details[0] = i;
    details[1] = -7;
  }
#endif
}
