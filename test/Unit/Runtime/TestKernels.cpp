#include "TestKernels.h"

#include <atomic>

namespace sarek::runtime::test {

static int64_t *data(const uint64_t *arguments) {
  return reinterpret_cast<int64_t *>(arguments[0]);
}

static void addIndex(const uint64_t *arguments, SarekErrorWord *, int64_t i) {
  data(arguments)[i] += i + static_cast<int64_t>(arguments[1]);
}

static void count(const uint64_t *arguments, SarekErrorWord *, int64_t i) {
  std::atomic_ref(data(arguments)[0]) += 1;
  std::atomic_ref(data(arguments)[1]) += i;
}

static void failAtThree(const uint64_t *arguments, SarekErrorWord *error, int64_t i) {
  if (i == 3 && std::atomic_ref(error->failed).exchange(1) == 0)
    *error->failure = {static_cast<int64_t>(arguments[1]) + 1, {i, -7}};
}

/// Wraps `body`, which sees %data, %k, %error and %i, in a kernel of one thread a block.
static PtxKernel ptx(const std::string &body, const std::string &declarations = "") {
  std::string head = ".version 8.0\n.target sm_75\n.address_size 64\n" + declarations;
  std::string prologue = R"(
.visible .entry test(.param .u64 data, .param .u64 k, .param .u64 error,
                     .param .u64 startX, .param .u64 startY, .param .u64 startZ) {
  .reg .u64 %data, %k, %error, %i, %a, %b;
  .reg .u32 %w;
  .reg .pred %p;
  ld.param.u64 %data, [data];
  ld.param.u64 %k, [k];
  ld.param.u64 %error, [error];
  mov.u64 %i, 0;
  ld.param.u64 %a, [startX];  mov.u32 %w, %ctaid.x;
  mad.wide.u32 %a, %w, 1, %a;  add.u64 %i, %i, %a;
  ld.param.u64 %a, [startY];  mov.u32 %w, %ctaid.y;
  mad.wide.u32 %a, %w, 1, %a;  add.u64 %i, %i, %a;
  ld.param.u64 %a, [startZ];  mov.u32 %w, %ctaid.z;
  mad.wide.u32 %a, %w, 1, %a;  add.u64 %i, %i, %a;
)";
  return {head + prologue + body + "\n  ret;\n}\n", "test", {1, 1, 1}};
}

static const char *const addIndexPtx = R"(
  mad.lo.u64 %a, %i, 8, %data;
  ld.global.u64 %b, [%a];
  add.u64 %b, %b, %i;
  add.u64 %b, %b, %k;
  st.global.u64 [%a], %b;)";

static const char *const countPtx = R"(
  ld.global.u32 %w, [%error];
  setp.ne.u32 %p, %w, 0;
  @%p ret;
  red.global.add.u64 [%data], 1;
  red.global.add.u64 [%data+8], %i;)";

static const char *const failAtThreePtx = R"(
  setp.ne.u64 %p, %i, 3;
  @%p ret;
  atom.global.exch.b32 %w, [%error], 1;
  setp.ne.u32 %p, %w, 0;
  @%p ret;
  ld.global.u64 %a, [%error+8];
  add.u64 %b, %k, 1;
  st.global.u64 [%a], %b;
  st.global.u64 [%a+8], %i;
  st.global.s64 [%a+16], -7;)";

SpirvKernel spirvFor(TestKernel kernel) {
  const std::vector<uint32_t> modules[] = {{
#include "TestKernel0.inc"
                                           },
                                           {
#include "TestKernel1.inc"
                                           },
                                           {
#include "TestKernel2.inc"
                                           }};
  using enum SpirvKernel::Binding::Kind;
  using enum SpirvKernel::Parameter::Kind;
  SpirvKernel code = {.words = modules[kernel],
                      .entry = "main",
                      .block = {1, 1, 1},
                      .bindings = {{ErrorWord}, {Failure}},
                      .parameters = {{Scalar, 1, 0, 8},
                                     {FirstBlock, 0, 8, 8},
                                     {FirstBlock, 1, 16, 8},
                                     {FirstBlock, 2, 24, 8}}};
  if (kernel != FailAtThree)
    code.bindings.push_back({Argument, 0});
  return code;
}

KernelCode codeFor(TestKernel kernel, DeviceKind kind) {
  const SarekTask tasks[] = {addIndex, count, failAtThree};
  const char *const bodies[] = {addIndexPtx, countPtx, failAtThreePtx};
  if (kind == DeviceKind::Cpu)
    return tasks[kernel];
  if (kind == DeviceKind::Vulkan)
    return spirvFor(kernel);
  return ptx(bodies[kernel]);
}

PtxKernel printingPtx() {
  std::string bytes;
  for (char c : std::string_view("hello from the GPU\n"))
    bytes += std::to_string(c) + ", ";
  return ptx(R"(
  cvta.global.u64 %a, text;
  {
    .param .b64 format, values;
    .param .b32 status;
    st.param.b64 [format], %a;
    st.param.b64 [values], 0;
    call.uni (status), vprintf, (format, values);
  })",
             ".extern .func (.param .b32 status) vprintf(.param .b64 format, .param .b64 values);\n"
             ".global .b8 text[] = {" +
                 bytes + "0};\n");
}

} // namespace sarek::runtime::test
