// What `fork` does to the runtime. A child has none of its parent's other threads: not the CPU's
// workers, not a GPU driver's, and not one that was holding a lock.
#ifndef SAREK_RUNTIME_FORK_H
#define SAREK_RUNTIME_FORK_H

#include <cstdint>
#include <mutex>

namespace sarek::runtime {

/// While one exists, `fork` waits in other threads. It goes round work that takes locks which a
/// child will need, such as the compiler's.
class ForkDelay {
public:
  ForkDelay();
  ForkDelay(const ForkDelay &) = delete;
  ForkDelay &operator=(const ForkDelay &) = delete;
  ~ForkDelay();
};

/// Guards the CPU's pools. A child always finds it unlocked.
std::mutex &hostPoolMutex();

/// What a child loses, if it was started before the fork.
enum class Service : uint8_t { CpuWorkers = 1, GpuDrivers = 2 };

void noteStarted(Service service);
bool isLostToFork(Service service);

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_FORK_H
