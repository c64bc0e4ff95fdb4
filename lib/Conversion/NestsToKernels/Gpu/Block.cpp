#include "Conversion/NestsToKernels/Gpu/Block.h"

#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

ThreadBlock::ThreadBlock(Emitter &e, const Target &target, unsigned threads)
    : e(e), threads(threads), subgroupSize(target.subgroupSize), subgroups(threads / subgroupSize),
      id(e.fold<BlockIdOp>(Axis::X)), thread(e.fold<ThreadIdOp>(Axis::X)),
      lane(thread.mod(subgroupSize)), subgroup(thread.floorDiv(subgroupSize)) {}

Values ThreadBlock::share(TypeRange elements, int64_t count) {
  auto space = gpu::AddressSpaceAttr::get(e.getContext(), gpu::AddressSpace::Workgroup);
  Values arrays;
  for (Type element : elements)
    arrays.push_back(e.make<SharedOp>(MemRefType::get(count, element, AffineMap(), space)));
  return arrays;
}

SmallVector<Values> ThreadBlock::loadShared(ValueRange arrays, Scalar first, int64_t count) {
  constexpr int64_t widestAccess = 16;
  SmallVector<Values> places(count);
  for (Value array : arrays) {
    Type element = getElementTypeOrSelf(array);
    const int64_t bytes = scalarBytes(element),
                  width = bytes < 4 ? 1 : std::min(count, widestAccess / bytes);
    for (int64_t start = 0; start < count; start += width) {
      if (width == 1) {
        places[start].push_back(e.load(array, first + start));
        continue;
      }
      Value run = e.make<vector::LoadOp>(VectorType::get(width, element), array,
                                         Values{first + start}, false, llvm::Align(width * bytes));
      for (int64_t i = 0; i < width; ++i)
        places[start + i].push_back(e.fold<vector::ExtractOp>(run, i));
    }
  }
  return places;
}

void ThreadBlock::barrier() { e.make<BarrierOp>(); }

static Values shuffle(Emitter &e, ShuffleMode mode, ValueRange values, Term operand) {
  Values shuffled;
  for (Value value : values)
    shuffled.push_back(e.make<ShuffleOp>(value.getType(), mode, value, e.index(operand)));
  return shuffled;
}

Values ThreadBlock::broadcast(ValueRange values, Term fromLane) {
  return shuffle(e, ShuffleMode::Index, values, fromLane);
}

Values ThreadBlock::shiftUp(ValueRange values, ValueRange first) {
  return e.select(lane.eq(0), first, shuffle(e, ShuffleMode::Up, values, 1));
}

Values ThreadBlock::reduceSubgroup(const Operator &combine, Values mine, unsigned lanes) {
  for (unsigned distance = 1; distance < lanes; distance *= 2) {
    Values theirs = shuffle(e, ShuffleMode::Down, mine, distance);
    // An operator that can fail must see only neighbours, as it would in any other grouping.
    if (combine.mayFail())
      theirs = e.select(lane < subgroupSize - distance, theirs, combine.neutral());
    mine = combine(e, mine, theirs);
  }
  return mine;
}

Values ThreadBlock::scanSubgroup(const Operator &combine, Values mine, unsigned lanes) {
  for (unsigned distance = 1; distance < lanes; distance *= 2) {
    Values theirs = shuffle(e, ShuffleMode::Up, mine, distance);
    mine =
        e.choose(lane >= distance, [&] { return combine(e, theirs, mine); }, [&] { return mine; });
  }
  return mine;
}

Scalar ThreadBlock::sumUpToLane(Scalar mine) {
  for (unsigned distance = 1; distance < subgroupSize; distance *= 2) {
    Value theirs = e.make<ShuffleOp>(mine.getType(), ShuffleMode::Up, mine, e.index(distance));
    mine = mine + e.select(lane >= distance, theirs, 0);
  }
  return mine;
}

Values ThreadBlock::gatherFromSubgroups(ValueRange values, unsigned holder, ValueRange others) {
  Values slots = share(values.getTypes(), subgroups);
  e.when(lane.eq(holder), [&] { e.storeEach(values, slots, subgroup); });
  barrier();
  return e.select(lane < subgroups, e.loadEach(slots, lane.mod(subgroups)), others);
}

Values ThreadBlock::reduceAcrossSubgroups(const Operator &combine, ValueRange values) {
  if (subgroups <= subgroupSize)
    return reduceSubgroup(combine, gatherFromSubgroups(values, 0, combine.neutral()), subgroups);

  Values slots = share(values.getTypes(), subgroups);
  e.when(lane.eq(0), [&] { e.storeEach(values, slots, subgroup); });
  barrier();
  unsigned perLane = subgroups / subgroupSize;
  return e.choose(
      subgroup.eq(0),
      [&] {
        Values mine = e.loop(0, perLane, 1, combine.neutral(), [&](Scalar i, const Values &before) {
          return combine(e, before, e.loadEach(slots, lane * perLane + i));
        });
        return reduceSubgroup(combine, mine, subgroupSize);
      },
      [&] { return combine.neutral(); });
}

Values ThreadBlock::reduce(const Operator &combine, const Values &mine) {
  return reduceAcrossSubgroups(combine, reduceSubgroup(combine, mine, subgroupSize));
}

Values ThreadBlock::reduceBuffers(const Operator &combine, ValueRange buffers, Scalar count) {
  Scalar perThread = count.ceilDiv(threads), from = thread * perThread;
  Values mine = e.loop(
      from, (from + perThread).min(count), 1, combine.neutral(),
      [&](Scalar i, const Values &before) { return combine(e, before, e.loadEach(buffers, i)); });
  return reduce(combine, mine);
}
