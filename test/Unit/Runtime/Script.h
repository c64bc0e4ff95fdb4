// Runs a lambda in place of compiled host code.
#ifndef SAREK_TEST_UNIT_RUNTIME_SCRIPT_H
#define SAREK_TEST_UNIT_RUNTIME_SCRIPT_H

#include "Runtime/Program.h"
#include "TestKernels.h"

#include <gmock/gmock.h>

namespace sarek::runtime::test {

enum TestSite : int32_t { AllocationSite, LaunchSite, IndexSite, AssertSite };

using HostCode = std::function<bool(SarekCall *)>;

inline uint64_t slotOf(const void *address) { return reinterpret_cast<uint64_t>(address); }

/// A program of the test kernels, whose first argument is the HostCode to run.
inline Program scriptFor(const Device &device) {
  Program program;
  program.entry = [](SarekCall *call, const uint64_t *arguments, uint64_t *) {
    return (*reinterpret_cast<const HostCode *>(arguments[0]))(call);
  };
  program.sites = {{"a.mlir:1:2"},
                   {"a.mlir:3:4"},
                   {"a.mlir:5:6", "index {} is outside {}", 2},
                   {"a.mlir:7:8", "got {}, not {}", 1}};
  for (int32_t number = 0; number < TestKernelCount; ++number)
    program.kernels.emplace_back([number, kind = device.info().kind] {
      return codeFor(static_cast<TestKernel>(number), kind);
    });
  return program;
}

inline Result<RunReport> runScript(LoadedProgram &program, const HostCode &code,
                                   const Buffer &array = {}) {
  Arguments arguments;
  arguments.addScalar(slotOf(&code));
  if (array)
    arguments.addArray(array, {});
  return program.run(arguments, {});
}

inline bool launch(SarekCall *call, int32_t kernel, Grid grid, SarekBuffer *data = nullptr,
                   int64_t k = 0) {
  uint64_t arguments[] = {data ? slotOf(sarekAddress(data)) : 0, static_cast<uint64_t>(k)};
  return sarekLaunch(call, kernel, grid[0], grid[1], grid[2], arguments, 2, LaunchSite);
}

inline SarekBuffer *allocateZeros(SarekCall *call, uint64_t count, uint32_t flags = 0) {
  return sarekAllocate(call, count * sizeof(int64_t), SarekZeroed | flags, AllocationSite);
}

/// Reads the first `count` elements, and releases the buffer.
inline std::vector<int64_t> consume(SarekCall *call, SarekBuffer *buffer, size_t count) {
  std::vector<int64_t> values(count, -1);
  EXPECT_TRUE(sarekRead(call, values.data(), sarekAddress(buffer), count * sizeof(int64_t)));
  sarekRelease(buffer);
  return values;
}

/// The error's message, or "" for success.
template <typename T>
std::string errorOf(const Result<T> &result) {
  return result ? "" : result.error().message;
}

/// A device, with the script loaded on it.
class ScriptTest : public testing::Test {
protected:
  void open(std::string_view name, unsigned threads = 0) {
    Result<std::unique_ptr<Device>> opened = openDevice(name, threads);
    ASSERT_EQ(errorOf(opened), "");
    loaded.reset();
    device = std::move(*opened);
    load(scriptFor(*device));
  }

  void load(Program program) {
    loaded = std::make_unique<LoadedProgram>(*device, std::move(program));
  }

  /// Loads the script with `code` as its only kernel.
  void loadOnly(const KernelCode &code) {
    Program program = scriptFor(*device);
    program.kernels = {[code] { return code; }};
    load(program);
  }

  RunReport succeed(const HostCode &code, const Buffer &array = {}) {
    Result<RunReport> report = runScript(*loaded, code, array);
    EXPECT_EQ(errorOf(report), "");
    return report ? *report : RunReport();
  }

  std::string errorFrom(const HostCode &code, const Buffer &array = {}) {
    return errorOf(runScript(*loaded, code, array));
  }

  std::unique_ptr<Device> device;
  std::unique_ptr<LoadedProgram> loaded;
};

class EachDeviceTest : public ScriptTest, public testing::WithParamInterface<std::string> {
protected:
  void SetUp() override { open(GetParam()); }
};

inline std::vector<std::string> deviceNames(std::optional<DeviceKind> kind = std::nullopt) {
  std::vector<std::string> names;
  for (const DeviceInfo &info : listDevices())
    if (!kind || info.kind == kind)
      names.push_back(info.name);
  return names;
}

inline std::string testName(const testing::TestParamInfo<std::string> &info) {
  std::string name = info.param;
  std::erase(name, ':');
  return name;
}

} // namespace sarek::runtime::test

#endif // SAREK_TEST_UNIT_RUNTIME_SCRIPT_H
