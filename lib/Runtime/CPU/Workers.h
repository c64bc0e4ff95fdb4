// The CPU's threads.
#ifndef SAREK_RUNTIME_CPU_WORKERS_H
#define SAREK_RUNTIME_CPU_WORKERS_H

#include "Runtime/Runtime.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <optional>

namespace sarek::runtime {

class Workers {
public:
  /// The thread that calls `run` is one of the `count`.
  explicit Workers(unsigned count);

  /// Runs tasks 0 to `tasks` - 1, and starts no more once `error` is set.
  ///
  /// A free thread takes the lowest task that has not started. So a task may wait for an earlier
  /// one, which is running or done, however few threads turn up.
  void run(SarekTask task, int64_t tasks, const uint64_t *arguments, SarekErrorWord &error);

private:
  unsigned count;
  tbb::global_control stackSize;
  std::optional<tbb::global_control> threadLimit;
  tbb::task_arena arena;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_CPU_WORKERS_H
