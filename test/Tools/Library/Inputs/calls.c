/* Calls shapes.mlir and examples/smooth.mlir, each as a library. */
#include "shapes.h"
#include "smooth.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *kind;

static void ok(shapes_error *error) {
  if (error) {
    fprintf(stderr, "%s\n", error->message);
    exit(1);
  }
}

static void fails(shapes_error *error, shapes_error_kind expected, const char *words) {
  assert(error);
  puts(error->message);
  assert(error->kind == expected && strstr(error->message, words));
  shapes_error_free(error);
}

static void *keepsDataOnTheDevice(void *device) {
  enum { count = 50000 };
  float *ones = malloc(count * sizeof *ones), total = 0;
  for (int i = 0; i < count; ++i)
    ones[i] = 1;
  shapes_tensor_f32_1d x = {.data = ones, .shape = {count}};
  for (int step = 0; step < 6; ++step) {
    shapes_buffer *old = x.buffer;
    ok(shapes_scale(device, x, 2, &x));
    shapes_buffer_free(old);
  }
  assert((x.data != NULL) == !strcmp(kind, "cpu") && x.shape[0] == count);
  ok(shapes_sum(device, x, &total));
  assert(total == 64.0F * count && ones[0] == 1);
  shapes_buffer_free(x.buffer);
  free(ones);
  return NULL;
}

static void runsFromThreads(shapes_device *device) {
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i)
    pthread_create(&threads[i], NULL, keepsDataOnTheDevice, device);
  for (int i = 0; i < 4; ++i)
    pthread_join(threads[i], NULL);
}

static void passesAggregates(void) {
  shapes_Point points[] = {{true, 1.5, -3}, {false, 2.5, 4}};
  shapes_Shape circle = {shapes_Shape_Circle, {.Circle = {2}}}, same, placed[2];
  shapes_tensor_Shape_1d all;
  ok(shapes_place(NULL, (shapes_tensor_Point_1d){points, {2}, NULL}, circle, &all, &same));
  ok(shapes_buffer_read(all.buffer, 0, placed, sizeof placed));
  shapes_buffer_free(all.buffer);
  assert(same.tag == shapes_Shape_Circle && same.payload.Circle._0 == 2);
  assert(placed[1].tag == shapes_Shape_At && placed[1].payload.At._0 == 7);
  assert(placed[1].payload.At._1.x == 2.5 && placed[0].payload.At._1.n == -3);
  ok(shapes_place(NULL, (shapes_tensor_Point_1d){NULL, {0}, NULL}, circle, NULL, NULL));

  uint16_t half, brain;
  uint8_t byte;
  ok(shapes_halves(NULL, 1, &half, &brain, &byte));
  assert(half == 0x4170 && brain == 0x402e && byte == 200);
}

static void writesMemRefs(void) {
  int32_t a[] = {1, 2, 3}, b[3];
  shapes_memref_i32_1d host = {a, {3}, NULL}, kept = {NULL, {3}, NULL};
  ok(shapes_add(NULL, host, host));
  assert(a[2] == 6);
  ok(shapes_buffer_new(NULL, sizeof a, &kept.buffer));
  ok(shapes_buffer_write(kept.buffer, 4, a, 4));
  ok(shapes_add(NULL, kept, host));
  ok(shapes_buffer_read(kept.buffer, 0, b, sizeof b));
  assert(b[0] == 2 && b[1] == 6 && b[2] == 6);

  char *address = shapes_buffer_address(kept.buffer);
  assert((address == NULL) == !strcmp(kind, "vulkan"));
  if (address) {
    shapes_memref_i32_1d tail = {NULL, {2}, NULL};
    ok(shapes_buffer_wrap(NULL, address + 4, 8, &tail.buffer));
    ok(shapes_add(NULL, tail, host));
    shapes_buffer_free(tail.buffer);
    ok(shapes_buffer_read(kept.buffer, 0, b, sizeof b));
    assert(b[0] == 2 && b[1] == 8 && b[2] == 10);
  }

  fails(shapes_buffer_read(kept.buffer, 4, b, sizeof b), shapes_error_value, "cannot read");
  kept.shape[0] = 4;
  fails(shapes_add(NULL, kept, host), shapes_error_value, "more than the 12 bytes");
  kept.data = a;
  fails(shapes_add(NULL, kept, host), shapes_error_value, "data that lies elsewhere");
  shapes_buffer_free(kept.buffer);
  shapes_memref_i32_1d first = {a, {1}, NULL};
  if (strcmp(kind, "cpu"))
    fails(shapes_add(NULL, first, host), shapes_error_value, "overlaps");
}

static void reportsErrors(void) {
  int32_t cells[] = {1, 2, 3, 4}, last = 0;
  int64_t at = 5;
  shapes_tensor_i32_2d m = {cells, {2, 2}, NULL};
  shapes_tensor_i64_1d indices = {&at, {1}, NULL};
  shapes_tensor_i32_1d found;
  fails(shapes_gather(NULL, m, indices, &found), shapes_error_index,
        "shapes.mlir:24:10: error: index 5 is out of bounds");
  at = 1;
  ok(shapes_gather(NULL, m, indices, &found));
  ok(shapes_buffer_read(found.buffer, 0, &last, sizeof last));
  assert(last == 4);
  shapes_buffer_free(found.buffer);

  m.shape[0] = 1;
  fails(shapes_gather(NULL, m, indices, NULL), shapes_error_value, "dimension 0 has size 1");
  m.shape[0] = 2, m.shape[1] = -1;
  fails(shapes_gather(NULL, m, indices, NULL), shapes_error_value, "has size -1");
  m.shape[1] = INT64_MAX;
  fails(shapes_gather(NULL, m, indices, NULL), shapes_error_value, "does not fit");
  m.shape[1] = 2, m.data = NULL;
  fails(shapes_gather(NULL, m, indices, NULL), shapes_error_value, "neither data nor a buffer");

  shapes_buffer *huge;
  fails(shapes_buffer_new(NULL, (size_t)1 << 60, &huge), shapes_error_memory, "");
  fails(shapes_buffer_new(NULL, 8, NULL), shapes_error_value, "is null");
  fails(shapes_device_open(NULL, 0, NULL), shapes_error_value, "is null");
  shapes_device *other;
  fails(shapes_device_open("interp", 0, &other), shapes_error_device, "was built for");
}

static void usesASecondLibrary(void) {
  const float xs[] = {4, 8, 2};
  float ys[3];
  smooth_tensor_f32_1d y;
  assert(!smooth_main(NULL, (smooth_tensor_f32_1d){xs, {3}, NULL}, 0.5F, &y));
  assert(!smooth_buffer_read(y.buffer, 0, ys, sizeof ys));
  smooth_buffer_free(y.buffer);
  assert(ys[0] == 2 && ys[1] == 5 && ys[2] == 3.5F);
}

int main(int argc, char **argv) {
  kind = argv[argc - 1];
  runsFromThreads(NULL);
  shapes_device *own;
  ok(shapes_device_open(kind, 2, &own));
  runsFromThreads(own);
  shapes_device_close(own);

  passesAggregates();
  writesMemRefs();
  reportsErrors();
  usesASecondLibrary();
  return 0;
}
