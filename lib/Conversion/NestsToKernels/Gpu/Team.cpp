#include "Conversion/NestsToKernels/Gpu/Team.h"

#include "Conversion/NestsToKernels/Sequential.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

/// The point of a loop that a step stands for.
using Place = function_ref<Scalar(Scalar)>;

/// Runs `steps` together, or of a scan begins them, and gives their combined contributions. The
/// first `sure` of them exist. Any other that is past `last` begins that one again: with no branch
/// around a read, all are in flight at once, and LLVM sees when a later loop makes the same one.
static Values runUpTo(Emitter &e, const FlatLoop &loop, Place place, ArrayRef<Scalar> steps,
                      Value last, size_t sure) {
  Values indices, exist;
  for (auto [number, step] : llvm::enumerate(steps)) {
    indices.push_back(place(number < sure ? step : step.min(last)));
    exist.push_back(number < sure ? nullptr : Value(step <= last));
  }
  SmallVector<Values> contributions;
  for (auto [index, exists, begun] : llvm::zip(indices, exist, loop.beginTogether(e, indices))) {
    auto finish = [&] { loop.finish(e, index, begun.carried); };
    if (loop.kind != FlatLoop::Kind::Scan)
      exists ? e.when(exists, finish) : finish();
    contributions.push_back(exists ? e.select(exists, begun.contribution, loop.combine.neutral())
                                   : begun.contribution);
  }
  return combineAsTree(contributions, [&](const Values &left, const Values &right) {
    return loop.combine(e, left, right);
  });
}

/// Likewise for `count` steps that all exist, `stride` apart.
static Values runSteps(Emitter &e, const FlatLoop &loop, Place place, Scalar first, unsigned stride,
                       unsigned count) {
  SmallVector<Scalar> steps;
  for (unsigned turn = 0; turn < count; ++turn)
    steps.push_back(first + turn * stride);
  return runUpTo(e, loop, place, steps, nullptr, count);
}

static bool isCheap(const FlatLoop &loop) {
  constexpr unsigned cheapArithmetic = 64;
  return !loop.cost.hasLoop && loop.cost.arithmetic <= cheapArithmetic;
}

/// Folds the steps `rank`, `rank + stride` and so on, below `steps`. A cheap loop takes `together`
/// at once, or more if they are narrow, so that their loads overlap.
static Values foldSteps(Emitter &e, const FlatLoop &loop, Place place, Scalar steps, Scalar rank,
                        unsigned stride, unsigned together) {
  auto pair = [&](const Values &left, const Values &right) { return loop.combine(e, left, right); };
  auto foldGroups = [&](Scalar end, unsigned count) {
    return foldInBlocks(e, rank, end, int64_t{stride} * count, loop.combine.neutral(), pair,
                        [&](Scalar first, const Values &before) {
                          return pair(before, runSteps(e, loop, place, first, stride, count));
                        });
  };
  if (!isCheap(loop))
    return foldGroups(steps, 1);
  if (loop.cost.readBytes != 0)
    together = std::max(together, llvm::bit_floor(GpuTuning::bytesInFlight / loop.cost.readBytes));
  Scalar grouped = steps - steps.mod(stride * together);
  return e.loop(grouped + rank, steps, stride, foldGroups(grouped, together),
                [&](Scalar i, const Values &before) {
                  return pair(before, runSteps(e, loop, place, i, stride, 1));
                });
}

Values sarek::foldAlone(Emitter &e, const FlatLoop &loop, Scalar first, Scalar stride,
                        Scalar count) {
  auto place = [&](Scalar step) { return first + step * stride; };
  return foldSteps(e, loop, place, count, e.index(0), 1, 4);
}

unsigned sarek::largestTeam(unsigned wanted, const Target &target) {
  return std::min({wanted, target.subgroupSize * target.subgroupSize, target.maxBlockThreads});
}

Team::Team(ThreadBlock &block, unsigned size, unsigned turns)
    : block(block), e(block.e), isWholeBlock(size > block.subgroupSize), size(size), turns(turns),
      rank(isWholeBlock ? block.thread : block.thread.mod(size)) {}

// All lanes have to reach each shuffle, and the operator meets values from the next team.
bool Team::fitsFewLanes(const Rows &rows) {
  return llvm::all_of(outermostLoopsIn(rows.loop), [&](FusedOp along) {
    FlatLoop loop(along);
    return along->getParentOp() == rows.loop && loop.kind != FlatLoop::Kind::Scan &&
           !loop.cost.hasLoop && loop.combine.isCommutative() && !loop.combine.mayFail();
  });
}

unsigned Team::mostTurns(const Rows &rows) {
  constexpr unsigned mostUnrolledArithmetic = 1024, fewestTurns = 8;
  SmallVector<FusedOp> loops = outermostLoopsIn(rows.loop);
  unsigned bytes = 1;
  for (FusedOp along : loops) {
    if (along.getSizes() != loops.front().getSizes())
      return 0;
    bytes = std::max(bytes, Cost(*along.getBody()).readBytes);
  }
  Cost cost(*FusedOp(rows.loop).getBody());
  unsigned affordable = mostUnrolledArithmetic / (cost.arithmetic + 2 * cost.reads + 1);
  if (!fitsFewLanes(rows) || affordable < fewestTurns)
    return 0;
  return llvm::bit_floor(std::clamp(GpuTuning::heldBytes / bytes, fewestTurns,
                                    std::min(affordable, GpuTuning::mostHeldPoints)));
}

void Team::runRow(const Rows &rows, Scalar number, Value isNeeded) {
  rows.emit(e, number, isNeeded ? rank.eq(0) & isNeeded : rank.eq(0), [&](FusedOp along) {
    if (isNeeded)
      along.walk([&](memref::StoreOp store) { runOnlyIf(isNeeded, store); });
    FlatLoop loop(along);
    if (loop.kind != FlatLoop::Kind::Scan)
      return loop.resultsFrom(turns ? foldTurns(loop) : fold(loop, e.index(0), e(loop.size)));
    scan(loop, e.index(0), e(loop.size), loop.combine.neutral());
    return Values();
  });
}

Values Team::foldPart(const FlatLoop &loop, Scalar part, Scalar stretch) {
  Scalar first = part * stretch;
  return fold(loop, first, (e(loop.size) - first).min(stretch).max(0));
}

Values Team::fold(const FlatLoop &loop, Scalar first, Scalar count) {
  const Operator &combine = loop.combine;
  auto place = [&](Scalar step) { return first + step; };
  if (combine.isCommutative())
    return reduce(combine, foldSteps(e, loop, place, count, rank, size, isWholeBlock ? 8 : 4));

  // To keep the order, a thread takes a run of neighbours, and the team meets after each turn.
  const unsigned run = isCheap(loop) ? 4 : 1;
  auto pair = [&](const Values &left, const Values &right) { return combine(e, left, right); };
  auto turn = [&](Scalar start, const Values &before) {
    Scalar own = start + rank * run;
    auto runOwn = [&] {
      SmallVector<Scalar> steps;
      for (unsigned i = 0; i < run; ++i)
        steps.push_back(own + i);
      return runUpTo(e, loop, place, steps, count - 1, 1);
    };
    return pair(before,
                reduce(combine, e.choose(own < count, runOwn, [&] { return combine.neutral(); })));
  };
  return foldInBlocks(e, e.index(0), count, int64_t{size} * run, combine.neutral(), pair, turn);
}

Values Team::foldTurns(const FlatLoop &loop) {
  Type word = e.getI32Type();
  SmallVector<Scalar> steps;
  for (unsigned turn = 0; turn < turns; ++turn)
    steps.push_back(rank.unsignedTo(word) + turn * size);
  auto place = [&](Scalar step) { return step.unsignedTo(e.getIndexType()); };
  Values mine = runUpTo(e, loop, place, steps, e(loop.size).unsignedTo(word) - 1, turns / 2);
  // A full row meets the neutral value as others do, so that negative zeros add up to +0.
  return reduce(loop.combine, loop.combine(e, loop.combine.neutral(), mine));
}

Values Team::reduce(const Operator &combine, const Values &mine) {
  if (mine.empty() || size == 1)
    return mine;
  Values total = block.reduceSubgroup(combine, mine, std::min(size, block.subgroupSize));
  if (isWholeBlock) {
    total = block.reduceAcrossSubgroups(combine, total);
    block.barrier();
  }
  return block.broadcast(total, size < block.subgroupSize ? block.lane - rank : e.index(0));
}

void Team::scan(const FlatLoop &loop, Scalar from, Scalar to, const Values &earlier) {
  const Operator &combine = loop.combine;
  const unsigned lanes = block.subgroupSize;
  // A subgroup takes several turns between two meetings of a block, with their loads in flight.
  const unsigned steps = isWholeBlock && isCheap(loop) ? GpuTuning::scanTurns : 1;
  Scalar own = isWholeBlock ? block.subgroup * (lanes * steps) + block.lane : rank;
  e.loop(from, to, size * steps, earlier, [&](Scalar first, const Values &before) {
    Values indices, exist;
    for (unsigned step = 0; step < steps; ++step) {
      Scalar wanted = first + own + step * lanes;
      indices.push_back(wanted.min(to - 1));
      exist.push_back(wanted < to);
    }
    SmallVector<FlatLoop::Begun> points = loop.beginTogether(e, indices);
    SmallVector<Values> scanned;
    Values total;
    for (auto [point, exists] : llvm::zip(points, exist)) {
      Values mine = block.scanSubgroup(
          combine, e.select(exists, point.contribution, combine.neutral()), lanes);
      scanned.push_back(total.empty() ? mine : combine(e, total, mine));
      total = block.broadcast(scanned.back(), lanes - 1);
    }

    Values start = before;
    if (isWholeBlock) {
      Values ofSubgroups = block.scanSubgroup(
          combine, block.gatherFromSubgroups(total, 0, combine.neutral()), block.subgroups);
      block.barrier();
      total = block.broadcast(ofSubgroups, block.subgroups - 1);
      start =
          combine(e, before,
                  block.broadcast(block.shiftUp(ofSubgroups, combine.neutral()), block.subgroup));
    }

    Values inclusive;
    for (auto [index, exists, point, within] : llvm::zip(indices, exist, points, scanned)) {
      Values previous = inclusive.empty() ? start : block.broadcast(inclusive, lanes - 1);
      inclusive = combine(e, start, within);
      Values exclusive = block.shiftUp(inclusive, previous);
      e.when(exists, [&] { loop.finish(e, index, point.carried, inclusive, exclusive); });
    }
    return combine(e, before, total);
  });
}
