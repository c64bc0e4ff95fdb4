#include "Runtime/CPU/Workers.h"

#include "Runtime/Memory/ByteSize.h"

#include <oneapi/tbb/parallel_for.h>

#include <atomic>
#include <thread>

namespace sarek::runtime {

/// A kernel keeps a whole block's arrays in its frame.
constexpr uint64_t workerStackBytes = 16 * MiB;

Workers::Workers(unsigned count)
    : count(count), stackSize(tbb::global_control::thread_stack_size, workerStackBytes),
      arena(static_cast<int>(count)) {
  // oneTBB stops at the number of cores unless told. The lowest limit in the process wins, so a
  // small count must not set one.
  if (std::cmp_greater(count, tbb::info::default_concurrency()))
    threadLimit.emplace(tbb::global_control::max_allowed_parallelism, count);
}

void Workers::run(SarekTask task, int64_t tasks, const uint64_t *arguments, SarekErrorWord &error) {
  // Alone in its pair of cache lines, since every thread writes it.
  struct alignas(128) {
    std::atomic<int64_t> next = 0;
  } tickets;

  auto claimTasks = [&](int64_t) {
    while (!std::atomic_ref(error.failed).load(std::memory_order_relaxed)) {
      int64_t ticket = tickets.next.fetch_add(1, std::memory_order_relaxed);
      if (ticket >= tasks)
        return;
      task(arguments, &error, ticket);
    }
  };

  int64_t threads = std::min<int64_t>(count, tasks);
  if (threads <= 1)
    return claimTasks(0);
  arena.execute(
      [&] { tbb::parallel_for(int64_t(0), threads, claimTasks, tbb::simple_partitioner()); });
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
