// Many threads on one device. `make test-threads` runs these under the thread sanitizer.
#include "Runtime/Memory/Allocation.h"
#include "Script.h"

#include <numeric>
#include <sys/wait.h>
#include <thread>

using namespace sarek::runtime;
using namespace sarek::runtime::test;

namespace {

constexpr int64_t threadCount = 8, rounds = 20;

void inEachThread(const std::function<void(int64_t thread)> &work) {
  std::vector<std::jthread> threads;
  for (int64_t thread = 0; thread < threadCount; ++thread)
    threads.emplace_back([&, thread] {
      for (int64_t round = 0; round < rounds; ++round)
        work(thread);
    });
}

class Threads : public EachDeviceTest {
protected:
  void SetUp() override { open(GetParam(), /*threads=*/4); }

  void expectSums(int64_t k) {
    std::vector<int64_t> expected(300);
    std::iota(expected.begin(), expected.end(), k);
    succeed([&](SarekCall *call) {
      SarekBuffer *data = allocateZeros(call, expected.size());
      launch(call, AddIndex, {std::ssize(expected), 1, 1}, data, k);
      EXPECT_EQ(consume(call, data, expected.size()), expected);
      return true;
    });
  }
};

INSTANTIATE_TEST_SUITE_P(, Threads, testing::ValuesIn(deviceNames()), testName);

TEST_P(Threads, EachGetsItsOwnResultsAndErrors) {
  inEachThread([&](int64_t thread) {
    if (thread % 2 == 0)
      return expectSums(thread);
    EXPECT_EQ(errorFrom([](SarekCall *call) {
                Buffer data(allocateZeros(call, 1));
                return launch(call, FailAtThree, {50, 1, 1}, data.get(), IndexSite);
              }),
              "a.mlir:5:6: error: index 3 is outside -7");
  });
}

TEST_P(Threads, OneMayDropWhatAnotherMade) {
  std::atomic<SarekBuffer *> handedOn = nullptr;
  const std::string text = "handed on";
  inEachThread([&](int64_t) {
    Result<Buffer> mine = device->upload(text);
    ASSERT_EQ(errorOf(mine), "");
    if (Buffer anothers{handedOn.exchange(mine->take())}) {
      std::string found(text.size(), ' ');
      EXPECT_EQ(errorOf(device->download(found, anothers)), "");
      EXPECT_EQ(found, text);
    }
  });
  Buffer last(handedOn);
}

TEST_P(Threads, AChildThatIsForkedAmongThemHasTheCpu) {
  if (device->info().kind != DeviceKind::Cpu)
    GTEST_SKIP() << "a child has no GPU";
  expectSums(0);
  inEachThread([&](int64_t thread) {
    if (thread > 0)
      return expectSums(thread);
    pid_t child = fork();
    if (child == 0) {
      expectSums(thread);
      _exit(HasFailure());
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  });
}

} // namespace
