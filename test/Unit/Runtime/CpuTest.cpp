// What only the CPU promises.
#include "Runtime/Memory/ByteSize.h"
#include "Script.h"

#include <atomic>
#include <thread>

using namespace sarek::runtime;
using namespace sarek::runtime::test;

namespace {

using Body = std::function<void(int64_t task, SarekErrorWord &error)>;

class Cpu : public ScriptTest {
protected:
  std::string runTasks(unsigned threads, int64_t tasks, const Body &body,
                       SarekTaskOrder order = SarekInTurn) {
    open("cpu", threads);
    loadOnly(+[](const uint64_t *arguments, SarekErrorWord *error, int64_t task) {
      (*reinterpret_cast<const Body *>(arguments[0]))(task, *error);
    });
    return errorFrom([&](SarekCall *call) {
      uint64_t slot = slotOf(&body);
      return sarekLaunch(call, 0, tasks, order, 1, &slot, 1, LaunchSite);
    });
  }
};

TEST_F(Cpu, ATaskMayWaitForEarlierOnes) {
  for (unsigned threads : {1, 2, 9}) {
    std::atomic<int64_t> turn = 0;
    Body inTurn = [&](int64_t task, SarekErrorWord &) {
      while (turn != task)
        sarekPause();
      ++turn;
    };
    EXPECT_EQ(runTasks(threads, 200, inTurn), "");
    EXPECT_EQ(turn, 200);
  }
}

TEST_F(Cpu, RunsEachTaskOnceInAnyOrder) {
  for (unsigned threads : {1, 2, 9, 70})
    for (int64_t tasks : {1, 7, 1001}) {
      std::vector<std::atomic<int>> runs(tasks);
      Body count = [&](int64_t task, SarekErrorWord &) { ++runs.at(task); };
      EXPECT_EQ(runTasks(threads, tasks, count, SarekInAnyOrder), "");
      EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), tasks);
    }
}

TEST_F(Cpu, OthersFinishTheStretchOfABusyThread) {
  constexpr int64_t tasks = 100;
  std::atomic<int64_t> done = 0;
  Body holdFirst = [&](int64_t task, SarekErrorWord &) {
    while (task == 0 && done < tasks - 1)
      sarekPause();
    ++done;
  };
  EXPECT_EQ(runTasks(2, tasks, holdFirst, SarekInAnyOrder), "");
  EXPECT_EQ(done, tasks);
}

TEST_F(Cpu, UsesMoreThreadsThanCoresEachWithALargeStack) {
  unsigned threads = std::thread::hardware_concurrency() + 3;
  std::atomic<unsigned> arrived = 0;
  // No task ends until all have started.
  Body meet = [&](int64_t, SarekErrorWord &) {
    volatile char frame[4 * MiB];
    for (size_t i = sizeof(frame); i > 0; i -= KiB)
      frame[i - 1] = 1;
    arrived += frame[KiB - 1];
    while (arrived < threads)
      sarekPause();
  };
  EXPECT_EQ(runTasks(threads, threads, meet), "");
  EXPECT_EQ(device->info().processorCount, threads);
}

TEST_F(Cpu, RunsASingleTaskOnTheCallingThread) {
  std::thread::id ranOn;
  EXPECT_EQ(runTasks(4, 1, [&](int64_t, SarekErrorWord &) { ranOn = std::this_thread::get_id(); }),
            "");
  EXPECT_EQ(ranOn, std::this_thread::get_id());
}

TEST_F(Cpu, StartsNoTasksAfterAFailure) {
  std::atomic<int64_t> started = 0;
  Body fail = [&](int64_t, SarekErrorWord &error) {
    ++started;
    if (std::atomic_ref(error.failed).exchange(1) == 0)
      *error.failure = {IndexSite + 1, {1, 2}};
  };
  EXPECT_EQ(runTasks(4, INT64_MAX, fail), "a.mlir:5:6: error: index 1 is outside 2");
  EXPECT_LE(started, 4);
}

} // namespace
