#include "Runtime/Fork.h"

#include <pthread.h>

#include <atomic>
#include <memory>
#include <shared_mutex>

namespace sarek::runtime {

static std::shared_mutex delays;
static std::mutex hostPools;
static std::atomic<unsigned> started, lost;
/// This thread's delays. Only the outermost takes the lock.
static thread_local unsigned depth = 0;

// A thread cannot wait for itself, and a driver that is starting up may fork to run a program.

static void beforeFork() {
  if (depth == 0)
    delays.lock();
  hostPools.lock();
}

static void inParent() {
  hostPools.unlock();
  if (depth == 0)
    delays.unlock();
}

static void inChild() {
  hostPools.unlock();
  // This lock knows its writer by a thread id, which the child does not share.
  std::construct_at(&delays);
  if (depth > 0)
    delays.lock_shared();
  lost = started.load();
}

[[maybe_unused]] static const int registered = pthread_atfork(beforeFork, inParent, inChild);

ForkDelay::ForkDelay() {
  if (depth++ == 0)
    delays.lock_shared();
}

ForkDelay::~ForkDelay() {
  if (--depth == 0)
    delays.unlock_shared();
}

std::mutex &hostPoolMutex() { return hostPools; }

void noteStarted(Service service) { started |= static_cast<unsigned>(service); }

bool isLostToFork(Service service) { return lost & static_cast<unsigned>(service); }

} // namespace sarek::runtime
