// Rows on a GPU. A *team*, which is a subgroup or a whole block, takes a row: all of its threads
// run the row's scalar code alike, and they take turns along each loop, so that their accesses
// coalesce. A row that is read again is found in the cache.
//
// If lengths differ from row to row, as in a sparse matrix, a block takes as many rows as it has
// threads. Each thread does its own if it is short, and the longer ones go to teams.
#include "Conversion/NestsToKernels/Rows.h"
#include "Conversion/NestsToKernels/FlatLoop.h"
#include "Conversion/NestsToKernels/Gpu/Block.h"
#include "Conversion/NestsToKernels/Sequential.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace sarek;

/// Runs `count` points, `stride` apart, and gives their combined contributions.
static Values runPoints(Emitter &e, const FlatLoop &loop, Scalar first, unsigned stride,
                        unsigned count) {
  Values indices;
  for (unsigned turn = 0; turn < count; ++turn)
    indices.push_back(first + turn * stride);
  SmallVector<Values> contributions;
  for (auto [index, begun] : llvm::zip(indices, loop.beginTogether(e, indices))) {
    loop.finish(e, index, begun.carried);
    contributions.push_back(begun.contribution);
  }
  return combineAsTree(contributions, [&](const Values &left, const Values &right) {
    return loop.combine(e, left, right);
  });
}

/// Folds the points `rank`, `rank + stride` and so on. LLVM overlaps the loads of successive
/// points, but not across checks, so a loop that has some takes `together` points at once.
static Values foldPoints(Emitter &e, const FlatLoop &loop, Scalar rank, unsigned stride,
                         unsigned together) {
  constexpr unsigned cheapArithmetic = 64;
  auto pair = [&](const Values &left, const Values &right) { return loop.combine(e, left, right); };
  auto foldGroups = [&](Scalar end, unsigned count) {
    return foldInBlocks(e, rank, end, int64_t{stride} * count, loop.combine.neutral(), pair,
                        [&](Scalar first, const Values &before) {
                          return pair(before, runPoints(e, loop, first, stride, count));
                        });
  };
  if (!loop.cost.mayFail || loop.cost.hasLoop || loop.cost.arithmetic > cheapArithmetic)
    return foldGroups(e(loop.size), 1);
  Scalar grouped = e(loop.size) - e(loop.size).mod(stride * together);
  return e.loop(grouped + rank, loop.size, stride, foldGroups(grouped, together),
                [&](Scalar i, const Values &before) {
                  return pair(before, runPoints(e, loop, i, stride, 1));
                });
}

namespace {

class Team {
public:
  Team(ThreadBlock &block, bool isWholeBlock)
      : block(block), e(block.e), isWholeBlock(isWholeBlock),
        size(isWholeBlock ? block.threads : block.subgroupSize),
        rank(isWholeBlock ? block.thread : block.lane) {}

  void runRow(const Rows &rows, Scalar number) {
    rows.emit(e, number, rank.eq(0), [&](FusedOp along) { return run(FlatLoop(along)); });
  }

private:
  Values run(const FlatLoop &loop) {
    const Operator &combine = loop.combine;
    if (loop.kind == FlatLoop::Kind::Scan) {
      scan(loop);
      return {};
    }
    if (combine.isCommutative())
      return loop.resultsFrom(
          reduce(combine, foldPoints(e, loop, rank, size, isWholeBlock ? 8 : 4)));

    // To keep the order, the team meets after each turn.
    auto pair = [&](const Values &left, const Values &right) { return combine(e, left, right); };
    auto turn = [&](Scalar first, const Values &before) {
      Values mine = e.choose(
          first + rank < loop.size, [&] { return runPoints(e, loop, first + rank, size, 1); },
          [&] { return combine.neutral(); });
      return pair(before, reduce(combine, mine));
    };
    return loop.resultsFrom(
        foldInBlocks(e, e.index(0), e(loop.size), size, combine.neutral(), pair, turn));
  }

  /// Every thread gets the combination of the team's values, in order.
  Values reduce(const Operator &combine, const Values &mine) {
    if (mine.empty())
      return {};
    Values total = block.reduceSubgroup(combine, mine, block.subgroupSize);
    if (isWholeBlock) {
      total = block.reduceAcrossSubgroups(combine, total);
      block.barrier();
    }
    return block.broadcast(total, 0);
  }

  void scan(const FlatLoop &loop) {
    const Operator &combine = loop.combine;
    e.loop(0, loop.size, size, combine.neutral(), [&](Scalar first, Values before) {
      Scalar i = first + rank, inside = i < loop.size;
      FlatLoop::Begun point = loop.beginIfInside(e, i);
      Values scanned = block.scanSubgroup(combine, point.contribution, block.subgroupSize);
      Values total = block.broadcast(scanned, block.subgroupSize - 1), start = before;
      if (isWholeBlock) {
        Values ofSubgroups = block.scanSubgroup(
            combine, block.gatherFromSubgroups(total, 0, combine.neutral()), block.subgroups);
        block.barrier();
        total = block.broadcast(ofSubgroups, block.subgroups - 1);
        start =
            combine(e, before,
                    block.broadcast(block.shiftUp(ofSubgroups, combine.neutral()), block.subgroup));
      }
      Values inclusive = combine(e, start, scanned), exclusive = block.shiftUp(inclusive, start);
      e.when(inside, [&] { loop.finish(e, i, point.carried, inclusive, exclusive); });
      return combine(e, before, total);
    });
  }

  ThreadBlock &block;
  Emitter &e;
  bool isWholeBlock;
  unsigned size;
  Scalar rank;
};

} // namespace

/// One subgroup must be able to combine a value from each of a block's subgroups.
static unsigned blockOf(unsigned threads, const Target &target) {
  return std::min({threads, target.subgroupSize * target.subgroupSize, target.maxBlockThreads});
}

static void scheduleTeams(Launcher &launcher, const Rows &rows, unsigned threads,
                          bool isWholeBlock) {
  Emitter &e = launcher.e;
  threads = blockOf(threads, launcher.target);
  unsigned rowsPerBlock = isWholeBlock ? 1 : threads / launcher.target.subgroupSize;
  launcher.as(isWholeBlock ? "a block for each row" : "a subgroup for each row");
  launcher.grid(e(rows.count).ceilDiv(rowsPerBlock), threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    Team team(block, isWholeBlock);
    if (isWholeBlock)
      return team.runRow(rows, block.id);
    Scalar row = block.id * rowsPerBlock + block.subgroup;
    e.when(row < rows.count, [&] { team.runRow(rows, row); });
  });
}

/// Calls `visit` with the number of each set bit of `lanes`.
static void forEachLane(Emitter &e, Value lanes, function_ref<void(Scalar)> visit) {
  e.loopWhile(
      lanes, [&](Values left) { return e(left[0]).ne(0); },
      [&](Values left) {
        visit(e.fold<math::CountTrailingZerosOp>(left[0]).unsignedTo(e.getIndexType()));
        return Values{e(left[0]) & (e(left[0]) - 1)};
      });
}

static void runAlone(Emitter &e, const Rows &rows, Scalar number) {
  if (llvm::any_of(outermostLoopsIn(rows.loop),
                   [](FusedOp along) { return !along.getOps<PrefixOp>().empty(); }))
    return rows.emitInSequence(e, number);
  rows.emit(e, number, nullptr, [&](FusedOp along) {
    FlatLoop loop(along);
    return loop.resultsFrom(foldPoints(e, loop, e.index(0), 1, 4));
  });
}

static void scheduleUneven(Launcher &launcher, const Rows &rows) {
  Emitter &e = launcher.e;
  const unsigned threads = blockOf(256, launcher.target);
  const int64_t longestForThread = launcher.target.subgroupSize, longestForSubgroup = 4 * threads;
  launcher.as("a thread, subgroup or block for each row, by its length");
  launcher.grid(e(rows.count).ceilDiv(threads), threads, [&] {
    ThreadBlock block(e, launcher.target, threads);
    Scalar first = block.id * threads, own = first + block.thread, exists = own < rows.count;
    Scalar length = e(e.choose(
                           exists, [&] { return Values{rows.emitLength(e, own)}; },
                           [&] { return Values{e.index(0)}; })
                          .front());
    e.when(exists & (length <= longestForThread), [&] { runAlone(e, rows, own); });

    forEachLane(e, e.fold<BallotOp>((length > longestForThread) & (length <= longestForSubgroup)),
                [&](Scalar lane) { Team(block, false).runRow(rows, own - block.lane + lane); });

    Value longRows = block.share(e.getI64Type(), block.subgroups).front();
    Value lanes = e.fold<BallotOp>(length > longestForSubgroup);
    e.when(block.lane.eq(0), [&] { e.store(lanes, longRows, block.subgroup); });
    block.barrier();
    e.loop(0, block.subgroups, 1, [&](Scalar subgroup) {
      forEachLane(e, e.load(longRows, subgroup), [&](Scalar lane) {
        Team(block, true).runRow(rows, first + subgroup * block.subgroupSize + lane);
      });
    });
  });
}

void sarek::scheduleGpuRows(Launcher &launcher, const Rows &rows,
                            function_ref<void()> oneThreadEach) {
  Emitter &e = launcher.e;
  if (!rows.length)
    return scheduleUneven(launcher, rows);

  // A thread does well on a row that is short, or that it reads in step with its neighbours.
  constexpr int64_t shortRow = 24, longRow = 1024;
  const int64_t processors = launcher.target.processors;
  Scalar count = e(rows.count), length = e(rows.length), alone = length <= shortRow;
  if (!rows.isContiguous)
    alone = alone | (count >= processors * 128);
  e.when(alone, oneThreadEach, [&] {
    e.when(
        length <= longRow, [&] { scheduleTeams(launcher, rows, 256, /*isWholeBlock=*/false); },
        [&] {
          e.when(
              count >= processors * 8, [&] { scheduleTeams(launcher, rows, 256, true); },
              [&] { scheduleTeams(launcher, rows, 1024, true); });
        });
  });
}
