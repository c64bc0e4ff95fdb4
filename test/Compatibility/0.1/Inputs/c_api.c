/* Uses each name in sarek.h: c_api shapes.mlir */
#include <Sarek/sarek.h>
#include <assert.h>
#include <stdio.h>
#include <string.h>

static SarekDevice *device;
static char text[4096];
static SarekSource source = {"shapes.mlir", text, 0};

static SarekProgram *compile(const char *entry, enum SarekCompileFlags flags) {
  SarekProgram *program;
  assert(!sarekCompile(device, &source, NULL, 0, entry, flags, &program));
  return program;
}

static void expect(SarekError *error, SarekErrorKind kind) {
  assert(error && sarekErrorKind(error) == kind);
  sarekReleaseError(error);
}

static void countRelease(void *count) { ++*(int *)count; }
static bool never(void *context) { return context != NULL; }

static void numbers(void) {
  assert(SarekIndexError == 1 && SarekDivisionError == 2 && SarekValueError == 3);
  assert(SarekAssertionError == 4 && SarekMemoryError == 5 && SarekDeviceError == 6);
  assert(SarekCompileError == 7 && SarekInterrupted == 8);
  assert(SarekUnchecked == 1 && SarekNoCache == 2 && sizeof(SarekSlot) == 8);
  assert(SarekTypeBool == 1 && SarekTypeInteger == 2 && SarekTypeUnsigned == 3);
  assert(SarekTypeFloat == 4 && SarekTypeBFloat == 5 && SarekTypeRecord == 6);
  assert(SarekTypeTuple == 7 && SarekTypeVariant == 8 && SarekTypeTensor == 9);
  assert(SarekTypeMemRef == 10);
}

static void ownMemory(void) {
  SarekProgram *program = compile(NULL, SarekNoCache);
  float xs[] = {1, 2};
  int releases = 0;
  SarekSlot slots[4];
  SarekInterrupt interrupt = {.isRequested = never, .context = NULL};
  assert(!sarekIsCached(program));
  assert(!sarekWrapMemory(device, xs, sizeof xs, countRelease, &releases, &slots[0].memory));
  assert(sarekMemoryAddress(slots[0].memory) == xs && sarekMemorySize(slots[0].memory) == 8);
  slots[1].size = 2;
  slots[2].f32 = 3;
  slots[3].i64 = 2;
  assert(!sarekOrderAfterStream(device, NULL));
  assert(!sarekRun(program, slots, 4, NULL, 0, &interrupt));
  assert(!sarekOrderBeforeStream(device, NULL));
  assert(xs[0] == 3 && xs[1] == 6);

  slots[3].i64 = 3;
  SarekError *error = sarekRun(program, slots, 4, NULL, 0, NULL);
  assert(!strcmp(sarekErrorFile(error), "shapes.mlir"));
  assert(sarekErrorLine(error) == 7 && sarekErrorColumn(error) == 10);
  assert(!strcmp(sarekErrorMessage(error), "index 2 is out of bounds for size 2"));
  assert(strstr(sarekErrorText(error), "shapes.mlir:7:10: error: index 2"));
  expect(error, SarekIndexError);

  sarekRetainMemory(slots[0].memory);
  sarekReleaseMemory(slots[0].memory);
  assert(!sarekSynchronize(device) && releases == 0);
  sarekReleaseMemory(slots[0].memory);
  assert(!sarekSynchronize(device) && releases == 1);
  sarekReleaseProgram(program);
}

static void pooledMemory(void) {
  SarekProgram *program = compile("squares", SarekUnchecked);
  const SarekType *array = sarekArgumentType(program, 0);
  assert(sarekTypeKind(array) == SarekTypeTensor && sarekSlotCount(array) == 3);
  assert(sarekTypeRank(array) == 2);
  assert(sarekTypeDimension(array, 0) == -1 && sarekTypeDimension(array, 1) == 2);

  SarekMemory *memory;
  float row[2] = {3, 0};
  assert(!sarekAllocateMemory(device, 8, true, &memory));
  assert(!sarekWriteMemory(memory, 4, row, 4));
  SarekSlot in[] = {{.memory = memory}, {.size = 1}, {.size = 2}}, out[3];
  assert(!sarekRun(program, in, 3, out, 3, NULL));
  assert(!sarekExportMemory(out[0].memory, NULL));
  assert(!sarekReadMemory(out[0].memory, 0, row, 8));
  assert(row[0] == 0 && row[1] == 9 && out[1].size == 1 && out[2].size == 2);
  expect(sarekRun(program, in, 2, out, 3, NULL), SarekValueError);
  sarekReleaseMemory(out[0].memory);
  sarekReleaseMemory(memory);
  sarekReleaseProgram(program);
  expect(sarekAllocateMemory(device, (uint64_t)1 << 60, false, &memory), SarekMemoryError);
}

static void types(void) {
  SarekProgram *program = compile("echo", SarekNoCache);
  assert(sarekArgumentCount(program) == 7 && sarekResultCount(program) == 7);
  const SarekType *point = sarekResultType(program, 0);
  SarekTypeKind kind = sarekTypeKind(point);
  assert(kind == SarekTypeRecord && !strcmp(sarekTypeName(point), "Point"));
  assert(sarekTypeSize(point) == 16 && sarekTypeAlignment(point) == 8);
  assert(sarekPartCount(point) == 2 && !strcmp(sarekPartName(point, 1), "y"));
  assert(sarekPartOffset(point, 1) == 8);
  assert(sarekTypeKind(sarekPartType(point, 1)) == SarekTypeFloat);
  assert(sarekTypeKind(sarekResultType(program, 1)) == SarekTypeVariant);
  assert(sarekTypeKind(sarekResultType(program, 4)) == SarekTypeUnsigned);

  SarekSlot in[] = {{.f32 = 1},   {.f64 = 2}, {.i64 = 1}, {.i64 = 0},
                    {.i1 = true}, {.i8 = -3}, {.i16 = 4}, {.f64 = 5}};
  SarekSlot out[8];
  assert(!sarekRun(program, in, 8, out, 8, NULL));
  assert(out[0].f32 == 1 && out[1].f64 == 2 && out[2].i32 == 1 && out[4].i1);
  assert(out[5].i8 == -3 && out[6].i16 == 4 && out[7].f64 == 5);
  in[4].i1 = false;
  expect(sarekRun(program, in, 8, out, 8, NULL), SarekAssertionError);
  sarekReleaseProgram(program);
}

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  assert(file);
  source.size = fread(text, 1, sizeof text, file);
  fclose(file);

  assert(sarekListDevice(0));
  expect(sarekOpenDevice("cuda:999", 0, &device), SarekDeviceError);
  assert(!sarekOpenDevice("cpu", 2, &device));
  assert(!strcmp(sarekDeviceName(device), "cpu") && *sarekDeviceDescription(device));
  SarekProgram *program;
  expect(sarekCompile(device, &source, NULL, 0, "missing", 0, &program), SarekCompileError);
  numbers();
  ownMemory();
  pooledMemory();
  types();
  sarekReleaseDevice(device);
  return 0;
}
