// Rows on a GPU. The host gives each row to a team whose size suits its length, or splits them if
// they are too few to fill the device.
#include "Conversion/NestsToKernels/Gpu/SplitRows.h"
#include "Conversion/NestsToKernels/Gpu/UnevenRows.h"
#include "Conversion/NestsToKernels/Versions.h"

using namespace mlir;
using namespace sarek;

static void scheduleBlocks(Launcher &launcher, const Rows &rows, unsigned wanted,
                           unsigned turns = 0) {
  const unsigned threads = largestTeam(wanted, launcher.target);
  launcher.as("a block for each row").grid(rows.count, threads, [&] {
    ThreadBlock block(launcher.e, launcher.target, threads);
    Team(block, threads, turns).runRow(rows, block.id);
  });
}

static void scheduleLanes(Launcher &launcher, const Rows &rows, unsigned lanes,
                          unsigned turns = 0) {
  Emitter &e = launcher.e;
  const unsigned threads = std::min(GpuTuning::threads, launcher.target.maxBlockThreads);
  const unsigned rowsPerBlock = threads / lanes,
                 rowsPerSubgroup = launcher.target.subgroupSize / lanes;
  launcher.as(rowsPerSubgroup == 1 ? "a subgroup for each row" : "a few lanes for each row");
  if (lanes == 1)
    launcher.as("a thread for each short row");
  Scalar groups = e(rows.count).ceilDiv(rowsPerBlock), blocks = groups;
  if (rowsPerSubgroup > 1)
    blocks = groups.min(launcher.gpu.shortRowBlocks);
  launcher.grid(blocks, threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    Scalar start = block.id * rowsPerBlock + block.subgroup * rowsPerSubgroup;
    if (rowsPerSubgroup == 1)
      return e.when(start < rows.count, [&] { Team(block, lanes, turns).runRow(rows, start); });
    e.loop(start, rows.count, blocks * rowsPerBlock, [&](Scalar first) {
      // A subgroup's spare teams join its shuffles by going through the last row again.
      Scalar row = first + block.lane.floorDiv(lanes);
      Team(block, lanes, turns).runRow(rows, row.min(e(rows.count) - 1), row < rows.count);
    });
  });
}

/// Whether teams of several threads can keep these rows in registers.
static bool teamsCanHold(const Rows &rows, const Target &target) {
  return rows.isContiguous && target.subgroupSize >= GpuTuning::severalLanes &&
         Team::mostTurns(rows) != 0;
}

/// For each power of two, a team that holds rows of up to that length, and of over half of it.
static void addHoldingVersions(Versions &versions, Launcher &launcher, const Rows &rows) {
  const unsigned subgroup = launcher.target.subgroupSize, mostTurns = Team::mostTurns(rows);
  // A huge block is slow to fill, which pays only if it spares a second reading of the row.
  const unsigned mostThreads = largestTeam(
      rows.canSplit ? GpuTuning::threads : launcher.target.maxBlockThreads, launcher.target);
  Scalar length = launcher.e(rows.length);
  // Threads with short rows of their own read them well, but not more than once, nor write them.
  const unsigned longestAlone = GpuTuning::longestContiguousForThread / (rows.canSplit ? 1 : 2);
  const unsigned longestOfAll = teamsCanHold(rows, launcher.target)
                                    ? mostThreads * mostTurns
                                    : std::min(longestAlone, mostTurns);
  for (unsigned longest = 2; longest <= longestOfAll; longest *= 2) {
    // Up to a subgroup, more lanes read longer stretches. Past it, they only add to a meeting.
    unsigned team = std::max({std::clamp(longest / 4, GpuTuning::fewLanes, GpuTuning::severalLanes),
                              std::min(longest / 8, subgroup), longest / mostTurns});
    if (longest <= longestAlone)
      team = 1;
    auto *schedule = team > subgroup ? scheduleBlocks : scheduleLanes;
    versions.add((length > (longest == 2 ? 0 : longest / 2)) & (length <= longest),
                 [=, &launcher, &rows] { schedule(launcher, rows, team, longest / team); });
  }
}

void sarek::scheduleGpuRows(Launcher &launcher, const Rows &rows,
                            function_ref<void()> oneThreadEach) {
  Emitter &e = launcher.e;
  if (!rows.length)
    return scheduleUnevenRows(launcher, rows);

  const GpuTuning &gpu = launcher.gpu;
  const unsigned subgroup = launcher.target.subgroupSize;
  Scalar count = e(rows.count), length = e(rows.length);
  Versions versions;
  addHoldingVersions(versions, launcher, rows);
  const bool holdsRows = teamsCanHold(rows, launcher.target);
  if (!holdsRows && rows.isContiguous && Team::fitsFewLanes(rows))
    for (auto [lanes, longest] : {std::pair(GpuTuning::fewLanes, GpuTuning::longestForFewLanes),
                                  {GpuTuning::severalLanes, GpuTuning::longestForSeveralLanes}})
      if (lanes < subgroup)
        versions.add((length > GpuTuning::longestContiguousForThread) & (length <= longest),
                     [&, lanes] { scheduleLanes(launcher, rows, lanes); });
  // Threads that read in step with their neighbours do well on rows of any length.
  if (!rows.isContiguous && rows.canSplit)
    versions.add((length >= GpuTuning::fewestPointsPerPartial * 8) & (count >= 8) &
                     (count <= gpu.residentThreads / 4),
                 [&] { splitAmongThreads(launcher, rows); });
  Scalar isShort = length <= GpuTuning::longestForThread;
  versions.add(rows.isContiguous ? isShort : isShort | (count >= gpu.fewestThreads), oneThreadEach);
  if (!holdsRows)
    versions.add(length <= GpuTuning::longestForSubgroup,
                 [&] { scheduleLanes(launcher, rows, subgroup); });

  if (rows.canSplitEachLoop && !rows.canSplit)
    versions.add((length > GpuTuning::longestInOnePass) &
                     (length.floorDiv(GpuTuning::lengthPerRowForPasses) >= count),
                 [&] { splitEachLoop(launcher, rows); });
  Scalar fillsDevice = count >= gpu.residentBlocks;
  // Fewer, larger blocks leave more of each long row in the cache for its next loop.
  if (rows.canSplit || !holdsRows)
    versions.add(rows.canSplit ? fillsDevice | (length <= GpuTuning::longestUnsplit) : fillsDevice,
                 [&] { scheduleBlocks(launcher, rows, GpuTuning::threads); });
  if (rows.canSplit)
    versions.add(nullptr, [&] { splitAmongBlocks(launcher, rows); });
  else
    versions.add(nullptr, [&] { scheduleBlocks(launcher, rows, launcher.target.maxBlockThreads); });
  versions.scheduleFirstThatSuits(e);
}
