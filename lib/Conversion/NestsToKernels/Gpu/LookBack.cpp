#include "Conversion/NestsToKernels/Gpu/LookBack.h"

#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace sarek;

static unsigned piecesOf(Type type) { return llvm::divideCeil(scalarBytes(type), 4); }

unsigned LookBack::wordsPerTile(const Operator &combine) {
  unsigned pieces = 0;
  for (Type type : combine.types())
    pieces += piecesOf(type);
  // Tiles that share a cache line hold each other up.
  constexpr unsigned wordsPerLine = 16;
  return llvm::alignTo(pieces, wordsPerLine);
}

void LookBack::publish(Scalar tile, Status status, ValueRange values) {
  e.when(block.lane.eq(0), [&] {
    unsigned word = 0;
    for (Value value : values) {
      Scalar bits = e.toBits(value).unsignedTo(e.getI64Type());
      for (unsigned piece = 0; piece < piecesOf(value.getType()); ++piece)
        e.make<AtomicStoreOp>(((bits >> 32 * piece) & UINT32_MAX) | (int64_t{status} << 32), words,
                              Values{tile * wordsPerTile(combine) + word++});
    }
  });
}

Values LookBack::peek(Scalar tile) {
  Values values;
  std::optional<Scalar> status;
  unsigned number = 0;
  for (Type type : combine.types()) {
    Scalar bits = e.constant(0, e.getI64Type());
    for (unsigned piece = 0; piece < piecesOf(type); ++piece) {
      Scalar word = e.fold<AtomicLoadOp>(e.getI64Type(), words,
                                         Values{tile * wordsPerTile(combine) + number++});
      Scalar ofWord = (word >> 32).unsignedTo(e.getI32Type());
      status = status ? e.select(ofWord.eq(*status), ofWord, int{Empty}) : ofWord;
      bits = bits | (word & UINT32_MAX) << 32 * piece;
    }
    values.push_back(e.fromBits(bits, type));
  }
  return concatenate(Values{*status}, values);
}

Values LookBack::await(Scalar tile) {
  return e.loopWhile(
      peek(tile), [&](Values seen) { return e.fold<BallotOp>(e(seen[0]).eq(int{Empty})).ne(0); },
      [&](const Values &) {
        e.make<PollOp>();
        return peek(tile);
      });
}

Values LookBack::prefixBefore(Scalar tile, ValueRange aggregate) {
  e.when(
      tile.eq(0), [&] { publish(tile, Inclusive, aggregate); },
      [&] { publish(tile, Aggregate, aggregate); });

  // The state is the end of the next window of tiles, 0 when done, and the prefix so far.
  Values state = e.loopWhile(
      concatenate(Values{tile}, combine.neutral()), [&](Values now) { return e(now[0]) > 0; },
      [&](Values now) {
        // Lanes before tile 0 read it too, and the last of them counts.
        Scalar start = e(now[0]) - block.subgroupSize;
        Values seen = await((start + block.lane).max(0));
        Scalar inclusiveLanes = e.fold<BallotOp>(e(seen[0]).eq(int{Inclusive}));
        Scalar isSuperseded = (inclusiveLanes >> block.lane.signedTo(e.getI64Type())) > 1;
        Values mine = e.select(isSuperseded, combine.neutral(), ValueRange(seen).drop_front());
        Values window = block.broadcast(block.reduceSubgroup(combine, mine, block.subgroupSize), 0);
        return concatenate(Values{e.select(inclusiveLanes.eq(0), start, 0)},
                           combine(e, window, ValueRange(now).drop_front()));
      });

  Values prefix(state.begin() + 1, state.end());
  publish(tile, Inclusive, combine(e, prefix, aggregate));
  return prefix;
}

LookBackGrid::LookBackGrid(Launcher &launcher, const FlatLoop &loop, const Operator &combine,
                           unsigned points)
    : TileGrid(launcher.e, loop, TileShape::forLoop(loop, launcher.target, points), threads),
      words(launcher.allocateZeros(launcher.e.getI64Type(),
                                   blocks * LookBack::wordsPerTile(combine))) {}

Values sarek::prefixOfSubgroup(ThreadBlock &block, const Operator &combine, Value words,
                               ValueRange ofSubgroup) {
  Emitter &e = block.e;
  Values prefixes = block.share(combine.types(), block.subgroups);
  Values gathered = block.gatherFromSubgroups(ofSubgroup, 0, combine.neutral());
  e.when(block.subgroup.eq(0), [&] {
    Values scanned = block.scanSubgroup(combine, gathered, block.subgroups);
    Values ofBlock = LookBack(block, combine, words)
                         .prefixBefore(block.id, block.broadcast(scanned, block.subgroups - 1));
    Values before = block.shiftUp(scanned, combine.neutral());
    e.when(block.lane < block.subgroups,
           [&] { e.storeEach(combine(e, ofBlock, before), prefixes, block.lane); });
  });
  block.barrier();
  return e.loadEach(prefixes, block.subgroup);
}
