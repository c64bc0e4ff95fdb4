// How the caller of a long run stops it.
#ifndef SAREK_RUNTIME_INTERRUPT_H
#define SAREK_RUNTIME_INTERRUPT_H

#include <cstdint>
#include <ctime>

namespace sarek::runtime {

/// Asks the caller whether to stop, so seldom that the question may be a costly one.
class Interrupt {
public:
  Interrupt() = default;
  Interrupt(bool (*isRequested)(void *), void *context)
      : isRequested(isRequested), context(context) {}

  /// Whether it is time to ask. The first call starts the clock.
  bool isDue() {
    if (!isRequested)
      return false;
    timespec time = {};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
    if (now < next)
      return false;
    bool hasStarted = next != 0;
    next = now + periodMilliseconds;
    return hasStarted;
  }

  bool ask() { return stopped = stopped || isRequested(context); }
  bool hasStopped() const { return stopped; }

private:
  static constexpr int64_t periodMilliseconds = 50;

  bool (*isRequested)(void *) = nullptr;
  void *context = nullptr;
  int64_t next = 0;
  bool stopped = false;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_INTERRUPT_H
