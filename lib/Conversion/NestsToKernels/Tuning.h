// The numbers by which schedules fit their work to a device. They were measured on an H100, on
// Xeons with AVX-512 and on an EPYC with AVX2, and follow the number of processors, the subgroup
// and the width of vectors.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_TUNING_H
#define SAREK_CONVERSION_NESTSTOKERNELS_TUNING_H

#include "Conversion/Target.h"

#include <algorithm>

namespace sarek {

/// A few rows take turns on the whole device if each has this many points for every row. A turn
/// costs a launch and a wait.
inline constexpr int64_t lengthPerTurn = 1 << 17;

struct GpuTuning {
  explicit GpuTuning(const Target &target) : target(target) {}

  const Target &target;

  // Blocks

  /// Several such blocks fit a processor of any GPU, so one that waits leaves others to run.
  static constexpr unsigned threads = 256;
  /// A tile's threads all wait for its look-back, so there are fewer of them.
  static constexpr unsigned lookBackThreads = 128;
  /// A histogram's block is large, so that fewer copies of its bins are handed on.
  const unsigned histThreads = std::min(512U, target.maxBlockThreads);

  // Filling the device

  /// All that the device holds at once.
  const int64_t residentThreads = int64_t{target.processors} * 2048;
  const int64_t residentBlocks = residentThreads / threads;
  /// With fewer threads than this, one for each row leaves the device mostly idle.
  const int64_t fewestThreads = residentThreads / 16;
  /// Of blocks that each walk a long stretch: enough to even out the last wave, and few enough that
  /// combining their results is quick.
  const int64_t stretchBlocks = residentBlocks * 2;
  /// Three waves of blocks, for the same reasons.
  const int64_t histBlocks = residentThreads / 512 * 3;
  /// The parts of rows are short and uneven in time, so there are more of them.
  const int64_t rowPartBlocks = residentBlocks * 8;
  /// Blocks of short rows would end faster than the device starts them, so each takes many.
  const int64_t shortRowBlocks = residentBlocks * 16;
  /// Of threads that each walk a part of a column: several waves, since fewer may be resident.
  const int64_t columnPartThreads = residentThreads * 4;
  /// A product's large tiles take so many registers that the device holds only these at once.
  const int64_t largeTileThreads = int64_t{target.processors} * threads;
  /// A product with fewer tiles than this is split along its depth, into about as many parts.
  const int64_t productBlocks = int64_t{target.processors} * 2;
  /// Likewise for a folded one, whose blocks are smaller, and which is split along its columns.
  const int64_t foldedBlocks = productBlocks * 3;

  // A thread's share

  /// Enough loads in flight to cover the latency of memory.
  static constexpr unsigned pointsPerThread = 16;
  /// The least that a thread which walks a row asks for at once.
  static constexpr unsigned bytesInFlight = 16;
  /// A map has nothing to amortise, so more points than this only cost registers.
  static constexpr unsigned mapPointsPerThread = 8;
  /// Large tiles make look-back rare, and registers are the largest memory that a block has.
  static constexpr unsigned scanRegisters = 64;
  /// Likewise for a filter's tile, which still leaves room for several blocks a processor.
  static constexpr unsigned filterSharedBytes = 32U << 10;

  // Rows

  /// Threads that walk rows of their own ask the cache for a line each, which limits them past
  /// this.
  static constexpr int64_t longestContiguousForThread = 8;
  static constexpr unsigned fewLanes = 4;
  static constexpr int64_t longestForFewLanes = 24;
  /// These read and write whole sectors of 32 bytes.
  static constexpr unsigned severalLanes = 8;
  static constexpr int64_t longestForSeveralLanes = 128;
  /// A thread's share of a row that stays in registers, in bytes and at most in points.
  static constexpr unsigned heldBytes = 64, mostHeldPoints = 16;
  /// Past these, the next larger team has a point for most of its threads.
  static constexpr int64_t longestForThread = 24, longestForSubgroup = int64_t{4} * threads;
  /// A second launch takes as long as a block does for this many points.
  static constexpr int64_t longestUnsplit = 8192;
  /// Rows of several loops are split only if they are long beside their number. Otherwise a block
  /// for each does better, since it finds some of its row in the cache again.
  static constexpr int64_t longestInOnePass = 1 << 16, lengthPerRowForPasses = 1024;
  /// Each of their parts begins by joining the totals of all, so a row has no more than this many,
  /// and they take this many points unless the device would then not be full.
  static constexpr int64_t mostPassParts = 2048, pointsPerPassPart = 8192;
  /// Loads that a thread has in flight when a block scans a row.
  static constexpr unsigned scanTurns = 4;
  /// Up to this depth, a thread keeps its rows of a folded contraction in registers.
  static constexpr int64_t deepestHeld = 16;
  /// A subgroup that packs a longer row with others would keep its whole block waiting.
  static constexpr int64_t longestPacked = 2048;
  /// Its subgroups end at different times, and a block holds its processor until the last does.
  static constexpr unsigned packedThreads = 64;
  /// Loads that a lane has in flight in packed rows.
  static constexpr unsigned packedTurns = 4;
  /// A part of an uneven row is two turns of a block, unless one thread would then join too many.
  static constexpr int64_t pointsPerPart = 4096, mostParts = 512;
  /// Keeps a thread's partial total small beside what it read.
  static constexpr int64_t fewestPointsPerPartial = 32;
  /// Threads that each write more elements than this fill too little of each sector at a time.
  static constexpr int64_t longestListAlone = 4;
  /// Of the rows that a block then gathers: most of the shared memory that every GPU has.
  static constexpr int64_t listBytes = 15 << 10;
  /// Past this, two radix sorts of all rows beat a sorting network for each.
  static constexpr int64_t longestNetwork = 48;
  /// Of the arrays that pass between stages. A pass over this much hides the cost of its launch.
  static constexpr int64_t batchBytes = 64 << 20;
};

struct CpuTuning {
  explicit CpuTuning(const Target &target) : target(target) {}

  const Target &target;

  // Caches. These are sizes that any recent processor has, so that a program's results, and its
  // entries in the disk cache, do not depend on which one it is.

  static constexpr unsigned lineBytes = 64;
  /// Half of the first level.
  static constexpr unsigned nearBytes = 16U << 10;
  /// Half of the smallest second level, for a chunk that is read twice.
  static constexpr unsigned scratchBytes = 128U << 10;
  /// Past this, scattered writes miss a core's own caches, and are gathered into whole lines.
  static constexpr unsigned scatteredBytes = 4U << 20;
  /// Past this, results will not be found in the last level, and are written past it.
  static constexpr unsigned sharedBytes = 32U << 20;
  /// Runs of memory that a core fetches ahead in at once.
  static constexpr int64_t streams = 16;
  /// Of the arrays that pass between stages, which then stay in the last level.
  static constexpr int64_t batchBytes = 8 << 20;

  // Tasks

  /// Enough to even out the load of many cores.
  static constexpr unsigned tasks = 1024;
  /// Of tasks that each have bins or counts of their own to hand on.
  static constexpr unsigned tasksWithState = 128;
  /// The arithmetic that hides the start of a task.
  static constexpr unsigned leastWork = 1U << 15;
  /// Ctrl-C and idle cores wait for the end of a task.
  static constexpr unsigned mostPoints = 1U << 16;

  // Registers

  /// From this much arithmetic, a point's steps wait for each other for longer than a processor
  /// looks ahead. Registers narrower than a line then work in pairs.
  static constexpr unsigned longChain = 16;
  /// Scattered updates whose places fit the general registers.
  static constexpr unsigned updatesTogether = 4;

  /// Fewer than these leave too much of a vector empty.
  const int64_t fewestLanes = target.vectorBytes / 4 * 3 / 4;
  /// Rows up to this long are quicker one to a lane, even if they fill half a vector.
  static constexpr int64_t longestAcross = 7;
  /// Of uneven rows that gather. Longer ones would pile up rounding errors in one total.
  static constexpr int64_t longestInScalars = 256;
  /// Past this, two radix sorts of all rows beat a sorting network in each lane.
  static constexpr int64_t longestNetwork = 768;
  /// Fewer columns than this leave so many lanes idle that each is better gathered on its own.
  static constexpr int64_t fewestColumns = 3;

  /// A product's totals take 24 of AVX-512's 32 registers, or 12 of AVX2's 16.
  static constexpr int64_t productRows = 6;
  const unsigned productVectors = target.vectorBytes >= 64 ? 4 : 2;
};

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_TUNING_H
