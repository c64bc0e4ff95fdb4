/* What compiled host code and kernels see of the runtime. It is plain C, and needs neither LLVM nor
 * MLIR.
 *
 * Values cross this interface in 8-byte slots. A scalar fills the low bytes of one, and the rest is
 * unspecified. A function that returns bool returns false once the run has failed, and the caller
 * then returns at once: the runtime frees what the run still holds. */
#ifndef SAREK_RUNTIME_RUNTIME_H
#define SAREK_RUNTIME_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One run of a program. */
typedef struct SarekCall SarekCall;

/* Reference-counted device memory. What sarekAllocate gives starts at a multiple of 256; an
 * argument may be aligned only as its elements are. */
typedef struct SarekBuffer SarekBuffer;

/* A failed check. A site is a row of the program's table of places and messages, from 0. */
typedef struct SarekFailure {
  int64_t sitePlusOne; /* 0 until a check fails */
  int64_t details[4];
} SarekFailure;

/* Lives on the device. The thread that changes `failed` from 0 fills `failure`, which the host can
 * read with no copy. */
typedef struct SarekErrorWord {
  uint32_t failed;
  SarekFailure *failure;
} SarekErrorWord;

/* A compiled program. An array is a slot with its SarekBuffer, then a slot for each size, and is
 * dense and row-major. Arguments are borrowed; each result comes with a reference. */
typedef bool (*SarekEntry)(SarekCall *call, const uint64_t *arguments, uint64_t *results);

/* One task of a kernel compiled for the CPU. A CUDA kernel takes its arguments as parameters
 * instead, followed by the error word and three int64_t: the block at which this piece of the grid
 * starts along x, y and z. */
typedef void (*SarekTask)(const uint64_t *arguments, SarekErrorWord *error, int64_t task);

/* Tasks that start in turn may wait for those before them. The others are shared out faster. */
enum SarekTaskOrder { SarekInTurn = 1, SarekInAnyOrder = 2 };

enum SarekAllocationFlags {
  SarekZeroed = 1,
  SarekHostVisible = 2, /* small, written by kernels and read by the host */
};

/* Returns null on failure. `bytes` may be 0; UINT64_MAX stands for a size that overflowed. */
SarekBuffer *sarekAllocate(SarekCall *call, uint64_t bytes, uint32_t flags, int32_t site);
void *sarekAddress(SarekBuffer *buffer);
void sarekRetain(SarekBuffer *buffer);
void sarekRelease(SarekBuffer *buffer);
/* Whether it has more than one reference. The caller of a program holds one to each argument. */
bool sarekIsShared(const SarekBuffer *buffer);

/* Transfers take effect in program order. A read waits for earlier launches, and sees their
 * failures. */
bool sarekRead(SarekCall *call, void *host, const void *device, uint64_t bytes);
bool sarekWrite(SarekCall *call, void *device, const void *host, uint64_t bytes);

/* Runs a kernel, by its number in the program, over a grid of any size: blocks on a GPU. The CPU
 * runs x tasks, in the SarekTaskOrder y. It may return before the kernel ends. */
bool sarekLaunch(SarekCall *call, int32_t kernel, int64_t x, int64_t y, int64_t z,
                 const uint64_t *arguments, int32_t argumentCount, int32_t site);

/* Looks for an interrupt, or for a launch that has failed. */
bool sarekPoll(SarekCall *call);

/* The threads that run tasks on the CPU. */
int64_t sarekWorkerCount(const SarekCall *call);

/* Reports a failed check in host code, unless an earlier launch has failed. */
void sarekFail(SarekCall *call, const SarekFailure *failure);

/* Called by a CPU task that is waiting for another, to let it run. */
void sarekPause(void);

#ifdef __cplusplus
}
#endif

#endif /* SAREK_RUNTIME_RUNTIME_H */
