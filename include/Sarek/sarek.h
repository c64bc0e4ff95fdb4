/* Sarek's C interface: compile a program, and run it on a device. It is C99; link with libSarek.
 *
 * Errors. A function that can fail returns null on success, or an error that the caller releases.
 * Its outputs then hold nothing to release. A null pointer that it needs is a SarekValueError; the
 * functions that cannot fail must not be given one.
 *
 * Handles. Each keeps alive what it needs, so they may be released in any order. Releasing null
 * does nothing. A string or a type lives as long as the handle that it came from.
 *
 * Threads. Any thread may use any handle, and several may do so at once.
 *
 * Order. A device does its work in the order that it is asked. On CUDA a function may return while
 * that work goes on, in the legacy default stream of the device's primary context. The calling
 * thread's current context is left as it was.
 *
 * Fork. A child may go on using the CPU. If its parent had opened or listed a GPU, using one gives
 * SarekDeviceError. */
#ifndef SAREK_SAREK_H
#define SAREK_SAREK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct SarekError SarekError;
typedef struct SarekDevice SarekDevice;
/* A buffer: bytes on one device, with no type or shape. */
typedef struct SarekMemory SarekMemory;
/* One function, compiled for one device. */
typedef struct SarekProgram SarekProgram;
typedef struct SarekType SarekType;

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef enum SarekErrorKind {
  SarekIndexError = 1,     /* an index or a slice is out of bounds */
  SarekDivisionError = 2,  /* an integer is divided by zero */
  SarekValueError = 3,     /* sizes that disagree, or another wrong argument */
  SarekAssertionError = 4, /* a cf.assert failed */
  SarekMemoryError = 5,    /* there is no room */
  SarekDeviceError = 6,    /* a device is missing, or its driver failed */
  SarekCompileError = 7,   /* the source is wrong, or the device cannot do what it asks */
  SarekInterrupted = 8     /* a SarekInterrupt stopped the run */
} SarekErrorKind;

SarekErrorKind sarekErrorKind(const SarekError *error);
/* The cause alone: "index 7 is out of bounds for size 3". */
const char *sarekErrorMessage(const SarekError *error);
/* As the tools print it: "file:line:column: error: ...", perhaps with more lines. */
const char *sarekErrorText(const SarekError *error);
/* The place in the source, or the one that its `loc` names. With no place: "", 0 and 0. */
const char *sarekErrorFile(const SarekError *error);
uint32_t sarekErrorLine(const SarekError *error);
uint32_t sarekErrorColumn(const SarekError *error);
void sarekReleaseError(SarekError *error);

/* ---- Devices --------------------------------------------------------------------------------- */

/* The name of each device present, from 0, and then null. GPUs come first. */
const char *sarekListDevice(size_t position);

/* Opens "auto", "cpu", "cuda[:N]", "vulkan[:N]" or "interp". The CPU uses `threads` threads, or one
 * for each core if that is 0. Each call makes a device with its own pool, so open each one once. */
SarekError *sarekOpenDevice(const char *name, uint32_t threads, SarekDevice **device);
void sarekReleaseDevice(SarekDevice *device);

/* In full: "cuda:0" for "cuda" or "auto". */
const char *sarekDeviceName(const SarekDevice *device);
/* For people: "NVIDIA H100 80GB HBM3, sm_90, 132 multiprocessors, 79.2 GiB". */
const char *sarekDeviceDescription(const SarekDevice *device);

/* Waits for all of the device's work, and calls the release callbacks that were waiting for it. */
SarekError *sarekSynchronize(SarekDevice *device);

/* `stream` is a CUstream of the device's primary context. Neither function waits. They do nothing
 * for the legacy default stream (null or 1), or on a device that is not CUDA. */

/* The device's later work comes after what `stream` holds so far. */
SarekError *sarekOrderAfterStream(SarekDevice *device, void *stream);
/* The device's work so far comes before what `stream` is given later. */
SarekError *sarekOrderBeforeStream(SarekDevice *device, void *stream);

/* ---- Memory ---------------------------------------------------------------------------------- */

/* From the device's pool, at a multiple of 256 bytes. */
SarekError *sarekAllocateMemory(SarekDevice *device, uint64_t bytes, bool zeroed,
                                SarekMemory **memory);

/* Uses the caller's memory with no copy: a host address for "cpu" and "interp", or a device address
 * for CUDA. Vulkan cannot. It need only be aligned as the elements that it is used for.
 *
 * `release(context)`, unless null, is called once no reference is left and the device's work on the
 * memory is done. That happens inside a call of this interface, on any thread, with no lock held;
 * at the latest in the next sarekSynchronize. It is not called if this function fails. */
SarekError *sarekWrapMemory(SarekDevice *device, void *address, uint64_t bytes,
                            void (*release)(void *context), void *context, SarekMemory **memory);

void sarekRetainMemory(SarekMemory *memory);
/* Never waits for the device, or for another thread's run. */
void sarekReleaseMemory(SarekMemory *memory);

uint64_t sarekMemorySize(const SarekMemory *memory);
/* A host address, a CUDA device address, or null on Vulkan. */
void *sarekMemoryAddress(const SarekMemory *memory);

/* Readies memory for another library's use. `stream` is ordered as by sarekOrderBeforeStream. Once
 * the memory is released, it is reused only after what every stream holds by then. */
SarekError *sarekExportMemory(SarekMemory *memory, void *stream);

/* These come after the device's earlier work, and are done with `host` when they return. */
SarekError *sarekReadMemory(SarekMemory *memory, uint64_t offset, void *host, uint64_t bytes);
SarekError *sarekWriteMemory(SarekMemory *memory, uint64_t offset, const void *host,
                             uint64_t bytes);

/* ---- Programs -------------------------------------------------------------------------------- */

/* MLIR text in UTF-8, or bytecode. `name` is the file that errors name. */
typedef struct SarekSource {
  const char *name;
  const void *bytes;
  size_t size;
} SarekSource;

enum SarekCompileFlags {
  SarekUnchecked = 1, /* drops the per-element checks */
  SarekNoCache = 2    /* neither reads nor writes the disk cache */
};

/* Compiles the function `entry`, or "main" if that is null. `libraries` add intrinsics, as
 * `--library` does. The sources are copied. Each kernel is compiled on its first launch, so a run
 * may give SarekCompileError too. */
SarekError *sarekCompile(SarekDevice *device, const SarekSource *source,
                         const SarekSource *libraries, size_t libraryCount, const char *entry,
                         uint32_t flags, SarekProgram **program);
/* May wait for the device. */
void sarekReleaseProgram(SarekProgram *program);

/* Whether all of its code so far came from the disk cache. */
bool sarekIsCached(const SarekProgram *program);

size_t sarekArgumentCount(const SarekProgram *program);
size_t sarekResultCount(const SarekProgram *program);
/* Null past the last. */
const SarekType *sarekArgumentType(const SarekProgram *program, size_t position);
const SarekType *sarekResultType(const SarekProgram *program, size_t position);

/* ---- Types ----------------------------------------------------------------------------------- */

typedef enum SarekTypeKind {
  SarekTypeBool = 1,     /* i1: a byte that holds 0 or 1 */
  SarekTypeInteger = 2,  /* i8 to i64, and index */
  SarekTypeUnsigned = 3, /* an integer where the function says {sarek.unsigned} */
  SarekTypeFloat = 4,    /* f16, f32 and f64 */
  SarekTypeBFloat = 5,   /* bf16 */
  SarekTypeRecord = 6,
  SarekTypeTuple = 7,
  SarekTypeVariant = 8, /* an int32_t tag, which counts the cases from 0, and then a union */
  SarekTypeTensor = 9,
  SarekTypeMemRef = 10
} SarekTypeKind;

SarekTypeKind sarekTypeKind(const SarekType *type);
/* Of a record or a variant; otherwise "". */
const char *sarekTypeName(const SarekType *type);
/* C's sizeof and alignof. For an array, those of its element. */
uint64_t sarekTypeSize(const SarekType *type);
uint64_t sarekTypeAlignment(const SarekType *type);

/* The parts of a record or a tuple are its fields. Those of a variant are its cases, each a tuple.
 * An array's one part is its element. Past the last, these give null and 0. */
size_t sarekPartCount(const SarekType *type);
const SarekType *sarekPartType(const SarekType *type, size_t position);
const char *sarekPartName(const SarekType *type, size_t position);
/* From the start of `type`. */
uint64_t sarekPartOffset(const SarekType *type, size_t position);

/* 0 unless it is an array. */
size_t sarekTypeRank(const SarekType *type);
/* The size that the type states, or -1 for `?`. */
int64_t sarekTypeDimension(const SarekType *type, size_t dimension);

/* ---- Running --------------------------------------------------------------------------------- */

/* Values lie in consecutive slots. A scalar, a record or a variant is its C bytes, in as many slots
 * as they need. An array is its `memory`, then a `size` for each dimension; it is dense and
 * row-major, from the start of the memory. */
typedef union SarekSlot {
  int64_t i64;
  int32_t i32;
  int16_t i16; /* also the bits of an f16 or a bf16 */
  int8_t i8;
  bool i1;
  double f64;
  float f32;
  SarekMemory *memory;
  int64_t size;
} SarekSlot;

/* How many slots a value takes. */
size_t sarekSlotCount(const SarekType *type);

/* A run that lasts calls `isRequested(context)` on the calling thread about every 50 ms, between
 * launches or between chunks on the CPU, and stops if it returns true. A short run never does. */
typedef struct SarekInterrupt {
  bool (*isRequested)(void *context);
  void *context;
} SarekInterrupt;

/* Runs the program. The counts are of slots. `interrupt` may be null.
 *
 * Arguments are borrowed, and may overlap. A memref is written in place. A tensor is never written,
 * and is read as it was when the run began. Each array in `results` comes with a reference to
 * release. A tensor result shares its memory with nothing; a memref result may be an argument.
 *
 * The call that causes an error is the one that returns it, and leaves the program and the device
 * usable. On CUDA it waits for the device only if it launched a kernel that can fail a check or
 * prints, or if the host needs a value, such as a scalar result. */
SarekError *sarekRun(SarekProgram *program, const SarekSlot *arguments, size_t argumentSlots,
                     SarekSlot *results, size_t resultSlots, const SarekInterrupt *interrupt);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* SAREK_SAREK_H */
