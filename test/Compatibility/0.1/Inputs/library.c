/* Uses each name in the header of a compiled library. */
#include "shapes.h"
#include <assert.h>
#include <string.h>

static void expect(shapes_error *error, shapes_error_kind kind) {
  assert(error && error->kind == kind && strstr(error->message, "error: "));
  shapes_error_free(error);
}

static void arrays(shapes_device *device) {
  float xs[] = {1, 2};
  shapes_memref_f32_1d x = {.data = xs, .shape = {2}};
  assert(!shapes_main(NULL, x, 3, 2) && xs[1] == 6);

  shapes_tensor_f32_2d wrapped = {.shape = {1, 2}}, own = {.shape = {1, 2}}, y;
  assert(!shapes_buffer_wrap(device, xs, sizeof xs, &wrapped.buffer));
  assert(shapes_buffer_address(wrapped.buffer) == xs);
  shapes_buffer_free(wrapped.buffer);

  shapes_buffer *buffer;
  assert(!shapes_buffer_new(device, sizeof xs, &buffer));
  assert(!shapes_buffer_write(buffer, 4, xs, 4));
  own.buffer = buffer;
  assert(!shapes_squares(device, own, &y) && y.shape[0] == 1 && y.data[1] == 9);
  assert(!shapes_buffer_read(y.buffer, 0, xs, sizeof xs) && xs[0] == 0 && xs[1] == 9);
  shapes_buffer_free(y.buffer);

  expect(shapes_main(NULL, x, 3, 3), shapes_error_index);
  own.shape[1] = 3;
  expect(shapes_squares(device, own, &y), shapes_error_value);
  shapes_buffer_free(buffer);
  expect(shapes_buffer_new(device, (size_t)1 << 60, &buffer), shapes_error_memory);
}

static void aggregates(void) {
  shapes_Point p = {.x = 1, .y = 2}, q;
  shapes_Shape s = {.tag = shapes_Shape_Circle, .payload.Circle._0 = 3}, t;
  shapes_tup_bool_bfloat16 pair = {._0 = true, ._1 = 0x3f80}, same;
  uint8_t byte;
  assert(!shapes_echo(NULL, p, s, pair, true, -1, 0, 0, &q, &t, &same, NULL, &byte, NULL, NULL));
  assert(q.y == 2 && t.tag != shapes_Shape_Empty && t.payload.Circle._0 == 3);
  assert(same._0 && same._1 == 0x3f80 && byte == 255);
  expect(shapes_echo(NULL, p, s, pair, false, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
         shapes_error_assertion);
}

int main(void) {
  shapes_device *device;
  int32_t quotient;
  expect(shapes_device_open("cuda", 0, &device), shapes_error_device);
  assert(!shapes_device_open("cpu", 2, &device));
  assert(!shapes_divide(device, 7, 2, &quotient) && quotient == 3);
  expect(shapes_divide(device, 7, 0, &quotient), shapes_error_division);
  arrays(device);
  aggregates();
  shapes_device_close(device);
  return 0;
}
