// The CPU's threads.
#ifndef SAREK_RUNTIME_CPU_WORKERS_H
#define SAREK_RUNTIME_CPU_WORKERS_H

#include "Runtime/Interrupt.h"
#include "Runtime/Runtime.h"

#include <memory>

namespace sarek::runtime {

class Workers {
public:
  /// The thread that calls `run` is one of the `count`.
  explicit Workers(unsigned count);
  ~Workers();

  /// Runs tasks 0 to `tasks` - 1, and starts no more once `error` is set, as an interrupt sets
  /// it. Several threads may call this at once.
  ///
  /// In turn, a free thread takes the lowest task that has not started. So a task may wait for an
  /// earlier one, which is running or done, however few threads turn up.
  ///
  /// In any order, each thread first takes a stretch of neighbouring tasks, and then helps with the
  /// others' stretches. What its core fetches ahead is then what it needs next.
  void run(SarekTask task, int64_t tasks, SarekTaskOrder order, const uint64_t *arguments,
           SarekErrorWord &error, Interrupt &interrupt);

private:
  struct Pool;

  unsigned count;
  /// Null if the pool's threads were lost to a fork before this was made.
  std::unique_ptr<Pool> pool;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_CPU_WORKERS_H
