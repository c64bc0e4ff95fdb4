// Sharing a process: with its memory, its threads, its forks and its other users of CUDA.
#include "Fixture.h"

#include <dlfcn.h>
#include <sys/wait.h>

#include <atomic>
#include <future>
#include <thread>

using namespace sarek::test;
using testing::HasSubstr;

namespace {

class Compiled : public DeviceTest {};
INSTANTIATE_TEST_SUITE_P(, Compiled, devices({"cpu", "cuda", "vulkan"}), testName);

class Foreign : public DeviceTest {};
INSTANTIATE_TEST_SUITE_P(, Foreign, devices({"cpu", "cuda"}), testName);

class Cpu : public DeviceTest {};
INSTANTIATE_TEST_SUITE_P(, Cpu, devices({"cpu"}), testName);

Ints plus(Ints values, int32_t k) {
  for (int32_t &value : values)
    value += k;
  return values;
}

Memory add(const Program &program, const Memory &input, int64_t count, int32_t k) {
  return Memory(run(program, slots(input, count, k), 2)[0].memory);
}

TEST_P(Foreign, IsReleasedOnceAfterItsLastUse) {
  Program program = compile(gatherSource);
  Memory whole = upload(iota(8));
  int releases = 0;
  Memory part = view(whole, 0, 32, &releases);
  Slots results(2);
  EXPECT_EQ(kindOf(attempt(program, slots(part, 8, 100), results)), SarekIndexError);
  EXPECT_EQ(read(add(program, part, 8, 0), 8), iota(8));
  EXPECT_EQ(releases, 0);
  part.reset();
  EXPECT_EQ(textOf(sarekSynchronize(device.get())), "");
  EXPECT_EQ(releases, 1);
}

TEST_P(Foreign, MayStartAtAnyElement) {
  Program program = compile(R"(
    func.func @main(%bytes: tensor<?xi8>, %out: memref<?xi32>) -> i32 {
      %zero = arith.constant 0 : i32
      %old = bufferization.to_tensor %out : memref<?xi32> to tensor<?xi32>
      %new = sarek.map ins(%bytes, %old : tensor<?xi8>, tensor<?xi32>) -> tensor<?xi32> (%b: i8, %x: i32) {
        %wide = arith.extsi %b : i8 to i32
        %y = arith.addi %wide, %x : i32
        sarek.yield %y : i32
      }
      %buffer = bufferization.to_buffer %new : tensor<?xi32> to memref<?xi32>
      memref.copy %buffer, %out : memref<?xi32> to memref<?xi32>
      %sum = sarek.reduce ins(%new : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
        %s = arith.addi %l, %r : i32
        sarek.yield %s : i32
      }
      return %sum : i32
    })");
  // The larger size is enough for the CPU to bypass its caches.
  for (int64_t count : {10'001, 4'000'003})
    for (int64_t start : {0, 1, 4}) {
      std::vector<int8_t> bytes(start + count);
      std::iota(bytes.begin(), bytes.end(), 0);
      Ints expected(start + count + 1, 2);
      Memory input = upload(bytes), output = upload(expected);
      int32_t sum = 0;
      for (int64_t i = start; i < start + count; ++i)
        sum += expected[i] += bytes[i];

      Memory in = view(input, start, count), out = view(output, 4 * start, 4 * count);
      EXPECT_EQ(run(program, slots(in, count, out, count), 1)[0].i32, sum);
      EXPECT_TRUE(read(output, expected.size()) == expected) << count << " from " << start;
    }
}

TEST_P(Foreign, MemRefsMayOverlap) {
  Program program = compile(R"(
    func.func @main(%from: memref<?xi32>, %to: memref<?xi32>) {
      %xs = bufferization.to_tensor %from : memref<?xi32> to tensor<?xi32>
      %copy = bufferization.to_buffer %xs : tensor<?xi32> to memref<?xi32>
      memref.copy %copy, %to : memref<?xi32> to memref<?xi32>
      return
    })");
  constexpr int64_t count = 100'000;
  Memory whole = upload(iota(count + 1));
  run(program, slots(whole, count, view(whole, 4, 4 * count), count), 0);
  Ints expected = plus(iota(count + 1), -1);
  expected[0] = 0;
  EXPECT_TRUE(read(whole, count + 1) == expected);
}

TEST_P(Compiled, ATensorKeepsItsValueWhenAMemRefOverlapsIt) {
  Program program = compile(R"(
    func.func @main(%xs: tensor<?xi32>, %a: memref<?xi32>, %b: memref<?xi32>, %i: index) -> (i32, i32) {
      %nine = arith.constant 9 : i32
      memref.store %nine, %a[%i] : memref<?xi32>
      %old = tensor.extract %xs[%i] : tensor<?xi32>
      %new = memref.load %b[%i] : memref<?xi32>
      return %old, %new : i32, i32
    })");
  Memory memory = upload({1, 2});
  Slots results = run(program, slots(memory, 2, memory, 2, memory, 2, 1), 2);
  EXPECT_EQ(results[0].i32, 2);
  EXPECT_EQ(results[1].i32, 9);
}

TEST_P(Compiled, ThreadsShareAProgramAndGetTheirOwnErrors) {
  Program program = compile(gatherSource);
  constexpr int64_t count = 70'000;
  Memory input = upload(iota(count));
  std::atomic<SarekMemory *> handedOn = nullptr;
  std::vector<std::jthread> threads;
  for (int64_t number = 0; number < 6; ++number)
    threads.emplace_back([&, number] {
      for (int round = 0; round < 20; ++round) {
        Slots results(2);
        std::string error = textOf(attempt(program, slots(input, count, number % 2), results));
        if (number % 2) {
          EXPECT_THAT(error, HasSubstr("index 70000 is out of bounds"));
          continue;
        }
        ASSERT_EQ(error, "");
        Memory anothers(handedOn.exchange(results[0].memory));
        EXPECT_TRUE(!anothers || read(anothers, count) == iota(count));
      }
    });
  threads.clear();
  sarekReleaseMemory(handedOn);
}

TEST_P(Compiled, AnInterruptStopsALoopOfLaunches) {
  Program program = compile(R"(
    sarek.kernel @clear(%xs: memref<?xi32>) {
      %i = sarek.global_id x
      %zero = arith.constant 0 : i32
      memref.store %zero, %xs[%i] : memref<?xi32>
      sarek.return
    }
    func.func @main(%xs: memref<?xi32>, %rounds: index) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      scf.for %round = %c0 to %rounds step %c1 {
        sarek.launch @clear range(%c1) args(%xs : memref<?xi32>)
      }
      return
    })");
  Memory memory = upload({1}), spare = upload({2});
  // A callback may release memory, as Python's garbage collector does.
  SarekInterrupt interrupt = {[](void *held) { return static_cast<Memory *>(held)->reset(), true; },
                              &spare};
  EXPECT_EQ(kindOf(sarekRun(program.get(), slots(memory, 1, INT64_MAX).data(), 3, nullptr, 0,
                            &interrupt)),
            SarekInterrupted);
  run(program, slots(memory, 1, 2), 0);
}

TEST_P(Cpu, AnInterruptStopsALaunch) {
  Program program = compile(R"(
    sarek.kernel @count(%total: memref<i64>) {
      %one = arith.constant 1 : i64
      %old = memref.atomic_rmw addi %one, %total[] : (i64, memref<i64>) -> i64
      sarek.return
    }
    func.func @main(%total: memref<i64>, %n: index) {
      sarek.launch @count range(%n) args(%total : memref<i64>)
      return
    })");
  Memory total = upload<int64_t>({0});
  SarekInterrupt interrupt = {[](void *) { return true; }, nullptr};
  EXPECT_EQ(kindOf(sarekRun(program.get(), slots(total, int64_t{1} << 36).data(), 2, nullptr, 0,
                            &interrupt)),
            SarekInterrupted);
}

TEST_P(Compiled, AForkedChildHasTheCpuButNoGpu) {
  constexpr int64_t count = 1'000'000;
  Program program = compile(addSource);
  Memory input = upload(iota(count));
  add(program, input, count, 1);
  std::jthread busy([&](const std::stop_token &stop) {
    while (!stop.stop_requested())
      add(program, input, count, 1);
  });

  auto inChild = [&](bool compiles) {
    if (GetParam() == "cpu") {
      if (compiles)
        program = compile(addSource);
      EXPECT_TRUE(read(add(program, input, count, 2), count) == plus(iota(count), 2));
    } else {
      Slots results(2);
      EXPECT_THAT(textOf(attempt(program, slots(input, count, 2), results)), HasSubstr("fork"));
      SarekDevice *again = nullptr;
      EXPECT_THAT(textOf(sarekOpenDevice(GetParam().c_str(), 0, &again)), HasSubstr("fork"));
      EXPECT_EQ(textOf(sarekOpenDevice("auto", 0, &again)), "");
      EXPECT_STREQ(sarekDeviceName(again), "cpu");
    }
    input.reset();
    program.reset();
    device.reset();
  };
  for (int round = 0; round < 8; ++round) {
    std::fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
      alarm(120);
      inChild(/*compiles=*/round == 0);
      std::fflush(stdout);
      _exit(HasFailure());
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

/// Calls the CUDA driver, as another library in the process would.
template <typename... Arguments>
void driver(const char *name, Arguments... arguments) {
  static void *library = dlopen("libcuda.so.1", RTLD_NOW);
  auto *function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  EXPECT_EQ(function(arguments...), 0) << name;
}

/// Holds up a stream until it is opened. It gives way after a while, so that a test cannot hang.
class Gate {
public:
  explicit Gate(void *stream) : stream(stream) {
    void (*wait)(void *) = [](void *self) {
      auto *gate = static_cast<Gate *>(self);
      gate->opened.get_future().wait_for(std::chrono::seconds(20));
      gate->isPassed = true;
    };
    driver("cuLaunchHostFunc", stream, wait, this);
  }

  /// Opens it, and says whether the host got here without waiting for the stream.
  bool open() {
    // Work that ought to be held up has time to show that it is not.
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    bool wasClosed = !isPassed;
    opened.set_value();
    driver("cuStreamSynchronize", stream);
    return wasClosed;
  }

private:
  void *stream;
  std::promise<void> opened;
  std::atomic<bool> isPassed = false;
};

class Cuda : public DeviceTest {
protected:
  static constexpr int64_t count = 1000;
  static constexpr size_t bytes = 4 * count;

  void SetUp() override {
    DeviceTest::SetUp();
    program = compile(addSource);
    input = upload(iota(count));
    // Loading a kernel and growing the pool may wait for the whole GPU, so they come first.
    Memory warm[] = {add(program, input, count, 0), add(program, input, count, 0)};
    other = upload(Ints(count));

    driver("cuCtxGetCurrent", &context);
    EXPECT_EQ(context, nullptr) << "a context was left current";
    driver("cuDevicePrimaryCtxRetain", &context, 0);
    driver("cuCtxPushCurrent_v2", context);
    driver("cuStreamCreate", &side, /*non-blocking*/ 1U);
    copyOnSide(other, input);
    driver("cuStreamSynchronize", side);
  }

  void TearDown() override {
    driver("cuStreamDestroy_v2", side);
    driver("cuCtxPopCurrent_v2", &context);
    driver("cuDevicePrimaryCtxRelease_v2", 0);
  }

  void copyOnSide(const Memory &to, const Memory &from) {
    driver("cuMemcpyDtoDAsync_v2", sarekMemoryAddress(to.get()), sarekMemoryAddress(from.get()),
           bytes, side);
  }

  Program program;
  Memory input, other;
  void *context = nullptr, *side = nullptr;
};

INSTANTIATE_TEST_SUITE_P(, Cuda, devices({"cuda"}), testName);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Cuda);

TEST_P(Cuda, DoesNotWaitAndKeepsForeignMemoryMeanwhile) {
  int releases = 0;
  Gate gate(nullptr);
  Memory output = add(program, view(input, 0, bytes, &releases), count, 5);
  EXPECT_EQ(releases, 0);
  EXPECT_TRUE(gate.open());
  EXPECT_EQ(read(output, count), plus(iota(count), 5));
  EXPECT_EQ(releases, 1);
}

TEST_P(Cuda, ReleasesForeignMemoryWithoutEverWaiting) {
  int releases = 0;
  for (int round = 0; round < 200; ++round) {
    add(program, view(input, 0, bytes, &releases), count, 5);
    driver("cuCtxSynchronize");
  }
  EXPECT_GT(releases, 100);
}

TEST_P(Cuda, WorksAfterAProducersStream) {
  Memory produced = upload(Ints(count, 7));
  add(program, input, count, 0);
  Gate gate(side);
  copyOnSide(input, produced);
  EXPECT_EQ(textOf(sarekOrderAfterStream(device.get(), side)), "");
  Memory output = add(program, input, count, 1);
  EXPECT_TRUE(gate.open());
  EXPECT_EQ(read(output, count), Ints(count, 8));
}

TEST_P(Cuda, WorksBeforeAConsumersStream) {
  Gate gate(nullptr);
  Memory output = add(program, input, count, 3);
  EXPECT_EQ(textOf(sarekExportMemory(output.get(), side)), "");
  copyOnSide(other, output);
  EXPECT_TRUE(gate.open());
  driver("cuStreamSynchronize", side);
  EXPECT_EQ(read(other, count), plus(iota(count), 3));
}

TEST_P(Cuda, DoesNotReuseWhatAnotherStreamStillReads) {
  Memory output = add(program, input, count, 3);
  EXPECT_EQ(textOf(sarekExportMemory(output.get(), side)), "");
  Gate gate(side);
  copyOnSide(other, output);
  // An old driver makes the release wait for the gate.
  std::jthread opener([&] {
    driver("cuCtxPushCurrent_v2", context);
    gate.open();
  });
  output.reset();
  add(program, input, count, 100);
  opener.join();
  EXPECT_EQ(read(other, count), plus(iota(count), 3));
}

} // namespace
