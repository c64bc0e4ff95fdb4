// What every device has to do, tested on each one that is present.
#include "Runtime/Call.h"
#include "Runtime/Memory/ByteSize.h"
#include "Script.h"

#include <numeric>

using namespace sarek::runtime;
using namespace sarek::runtime::test;
using testing::Each;
using testing::ElementsAre;
using testing::StartsWith;

namespace {

class Conformance : public EachDeviceTest {};

INSTANTIATE_TEST_SUITE_P(, Conformance, testing::ValuesIn(deviceNames()), testName);

class Gpu : public EachDeviceTest {};

std::vector<std::string> gpuNames() {
  std::vector<std::string> names = deviceNames();
  std::erase(names, "cpu");
  return names;
}

INSTANTIATE_TEST_SUITE_P(, Gpu, testing::ValuesIn(gpuNames()), testName);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Gpu);

TEST_P(Conformance, DescribesItself) {
  const DeviceInfo &info = device->info();
  EXPECT_EQ(info.name, GetParam());
  EXPECT_GT(info.processorCount, 0U);
  EXPECT_GT(info.memoryBytes, 64 * MiB);
  EXPECT_EQ(info.computeCapability > 0, info.kind == DeviceKind::Cuda);
}

TEST_P(Conformance, DownloadsWhatWasUploaded) {
  for (uint64_t size : {0 * KiB, KiB - 1, 2 * KiB, 2 * KiB + 1, MiB + 1, 2 * MiB, 21 * MiB + 3}) {
    std::vector<char> sent(size), received(size);
    for (size_t i = 0; i < size; ++i)
      sent[i] = static_cast<char>(i % 251);
    Result<Buffer> buffer = device->upload(sent);
    ASSERT_EQ(errorOf(buffer), "");
    EXPECT_EQ(slotOf(sarekAddress(buffer->get())) % 256, 0U);
    EXPECT_EQ(errorOf(device->download(received, *buffer)), "");
    EXPECT_TRUE(sent == received) << size;
  }
}

TEST_P(Conformance, RefusesToDownloadPastTheEnd) {
  char bytes[9] = {};
  Result<Buffer> buffer = device->upload({bytes, 8});
  EXPECT_EQ(errorOf(device->download(bytes, *buffer)), "cannot read 9 bytes from a buffer of 8");
}

TEST_P(Conformance, PassesArraysInAndOut) {
  Program program = scriptFor(*device);
  program.entry = [](SarekCall *call, const uint64_t *arguments, uint64_t *results) {
    auto *array = reinterpret_cast<SarekBuffer *>(arguments[0]);
    SarekBuffer *fresh = allocateZeros(call, arguments[1]);
    sarekRetain(array);
    results[0] = slotOf(array);
    results[1] = slotOf(fresh);
    auto size = static_cast<int64_t>(arguments[1]), k = static_cast<int64_t>(arguments[2]);
    return launch(call, AddIndex, {size, 1, 1}, array, k) &&
           launch(call, AddIndex, {size, 1, 1}, fresh, k);
  };
  load(program);

  int64_t values[] = {100, 200, 300}, sizes[] = {3};
  std::span bytes(reinterpret_cast<char *>(values), sizeof(values));
  uint64_t results[2] = {};
  {
    Arguments arguments;
    arguments.addArray(*device->upload(bytes), sizes);
    arguments.addScalar(10);
    Result<RunReport> report = loaded->run(arguments, results);
    ASSERT_EQ(errorOf(report), "");
    EXPECT_EQ(report->launches, 2U);
    EXPECT_EQ(report->peakBytes, sizeof(values));
  }
  EXPECT_EQ(errorOf(device->download(bytes, Buffer::adopt(results[0]))), "");
  EXPECT_THAT(values, ElementsAre(110, 211, 312));
  EXPECT_EQ(errorOf(device->download(bytes, Buffer::adopt(results[1]))), "");
  EXPECT_THAT(values, ElementsAre(10, 11, 12));
}

TEST_P(Conformance, KeepsLaunchesAndTransfersInOrder) {
  for (uint32_t flags : {0U, uint32_t(SarekHostVisible)})
    succeed([&](SarekCall *call) {
      SarekBuffer *data = allocateZeros(call, 3, flags);
      int64_t middle = 50;
      launch(call, AddIndex, {3, 1, 1}, data, 1);
      sarekWrite(call, static_cast<int64_t *>(sarekAddress(data)) + 1, &middle, sizeof(middle));
      middle = -1;
      launch(call, AddIndex, {3, 1, 1}, data, 10);
      EXPECT_THAT(consume(call, data, 3), ElementsAre(11, 61, 15));
      return true;
    });
}

TEST_P(Conformance, TakesAWriteAtOnce) {
  // Together, and then alone, these are more than a device sets aside for small writes.
  for (int64_t piece : {1, 3000, 20'000})
    succeed([&](SarekCall *call) {
      constexpr int64_t pieces = 7;
      std::vector<int64_t> source(piece), expected;
      SarekBuffer *data = sarekAllocate(call, pieces * piece * sizeof(int64_t), 0, AllocationSite);
      for (int64_t number = 0; number < pieces; ++number) {
        std::ranges::fill(source, number);
        sarekWrite(call, static_cast<int64_t *>(sarekAddress(data)) + number * piece, source.data(),
                   piece * sizeof(int64_t));
        expected.resize(expected.size() + piece, number);
      }
      std::ranges::fill(source, -1);
      EXPECT_EQ(consume(call, data, expected.size()), expected);
      return true;
    });
}

TEST_P(Conformance, RunsEachPointOfAGridOnce) {
  for (int64_t size : {1, 2, 33, 65537})
    succeed([&](SarekCall *call) {
      SarekBuffer *data = allocateZeros(call, size);
      launch(call, AddIndex, {size, 1, 1}, data);
      std::vector<int64_t> expected(size);
      std::iota(expected.begin(), expected.end(), 0);
      EXPECT_EQ(consume(call, data, size), expected);
      return true;
    });
}

TEST_P(Gpu, SplitsGridsPastTheHardwareLimits) {
  for (Grid grid : {Grid{3, 65'536, 2}, Grid{2, 3, 70'000}, Grid{140'000, 1, 2}})
    succeed([&](SarekCall *call) {
      SarekBuffer *counts = allocateZeros(call, 2);
      launch(call, Count, grid, counts);
      int64_t blocks = grid[0] * grid[1] * grid[2];
      int64_t sumOfIds = blocks * (grid[0] + grid[1] + grid[2] - 3) / 2;
      EXPECT_THAT(consume(call, counts, 2), ElementsAre(blocks, sumOfIds));
      return true;
    });
}

TEST_P(Conformance, SkipsEmptyGridsWithoutCompiling) {
  RunReport report = succeed([](SarekCall *call) {
    return launch(call, Count, {0, 1, 1}) && launch(call, Count, {1, 0, 1}) &&
           launch(call, Count, {1, 1, 0});
  });
  EXPECT_EQ(report.launches, 0U);
  EXPECT_EQ(report.compileMilliseconds, 0);
}

TEST_P(Conformance, ClearsMemoryThatItReuses) {
  for (uint32_t flags : {0U, uint32_t(SarekHostVisible)})
    for (int64_t count : {1, 1000, 100'000, 300'000})
      succeed([&](SarekCall *call) {
        // Enough rounds of the larger sizes to go through several of a GPU's slabs.
        for (int round = 0; round < 12; ++round) {
          SarekBuffer *dirty = allocateZeros(call, count, flags);
          launch(call, AddIndex, {count, 1, 1}, dirty, 1);
          sarekRelease(dirty);
        }
        SarekBuffer *clean = allocateZeros(call, count, flags);
        EXPECT_EQ(slotOf(sarekAddress(clean)) % 256, 0U);
        EXPECT_THAT(consume(call, clean, count), Each(0));
        return true;
      });
}

TEST_P(Conformance, RunsManyLaunchesInBoundedMemory) {
  RunReport report = succeed([](SarekCall *call) {
    SarekBuffer *counts = allocateZeros(call, 2);
    for (int i = 0; i < 10'000; ++i) {
      SarekBuffer *scratch = allocateZeros(call, 4096);
      launch(call, Count, {4, 1, 1}, counts);
      sarekRelease(scratch);
    }
    EXPECT_THAT(consume(call, counts, 2), ElementsAre(40'000, 60'000));
    return true;
  });
  EXPECT_EQ(report.launches, 10'000U);
  EXPECT_EQ(report.peakBytes, (2 + 4096) * sizeof(int64_t));
  EXPECT_LT(device->reservedBytes(), 16 * MiB);
}

TEST_P(Conformance, CompilesAKernelOnItsFirstLaunchOnly) {
  Program program = scriptFor(*device);
  int compiles = 0;
  program.kernels[AddIndex] = [] { return Error{"never launched"}; };
  program.kernels[Count] = [&] {
    ++compiles;
    return codeFor(Count, device->info().kind);
  };
  load(program);
  HostCode twice = [](SarekCall *call) {
    Buffer counts(allocateZeros(call, 2));
    return launch(call, Count, {1, 1, 1}, counts.get()) &&
           launch(call, Count, {1, 1, 1}, counts.get());
  };
  EXPECT_GT(succeed(twice).compileMilliseconds, 0);
  EXPECT_EQ(succeed(twice).compileMilliseconds, 0);
  EXPECT_EQ(compiles, 1);
}

TEST_P(Conformance, ReportsACompileErrorAtTheLaunch) {
  Program program = scriptFor(*device);
  program.kernels[Count] = [] { return Error{"no good"}; };
  load(program);
  EXPECT_EQ(errorFrom([](SarekCall *call) { return launch(call, Count, {1, 1, 1}); }),
            "a.mlir:3:4: error: no good");
}

TEST_P(Conformance, ReportsAFailedCheckAndRecovers) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(errorFrom([](SarekCall *call) {
                return launch(call, FailAtThree, {100, 1, 1}, nullptr, IndexSite);
              }),
              "a.mlir:5:6: error: index 3 is outside -7");
    succeed([](SarekCall *call) {
      SarekBuffer *counts = allocateZeros(call, 2);
      launch(call, Count, {5, 1, 1}, counts);
      EXPECT_THAT(consume(call, counts, 2), ElementsAre(5, 10));
      return true;
    });
  }
}

TEST_P(Conformance, AReadSeesAnEarlierFailure) {
  EXPECT_THAT(errorFrom([](SarekCall *call) {
                SarekBuffer *data = allocateZeros(call, 1, SarekHostVisible);
                launch(call, FailAtThree, {4, 1, 1}, nullptr, IndexSite);
                int64_t value = 0;
                EXPECT_FALSE(sarekRead(call, &value, sarekAddress(data), sizeof(value)));
                return false;
              }),
              StartsWith("a.mlir:5:6:"));
}

TEST_P(Conformance, AHostLoopStopsSoonAfterAFailure) {
  int launches = 0;
  EXPECT_THAT(errorFrom([&](SarekCall *call) {
                while (launches < 1'000'000 &&
                       launch(call, FailAtThree, {4, 1, 1}, nullptr, IndexSite))
                  ++launches;
                return false;
              }),
              StartsWith("a.mlir:5:6:"));
  EXPECT_LT(launches, 100'000);
}

TEST_P(Conformance, ReportsAHostCheckUnlessALaunchFailedFirst) {
  SarekFailure failure = {AssertSite + 1, {-5, 6}};
  EXPECT_EQ(errorFrom([&](SarekCall *call) {
              sarekFail(call, &failure);
              return false;
            }),
            "a.mlir:7:8: error: got -5, not {}");
  EXPECT_THAT(errorFrom([&](SarekCall *call) {
                launch(call, FailAtThree, {4, 1, 1}, nullptr, IndexSite);
                sarekFail(call, &failure);
                return false;
              }),
              StartsWith("a.mlir:5:6:"));
}

TEST_P(Conformance, AFailedRunFreesWhatItHeld) {
  std::vector<char> bytes(8 * MiB);
  uint64_t reservedAfterOne = 0;
  for (int attempt = 0; attempt < 5; ++attempt) {
    Buffer input = *device->upload(bytes);
    EXPECT_THAT(errorFrom(
                    [&](SarekCall *call) {
                      sarekRetain(call->holdings.borrow(*input.get()));
                      sarekRetain(sarekAllocate(call, 16 * MiB, 0, AllocationSite));
                      return launch(call, FailAtThree, {4, 1, 1}, nullptr, IndexSite);
                    },
                    input),
                StartsWith("a.mlir:5:6:"));
    if (attempt == 0)
      reservedAfterOne = device->reservedBytes();
  }
  EXPECT_EQ(device->reservedBytes(), reservedAfterOne);
}

TEST_P(Conformance, ReportsExhaustedMemoryAndRecovers) {
  auto allocating = [](uint64_t bytes) {
    return [=](SarekCall *call) {
      return static_cast<bool>(Buffer(sarekAllocate(call, bytes, 0, AllocationSite)));
    };
  };
  EXPECT_THAT(errorFrom(allocating(uint64_t(1) << 46)),
              StartsWith("a.mlir:1:2: error: out of memory: cannot allocate 70368744177664 bytes "
                         "(64.0 TiB) on " +
                         GetParam()));
  for (uint64_t bytes : {device->info().memoryBytes + 1, UINT64_MAX - 1})
    EXPECT_THAT(errorFrom(allocating(bytes)), StartsWith("a.mlir:1:2: error: out of memory"));
  EXPECT_EQ(errorFrom(allocating(UINT64_MAX)),
            "a.mlir:1:2: error: out of memory: the array's size in bytes does not fit in 64 bits");
  EXPECT_EQ(succeed(allocating(MiB)).peakBytes, MiB);
}

} // namespace
