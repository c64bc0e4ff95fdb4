// The threads that share a row on a GPU: one, a few lanes, a subgroup or a whole block. All of them
// run the row's scalar code alike, and they take turns along each loop, so that their accesses
// coalesce. If a row takes few turns, they are straight code, and later loops find what earlier
// ones read or computed in registers. A longer row that is read again is found in the cache.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GPU_TEAM_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GPU_TEAM_H

#include "Conversion/NestsToKernels/FlatLoop.h"
#include "Conversion/NestsToKernels/Gpu/Block.h"
#include "Conversion/NestsToKernels/Rows.h"

namespace sarek {

class Team {
public:
  /// `size` is the block's, or a power of two up to the subgroup's. If there are `turns`, each
  /// loop must need at least half of them in full, and no more than all.
  Team(ThreadBlock &block, unsigned size, unsigned turns = 0);

  /// Whether teams smaller than a subgroup can run these rows side by side.
  static bool fitsFewLanes(const Rows &rows);

  /// The most turns that can be straight code for these rows, or 0.
  static unsigned mostTurns(const Rows &rows);

  /// Unless `isNeeded`, it only keeps the other teams company, and writes nothing.
  void runRow(const Rows &rows, Scalar number, mlir::Value isNeeded = nullptr);
  /// Runs one part of a loop that is cut every `stretch` points, or of a scan only begins it. Every
  /// thread gets all components of its total.
  Values foldPart(const FlatLoop &loop, Scalar part, Scalar stretch);
  /// Runs some points of a scan, given the combination of the `earlier` ones.
  void scan(const FlatLoop &loop, Scalar from, Scalar to, const Values &earlier);
  /// Every thread gets the combination of the team's values, in order.
  Values reduce(const Operator &combine, const Values &mine);

private:
  Values fold(const FlatLoop &loop, Scalar first, Scalar count);
  Values foldTurns(const FlatLoop &loop);

  ThreadBlock &block;
  Emitter &e;
  bool isWholeBlock;
  unsigned size, turns;
  Scalar rank;
};

/// One thread runs `count` points, `stride` apart, and gets all components of their total.
Values foldAlone(Emitter &e, const FlatLoop &loop, Scalar first, Scalar stride, Scalar count);

/// The most threads, up to `wanted`, whose subgroups' values one subgroup can combine.
unsigned largestTeam(unsigned wanted, const Target &target);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GPU_TEAM_H
