/* Compiles a program from text and runs it, through the C API: weigh [DEVICE] */
#include <Sarek/sarek.h>

#include <stdio.h>
#include <stdlib.h>

static const char text[] =
    "func.func @main(%xs: tensor<?xf32>, %weights: tensor<?xf32>) -> tensor<?xf32> {\n"
    "  %zero = arith.constant 0.0 : f32\n"
    "  %terms = arith.mulf %xs, %weights : tensor<?xf32>\n"
    "  %sums = sarek.scan ins(%terms : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {\n"
    "    %sum = arith.addf %l, %r : f32\n"
    "    sarek.yield %sum : f32\n"
    "  }\n"
    "  return %sums : tensor<?xf32>\n"
    "}\n";

static void check(SarekError *error) {
  if (!error)
    return;
  fprintf(stderr, "%s\n", sarekErrorText(error));
  exit(1);
}

static SarekMemory *copyTo(SarekDevice *device, const void *host, size_t bytes) {
  SarekMemory *memory;
  check(sarekAllocateMemory(device, bytes, false, &memory));
  check(sarekWriteMemory(memory, 0, host, bytes));
  return memory;
}

int main(int argc, char **argv) {
  SarekDevice *device;
  check(sarekOpenDevice(argc > 1 ? argv[1] : "auto", 0, &device));
  SarekSource source = {"weigh.mlir", text, sizeof text - 1};
  SarekProgram *program;
  check(sarekCompile(device, &source, NULL, 0, "main", 0, &program));

  /* An array takes a slot for its memory, and one for each size. */
  float xs[] = {1, 2, 3, 4}, weights[] = {0.5F, 2, 1, 0.25F}, sums[4];
  SarekSlot arguments[] = {{.memory = copyTo(device, xs, sizeof xs)},
                           {.size = 4},
                           {.memory = copyTo(device, weights, sizeof weights)},
                           {.size = 4}};
  SarekSlot results[2];
  check(sarekRun(program, arguments, 4, results, 2, NULL));
  check(sarekReadMemory(results[0].memory, 0, sums, sizeof sums));
  sarekReleaseMemory(results[0].memory);
  printf("running sums: %g %g %g %g\n", sums[0], sums[1], sums[2], sums[3]);

  /* A failed check is an error like any other. */
  arguments[3].size = 3;
  SarekError *error = sarekRun(program, arguments, 4, results, 2, NULL);
  if (!error)
    return 1;
  printf("with a weight missing: line %u: %s\n", sarekErrorLine(error), sarekErrorMessage(error));
  sarekReleaseError(error);

  sarekReleaseMemory(arguments[0].memory);
  sarekReleaseMemory(arguments[2].memory);
  sarekReleaseProgram(program);
  sarekReleaseDevice(device);
  return 0;
}
