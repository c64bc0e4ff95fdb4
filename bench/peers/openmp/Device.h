// The CPU's side of a session, and what the peers in C++ with OpenMP share.
#ifndef SAREK_BENCH_OPENMP_DEVICE_H
#define SAREK_BENCH_OPENMP_DEVICE_H

#include "../Session.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <math.h>
#include <omp.h>
#include <sys/mman.h>

// glibc's vector functions are good to 4 ULP, which Sarek also promises. Its headers offer them
// only with -ffast-math, which allows much more.
extern "C" {
__attribute__((simd("notinbranch"))) float erff(float) noexcept;
__attribute__((simd("notinbranch"))) float expf(float) noexcept;
__attribute__((simd("notinbranch"))) float logf(float) noexcept;
}

/// In huge pages, each first touched by the thread that a static schedule gives it to.
inline void *device::allocate(int64_t bytes) {
  constexpr int64_t page = 2 << 20;
  int64_t pages = divideUp(bytes, page);
  auto *buffer = static_cast<char *>(std::aligned_alloc(page, pages * page));
  if (!buffer) {
    std::perror("cannot allocate");
    std::_Exit(1);
  }
  madvise(buffer, pages * page, MADV_HUGEPAGE);
#pragma omp parallel for schedule(static)
  for (int64_t i = 0; i < pages; ++i)
    std::memset(buffer + i * page, 0, page);
  return buffer;
}

inline void device::release(void *buffer) { std::free(buffer); }

inline void *device::borrow(const Array &array) { return array.data; }
inline void device::giveBack(const Array &, void *) {}

inline void device::finish() {}

/// A few arrays of this many elements fit in a core's own cache.
constexpr int64_t blockLength = 1 << 15;

/// A scan that reads memory once. In each round, every thread calls `summarize(begin, end)` on one
/// block, and then, while that block is in its cache, `complete(begin, end, allThatCameBefore)`.
template <typename T, typename Combine, typename Summarize, typename Complete>
void scanInBlocks(int64_t n, T neutral, Combine combine, Summarize summarize, Complete complete) {
  // Rounds take turns with two rows, so one barrier in each is enough.
  std::vector<T> summaries(2 * omp_get_max_threads());
#pragma omp parallel
  {
    int threads = omp_get_num_threads(), me = omp_get_thread_num();
    T carry = neutral;
    for (int64_t round = 0; round < divideUp(n, threads * blockLength); ++round) {
      int64_t begin = std::min((round * threads + me) * blockLength, n);
      int64_t end = std::min(begin + blockLength, n);
      T *row = &summaries[round % 2 * threads];
      row[me] = summarize(begin, end);
#pragma omp barrier
      for (int thread = 0; thread < threads; ++thread) {
        if (thread == me)
          complete(begin, end, carry);
        carry = combine(carry, row[thread]);
      }
    }
  }
}

#endif // SAREK_BENCH_OPENMP_DEVICE_H
