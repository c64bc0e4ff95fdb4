/* Calls smooth.mlir as a library, on whichever device that was compiled for.
 *   sarek-compile smooth.mlir --emit library -o out
 *   cc smooth.c -I out -L out -lsmooth -Wl,-rpath,"$PWD/out" && ./a.out   prints 2 5 3.5 */
#include "smooth.h"

#include <stdio.h>

int main(void) {
  float xs[] = {4, 8, 2}, ys[3];
  smooth_tensor_f32_1d x = {.data = xs, .shape = {3}}, y;

  smooth_error *error = smooth_main(NULL, x, 0.5F, &y);
  if (!error) {
    error = smooth_buffer_read(y.buffer, 0, ys, sizeof ys);
    smooth_buffer_free(y.buffer);
  }
  if (error) {
    fprintf(stderr, "%s\n", error->message);
    smooth_error_free(error);
    return 1;
  }
  printf("%g %g %g\n", ys[0], ys[1], ys[2]);
  return 0;
}
