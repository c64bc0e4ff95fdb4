// What every compiled peer shares. A peer is a shared library that defines `run`.
#ifndef SAREK_BENCH_SESSION_H
#define SAREK_BENCH_SESSION_H

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

/// In the device's memory. A scalar is an array of one element, in the host's.
struct Array {
  void *data;
  int64_t bytes;
  int64_t shape[2];
};

struct Call {
  const Array *arguments;
  Array *results;
  int repeat;
};

/// Fills the results, and returns the median time in milliseconds.
extern "C" __attribute__((visibility("default"))) double run(const Call *call);

/// Defined by the Device.h of each kind of peer. An error ends the process.
namespace device {
inline void *allocate(int64_t bytes);
inline void release(void *buffer);
/// What a kernel takes for an array, and the end of its use.
inline void *borrow(const Array &array);
inline void giveBack(const Array &array, void *buffer);
inline void finish();
} // namespace device

/// Keeps all allocating outside the timed part.
class Session {
public:
  explicit Session(const Call *call) : call(*call) {}
  Session(const Session &) = delete;
  ~Session() {
    for (auto [array, buffer] : borrowed)
      device::giveBack(*array, buffer);
    std::for_each(buffers.begin(), buffers.end(), device::release);
  }

  int64_t size(int argument, int dimension = 0) const {
    return call.arguments[argument].shape[dimension];
  }

  template <typename T>
  T scalar(int argument) const {
    return *static_cast<const T *>(call.arguments[argument].data);
  }

  template <typename T = void>
  const T *input(int argument) {
    return static_cast<const T *>(borrow(call.arguments[argument]));
  }

  template <typename T = void>
  T *output(int result) {
    return static_cast<T *>(borrow(call.results[result]));
  }

  template <typename T = void>
  T *scratch(int64_t bytes) {
    return static_cast<T *>(buffers.emplace_back(device::allocate(bytes)));
  }

  /// For a result that turns out shorter than the room that it was given.
  void setLength(int result, int64_t length) { call.results[result].shape[0] = length; }

  /// By the wall clock, from the launch until the results are complete.
  template <typename Launch>
  double time(Launch launch) {
    using Clock = std::chrono::steady_clock;
    launch();
    device::finish();
    std::vector<double> times(call.repeat);
    for (double &milliseconds : times) {
      Clock::time_point start = Clock::now();
      launch();
      device::finish();
      milliseconds = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    }
    std::sort(times.begin(), times.end());
    return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  }

private:
  void *borrow(const Array &array) {
    return borrowed.emplace_back(&array, device::borrow(array)).second;
  }

  Call call;
  std::vector<void *> buffers;
  std::vector<std::pair<const Array *, void *>> borrowed;
};

inline int64_t divideUp(int64_t count, int64_t by) { return (count + by - 1) / by; }

#endif // SAREK_BENCH_SESSION_H
