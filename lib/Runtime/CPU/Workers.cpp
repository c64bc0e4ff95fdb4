#include "Runtime/CPU/Workers.h"

#include "Runtime/Fork.h"
#include "Runtime/Memory/ByteSize.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <optional>
#include <span>
#include <thread>
#include <utility>
#include <vector>

namespace sarek::runtime {

/// A kernel keeps a whole block's arrays in its frame.
constexpr uint64_t workerStackBytes = 16 * MiB;

namespace {

class Launch {
public:
  Launch(SarekTask task, int64_t tasks, int64_t stretchCount, const uint64_t *arguments,
         SarekErrorWord &error, Interrupt &interrupt)
      : task(task), arguments(arguments), error(error), interrupt(interrupt),
        stretches(storage.data(), std::clamp<int64_t>(stretchCount, 1, storage.size())) {
    int64_t first = 0, left = std::ssize(stretches);
    for (Stretch &stretch : stretches) {
      stretch.next = first;
      stretch.end = first += (tasks - first) / left--;
    }
  }

  /// Runs tasks until there are none to start, or `shouldStop`. Says whether it stopped.
  bool workUntil(auto shouldStop) {
    size_t own = joined.fetch_add(1, std::memory_order_relaxed);
    for (size_t turn = 0; turn < stretches.size(); ++turn)
      while (step(stretches[(own + turn) % stretches.size()]))
        if (shouldStop())
          return true;
    return false;
  }

  void work() {
    workUntil([] { return false; });
  }

private:
  /// Alone in its pair of cache lines, since it is written for each task.
  struct alignas(128) Stretch {
    int64_t next, end;
  };

  /// Runs the next task of `stretch`, unless there is none to run.
  bool step(Stretch &stretch) {
    constexpr auto relaxed = std::memory_order_relaxed;
    std::atomic_ref failed(error.failed);
    std::atomic_ref next(stretch.next);
    if (failed.load(relaxed) || next.load(relaxed) >= stretch.end)
      return false;
    int64_t ticket = next.fetch_add(1, relaxed);
    if (ticket >= stretch.end)
      return false;
    task(arguments, &error, ticket);
    if (pthread_self() == caller && interrupt.isDue() && interrupt.ask())
      failed = 1;
    return true;
  }

  SarekTask task;
  const uint64_t *arguments;
  SarekErrorWord &error;
  Interrupt &interrupt;
  pthread_t caller = pthread_self();
  std::array<Stretch, 64> storage;
  std::span<Stretch> stretches;
  std::atomic<size_t> joined = 0;
};

} // namespace

static void workOnNewThreads(Launch &launch, int64_t threads) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, workerStackBytes);
  auto help = [](void *shared) -> void * {
    static_cast<Launch *>(shared)->work();
    return nullptr;
  };
  std::vector<pthread_t> helpers;
  pthread_t helper{};
  while (std::ssize(helpers) < threads - 1 &&
         pthread_create(&helper, &attributes, help, &launch) == 0)
    helpers.push_back(helper);
  pthread_attr_destroy(&attributes);

  launch.work();
  for (pthread_t started : helpers)
    pthread_join(started, nullptr);
}

/// oneTBB does not work in a forked child. There, a launch that proves long enough to pay for
/// threads starts its own.
static void workWithoutPool(Launch &launch, int64_t threads) {
  auto enough = std::chrono::steady_clock::now() + std::chrono::microseconds(20 * threads);
  if (launch.workUntil([&] { return std::chrono::steady_clock::now() >= enough; }))
    workOnNewThreads(launch, threads);
}

struct Workers::Pool {
  explicit Pool(unsigned count) : arena(static_cast<int>(count)) {
    // oneTBB stops at the number of cores unless told. The lowest limit in the process wins, so a
    // small count must not set one.
    if (std::cmp_greater(count, tbb::info::default_concurrency()))
      threadLimit.emplace(tbb::global_control::max_allowed_parallelism, count);
  }

  tbb::global_control stackSize{tbb::global_control::thread_stack_size, workerStackBytes};
  std::optional<tbb::global_control> threadLimit;
  tbb::task_arena arena;
};

Workers::Workers(unsigned count) : count(count) {
  if (!isLostToFork(Service::CpuWorkers))
    pool = std::make_unique<Pool>(count);
}

Workers::~Workers() {
  if (isLostToFork(Service::CpuWorkers))
    std::ignore = pool.release();
}

void Workers::run(SarekTask task, int64_t tasks, SarekTaskOrder order, const uint64_t *arguments,
                  SarekErrorWord &error, Interrupt &interrupt) {
  int64_t threads = std::min<int64_t>(count, tasks);
  Launch launch(task, tasks, order == SarekInTurn ? 1 : threads, arguments, error, interrupt);
  if (threads <= 1)
    return launch.work();
#ifdef __SANITIZE_THREAD__
  // The sanitizer cannot see how oneTBB's library orders its threads, and would report that
  // instead.
  return workOnNewThreads(launch, threads);
#endif
  if (isLostToFork(Service::CpuWorkers))
    return workWithoutPool(launch, threads);

  noteStarted(Service::CpuWorkers);
  pool->arena.execute([&] {
    // A caller that is waiting for its last tasks must not take up another caller's launch.
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(
          int64_t(0), threads, [&](int64_t) { launch.work(); }, tbb::simple_partitioner());
    });
  });
}

} // namespace sarek::runtime

void sarekPause() {
  // The awaited task is usually about to finish, but with more threads than cores it may need ours.
  constexpr unsigned spinsPerYield = 64;
  thread_local unsigned spins = 0;
  if (++spins % spinsPerYield == 0)
    return std::this_thread::yield();
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}
