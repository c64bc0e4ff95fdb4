/* Prints the time at which a library has its first result, in nanoseconds. The input is long
 * enough to start the library's threads. */
#include "smooth.h"

#include <stdio.h>
#include <time.h>

int main(void) {
  static float xs[1 << 18];
  smooth_tensor_f32_1d y;
  if (smooth_main(NULL, (smooth_tensor_f32_1d){.data = xs, .shape = {1 << 18}}, 0.5F, &y))
    return 1;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  printf("%lld\n", now.tv_sec * 1000000000LL + now.tv_nsec);
  return 0;
}
