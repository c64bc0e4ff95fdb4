// PoCL's side of a session. A buffer is a `cl_mem`.
#ifndef SAREK_BENCH_OPENCL_DEVICE_H
#define SAREK_BENCH_OPENCL_DEVICE_H

#include "../Session.h"

#include <cstdio>
#include <cstdlib>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

inline void check(cl_int status) {
  if (status == CL_SUCCESS)
    return;
  std::fprintf(stderr, "OpenCL: error %d\n", status);
  std::_Exit(1);
}

/// Calls one of OpenCL's functions whose last argument receives the status.
template <typename Function, typename... Arguments>
auto create(Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto object = function(arguments..., &status);
  check(status);
  return object;
}

/// The driver has the loader offer PoCL alone.
struct Pocl {
  Pocl() {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cpu, nullptr));
    context = create(clCreateContext, nullptr, 1, &cpu, nullptr, nullptr);
    queue = create(clCreateCommandQueue, context, cpu, 0);
  }

  cl_device_id cpu = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

inline const Pocl pocl;

inline void *device::allocate(int64_t bytes) {
  return create(clCreateBuffer, pocl.context, CL_MEM_READ_WRITE, bytes, nullptr);
}

inline void device::release(void *buffer) {
  check(clReleaseMemObject(static_cast<cl_mem>(buffer)));
}

inline void *device::borrow(const Array &array) {
  return create(clCreateBuffer, pocl.context, CL_MEM_USE_HOST_PTR, array.bytes, array.data);
}

/// Mapping a buffer is what brings the host's memory up to date.
inline void device::giveBack(const Array &array, void *buffer) {
  auto object = static_cast<cl_mem>(buffer);
  void *mapped = create(clEnqueueMapBuffer, pocl.queue, object, CL_TRUE, CL_MAP_READ, 0,
                        array.bytes, 0, nullptr, nullptr);
  check(clEnqueueUnmapMemObject(pocl.queue, object, mapped, 0, nullptr, nullptr));
  finish();
  release(buffer);
}

inline void device::finish() { check(clFinish(pocl.queue)); }

struct Extent {
  size_t x, y = 1;
};

/// Times the one kernel in `source`, over enough whole groups to cover `range`.
template <typename... Arguments>
double timeKernel(Session &session, const char *source, Extent range, Extent group,
                  Arguments... arguments) {
  cl_program program = create(clCreateProgramWithSource, pocl.context, 1, &source, nullptr);
  check(clBuildProgram(program, 1, &pocl.cpu, "", nullptr, nullptr));
  cl_kernel kernel = nullptr;
  check(clCreateKernelsInProgram(program, 1, &kernel, nullptr));
  cl_uint position = 0;
  (check(clSetKernelArg(kernel, position++, sizeof arguments, &arguments)), ...);

  size_t local[] = {group.x, group.y};
  size_t global[] = {divideUp(range.x, group.x) * group.x, divideUp(range.y, group.y) * group.y};
  return session.time([&] {
    check(
        clEnqueueNDRangeKernel(pocl.queue, kernel, 2, nullptr, global, local, 0, nullptr, nullptr));
  });
}

#endif // SAREK_BENCH_OPENCL_DEVICE_H
