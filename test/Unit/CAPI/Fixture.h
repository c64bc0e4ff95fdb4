// Owning handles over the C interface, and a test for each device.
#ifndef SAREK_TEST_UNIT_CAPI_FIXTURE_H
#define SAREK_TEST_UNIT_CAPI_FIXTURE_H

#include "Sarek/sarek.h"

#include <gmock/gmock.h>

#include <memory>
#include <numeric>

namespace sarek::test {

struct Releaser {
  void operator()(SarekError *error) const { sarekReleaseError(error); }
  void operator()(SarekDevice *device) const { sarekReleaseDevice(device); }
  void operator()(SarekMemory *memory) const { sarekReleaseMemory(memory); }
  void operator()(SarekProgram *program) const { sarekReleaseProgram(program); }
};

using Error = std::unique_ptr<SarekError, Releaser>;
using Device = std::unique_ptr<SarekDevice, Releaser>;
using Memory = std::unique_ptr<SarekMemory, Releaser>;
using Program = std::unique_ptr<SarekProgram, Releaser>;
using Slots = std::vector<SarekSlot>;
using Ints = std::vector<int32_t>;

/// Releases the error, and gives its text, or "" for success.
inline std::string textOf(SarekError *error) {
  return error ? sarekErrorText(Error(error).get()) : "";
}

/// Releases the error, and gives its kind, or 0 for success.
inline int kindOf(SarekError *error) { return error ? sarekErrorKind(Error(error).get()) : 0; }

inline SarekSlot slot(const Memory &memory) { return {.memory = memory.get()}; }
inline SarekSlot slot(int64_t number) { return {.i64 = number}; }

template <typename... Values>
Slots slots(const Values &...values) {
  return {slot(values)...};
}

inline Ints iota(size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <typename T = int32_t>
std::vector<T> read(const Memory &memory, size_t count) {
  std::vector<T> values(count);
  EXPECT_EQ(textOf(sarekReadMemory(memory.get(), 0, values.data(), count * sizeof(T))), "");
  return values;
}

inline SarekError *attempt(const Program &program, const Slots &arguments, Slots &results) {
  return sarekRun(program.get(), arguments.data(), arguments.size(), results.data(), results.size(),
                  nullptr);
}

inline Slots run(const Program &program, const Slots &arguments, size_t resultSlots) {
  Slots results(resultSlots);
  EXPECT_EQ(textOf(attempt(program, arguments, results)), "");
  return results;
}

/// Has no check that can fail.
constexpr const char *addSource = R"(
  func.func @main(%xs: tensor<?xi32>, %k: i32) -> tensor<?xi32> {
    %ys = sarek.map ins(%xs : tensor<?xi32>) -> tensor<?xi32> (%x: i32) {
      %y = arith.addi %x, %k : i32
      sarek.yield %y : i32
    }
    return %ys : tensor<?xi32>
  })";

constexpr const char *gatherSource = R"(
  func.func @main(%xs: tensor<?xi32>, %k: index) -> tensor<?xi32> {
    %ys = sarek.map ins(%xs : tensor<?xi32>) -> tensor<?xi32> (%x: i32) {
      %from = arith.index_cast %x : i32 to index
      %i = arith.addi %from, %k : index
      %y = tensor.extract %xs[%i] : tensor<?xi32> loc("user.py":12:5)
      sarek.yield %y : i32
    }
    return %ys : tensor<?xi32>
  })";

class DeviceTest : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    SarekDevice *opened = nullptr;
    ASSERT_EQ(textOf(sarekOpenDevice(GetParam().c_str(), 3, &opened)), "");
    device.reset(opened);
  }

  Program compile(std::string_view text, const char *entry = nullptr, uint32_t flags = 0) {
    SarekSource source = {"test.mlir", text.data(), text.size()};
    SarekProgram *program = nullptr;
    EXPECT_EQ(textOf(sarekCompile(device.get(), &source, nullptr, 0, entry, flags | SarekNoCache,
                                  &program)),
              "");
    return Program(program);
  }

  template <typename T = int32_t>
  Memory upload(const std::vector<T> &values) {
    SarekMemory *memory = nullptr;
    uint64_t bytes = values.size() * sizeof(T);
    EXPECT_EQ(textOf(sarekAllocateMemory(device.get(), bytes, false, &memory)), "");
    EXPECT_EQ(textOf(sarekWriteMemory(memory, 0, values.data(), bytes)), "");
    return Memory(memory);
  }

  /// Foreign memory that lies within `whole`. Its release adds one to `releases`.
  Memory view(const Memory &whole, uint64_t offset, uint64_t bytes, int *releases = nullptr) {
    SarekMemory *memory = nullptr;
    void (*count)(void *) = [](void *counter) { ++*static_cast<int *>(counter); };
    EXPECT_EQ(textOf(sarekWrapMemory(device.get(),
                                     static_cast<char *>(sarekMemoryAddress(whole.get())) + offset,
                                     bytes, releases ? count : nullptr, releases, &memory)),
              "");
    return Memory(memory);
  }

  Device device;
};

/// Those of `kinds` that are present.
inline auto devices(std::initializer_list<std::string> kinds) {
  std::vector<std::string> names;
  for (const std::string &kind : kinds) {
    bool isPresent = kind == "interp";
    for (size_t i = 0; sarekListDevice(i); ++i)
      isPresent |= std::string_view(sarekListDevice(i)).starts_with(kind);
    if (isPresent)
      names.push_back(kind);
  }
  return testing::ValuesIn(names);
}

inline std::string testName(const testing::TestParamInfo<std::string> &info) { return info.param; }

} // namespace sarek::test

#endif // SAREK_TEST_UNIT_CAPI_FIXTURE_H
