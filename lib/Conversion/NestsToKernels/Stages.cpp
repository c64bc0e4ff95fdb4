#include "Conversion/NestsToKernels/Stages.h"

#include "Conversion/NestsToKernels/Arena.h"
#include "Conversion/NestsToKernels/Bufferize.h"
#include "Conversion/NestsToKernels/Sequential.h"
#include "Conversion/NestsToKernels/Slices.h"
#include "Conversion/NestsToKernels/SortRows.h"
#include "Conversion/NestsToKernels/Tuning.h"
#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Builder/DynamicSizes.h"
#include "Dialect/Builder/Nests.h"
#include "Dialect/Transforms/Simplify.h"
#include "Sarek/IR/BufferOps.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace sarek;

using Ops = SmallVector<Operation *>;

static bool areKnownOutside(ValueRange values, Operation *loop) {
  return llvm::all_of(values, [&](Value value) { return isDefinedOutside(value, loop); });
}

static bool hasNestedLoops(Operation *op) {
  return holds(
      op, [](Operation *inner) { return isa<FusedOp>(inner) && !outermostLoopsIn(inner).empty(); });
}

/// Whether `op` fills an array whose elements each take a loop, and can join the space of `loop`.
static bool isWorthJoining(Operation *op, FusedOp loop) {
  auto inner = dyn_cast<FusedOp>(op);
  if (!inner || !areKnownOutside(inner.getSizes(), loop) || !hasNestedLoops(inner) ||
      !holds<memref::StoreOp>(inner) || !inner.getOps<PrefixOp>().empty() ||
      !inner.getOps<EmitOp>().empty())
    return false;
  // Its totals are left to a second loop, which has only their inputs.
  for (TotalOp total : inner.getOps<TotalOp>())
    for (Value used : valuesUsedBy(total))
      if (!isDefinedOutside(used, inner) && used != inner.getIndices().front() &&
          !llvm::is_contained(total.getInputs(), used))
        return false;
  return true;
}

/// Whether `array`, which a body makes, can be one row of a buffer for all points.
static bool canBeRow(Value array) {
  return llvm::all_of(array.getUsers(), [&](Operation *user) {
    return isa<memref::LoadOp, memref::StoreOp, memref::DimOp>(user) ||
           (isa<SortOp>(user) && user->getBlock() == array.getParentBlock());
  });
}

static bool suitsStages(FusedOp loop) {
  // Each stage is compiled in several versions, and repeats the checks before it.
  constexpr size_t mostLoops = 24;
  constexpr int64_t fewestColumns = 12;
  if (!isMap(loop) || outermostLoopsIn(loop).size() > mostLoops)
    return false;
  bool gains = false;
  for (Operation &op : *loop.getBody()) {
    if (auto array = dyn_cast<AllocOp>(op)) {
      if (array.getZeroed() || array.getContents() || !areKnownOutside(op.getOperands(), loop) ||
          !canBeRow(array))
        return false;
      gains |= !fitsStack(array.getType());
    } else if (isa<SortOp>(op)) {
      if (!llvm::all_of(op.getResults(), canBeRow))
        return false;
    } else if (!llvm::all_of(op.getResultTypes(), isScalar)) {
      return false;
    } else if (isWorthJoining(&op, loop)) {
      gains |= getConstantIntValue(op.getOperand(0)).value_or(INT64_MAX) >= fewestColumns;
    }
  }
  return gains;
}

/// An array of the body of `loop` that has `value` at the indices of `inner`.
static Value arrayOf(Value value, FusedOp inner) {
  for (auto store : inner.getOps<memref::StoreOp>())
    if (store.getValue() == value && llvm::equal(store.getIndices(), inner.getIndices()) &&
        store.getMemref().getParentBlock() == inner->getBlock())
      return store.getMemref();
  Value array = Emitter(inner).make<AllocOp>(MemRefType::get(ShapedType::kDynamic, value.getType()),
                                             inner.getSizes());
  Emitter(inner.getBody()->getTerminator()).store(value, array, Value(inner.getIndices().front()));
  return array;
}

/// Moves the totals of `inner` to a loop of their own, after it.
static void separateTotals(FusedOp inner) {
  Emitter e(inner->getNextNode());
  auto totals = llvm::to_vector(inner.getOps<TotalOp>());
  FusedOp fold = emitFused(e, inner.getSizes(), inner.getResultTypes(), [&](const Values &at) {
    IRMapping mapping;
    mapping.map(inner.getIndices(), at);
    for (TotalOp total : totals) {
      for (Value input : total.getInputs())
        if (!isDefinedOutside(input, inner) && !mapping.contains(input))
          mapping.map(input, e.load(arrayOf(input, inner), at.front()));
      e.clone(*total, mapping);
    }
    return llvm::map_to_vector<6>(inner.getYielded(),
                                  [&](Value total) { return mapping.lookup(total); });
  });
  inner->replaceAllUsesWith(fold);
  inner.getBody()->getTerminator()->setOperands({});
  for (TotalOp total : totals)
    total.erase();
  IRRewriter(inner).eraseOpResults(inner, BitVector(inner.getNumResults(), true));
}

/// Gives each point a copy of the outer arrays that it sorts.
static void copyInputs(SortOp sort) {
  Operation *loop = sort->getParentOp();
  for (OpOperand &input : sort->getOpOperands()) {
    if (!isDefinedOutside(input.get(), loop))
      continue;
    Emitter outside(loop), e(sort);
    Value length = outside.dim(input.get(), 0);
    auto type = cast<MemRefType>(input.get().getType());
    Value copy = e.make<AllocOp>(type, dynamicSizesOf(type, length));
    emitFused(e, length, {}, [&](const Values &at) {
      e.store(e.load(input.get(), at.front()), copy, at.front());
      return Values();
    });
    input.set(copy);
  }
}

namespace {

/// The buffers that some ops read and write.
struct Accesses {
  void add(Operation *root) {
    root->walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        if (isa<MemRefType>(operand.getType()) && !isa<memref::DimOp>(op))
          (isa<memref::LoadOp>(op) ? read : written).insert(operand);
    });
  }
  bool conflictWith(const Accesses &later) const {
    auto isWritten = [&](Value buffer) { return written.contains(buffer); };
    return llvm::any_of(later.read, isWritten) || llvm::any_of(later.written, [&](Value buffer) {
             return read.contains(buffer) || isWritten(buffer);
           });
  }

  DenseSet<Value> read, written;
};

/// The ops of the body that run once, and in this stage. Each stage repeats what it needs of the
/// other ops, and every check up to its end.
struct Stage {
  Ops own;
  /// Whether its one op is a loop whose space joins that of the points.
  bool joins = false;

  SortOp sort() const { return own.empty() ? nullptr : dyn_cast<SortOp>(own.front()); }
  bool isClosed() const { return joins || sort(); }
};

class Stager {
public:
  Stager(Emitter &e, FusedOp loop, const Target &target);
  SmallVector<FusedOp> run();

private:
  void cut();
  Slice sliceOf(const Stage &stage) const;
  Values batchSizes();
  FusedOp emitStage(const Stage &stage, ValueRange first, ValueRange sizes);
  void useBuffers(FusedOp stage, ValueRange point) const;
  Values buffersOf(ValueRange arrays) const {
    return llvm::map_to_vector(arrays, [&](Value array) { return buffers.at(array); });
  }

  Emitter &e;
  FusedOp loop;
  const Target &target;
  Ops repeatable;
  SmallVector<Stage, 0> stages;
  /// The sizes of each array of the body, and none for each scalar that one stage hands to another.
  llvm::MapVector<Value, Values> kept;
  /// Where all of a batch's are.
  DenseMap<Value, Value> buffers;
};

} // namespace

Stager::Stager(Emitter &e, FusedOp loop, const Target &target) : e(e), loop(loop), target(target) {
  for (FusedOp inner : llvm::to_vector(loop.getOps<FusedOp>()))
    if (isWorthJoining(inner, loop) && !isMap(inner))
      separateTotals(inner);
  llvm::for_each(loop.getOps<SortOp>(), copyInputs);
  for (AllocOp array : loop.getOps<AllocOp>()) {
    Values &sizes = kept[array];
    for (auto [dimension, size] : llvm::enumerate(array.getType().getShape()))
      sizes.push_back(
          ShapedType::isStatic(size)
              ? e.index(size)
              : e(array.getDynamicSizes()[array.getType().getDynamicDimIndex(dimension)]).max(0));
  }
  for (SortOp sort : loop.getOps<SortOp>())
    for (auto [result, input] : llvm::zip_equal(sort->getResults(), sort->getOperands()))
      kept.insert({result, kept.lookup(input)});
  cut();
  for (const Stage &stage : stages)
    for (Operation *op : sliceOf(stage).ops)
      for (Value used : valuesUsedBy(op))
        if (Operation *source = used.getDefiningOp(); source && source->getParentOp() == loop &&
                                                      !llvm::is_contained(repeatable, source) &&
                                                      !llvm::is_contained(stage.own, source))
          kept.try_emplace(used);
}

void Stager::cut() {
  Accesses all, ofStage;
  all.add(loop);
  bool standsAlone = false;
  for (Operation *op : opsBefore(loop.getBody()->getTerminator())) {
    if (isa<AllocOp>(op))
      continue;
    Accesses own;
    own.add(op);
    bool hasLoop = costOf(op).hasLoop;
    if (!hasLoop && !all.conflictWith(own)) {
      repeatable.push_back(op);
      continue;
    }
    // A nest has tiles only if it is alone. A GPU's threads share each loop along a row, and do not
    // wait for each other between two of them.
    bool isNest = hasNestedLoops(op);
    if (stages.empty() || stages.back().isClosed() || isNest || isa<SortOp>(op) ||
        (standsAlone && hasLoop) || (target.isGpu() && ofStage.conflictWith(own))) {
      stages.push_back({{}, isWorthJoining(op, loop)});
      standsAlone = isNest;
      ofStage = {};
    }
    stages.back().own.push_back(op);
    ofStage.add(op);
  }
  // A joined space may be empty, so a last stage over the points alone makes the checks.
  if (stages.empty() || (stages.back().isClosed() && llvm::any_of(repeatable, mayFail)))
    stages.emplace_back();
}

Slice Stager::sliceOf(const Stage &stage) const {
  Operation *end = &stage == &stages.back() ? loop->getRegion(0).front().getTerminator()
                                            : stage.own.back()->getNextNode();
  auto isOwn = [&](Operation *op) { return llvm::is_contained(stage.own, op); };
  Ops candidates = opsBefore(end);
  llvm::erase_if(candidates,
                 [&](Operation *op) { return !isOwn(op) && !llvm::is_contained(repeatable, op); });
  return {candidates, {}, [&](Operation *op) { return isOwn(op) || mayFail(op); }};
}

/// A box of points whose arrays fit the budget, or one point. Only its outermost size above 1 may
/// be short of the whole.
Values Stager::batchSizes() {
  const int64_t budget = target.isGpu() ? GpuTuning::batchBytes : CpuTuning::batchBytes;
  Scalar bytes = e.index(1);
  for (auto &[value, sizes] : kept) {
    Scalar own = e.index(scalarBytes(getElementTypeOrSelf(value)));
    for (Value size : sizes)
      own = (own * e(size).min(budget)).min(budget);
    bytes = bytes + own;
  }
  Values batch = loop.getSizes();
  Scalar room = e.index(budget).floorDiv(bytes).max(1);
  if (!loop.getOps<SortOp>().empty())
    room = room.min(mostRowsSorted);
  for (Value &size : llvm::reverse(batch)) {
    // Equal batches, so that the last is not a small one.
    size = e(size).ceilDiv(e(size).ceilDiv(room));
    room = room.floorDiv(size);
  }
  return batch;
}

/// Redirects the accesses to the body's arrays to their part of the buffers.
void Stager::useBuffers(FusedOp stage, ValueRange point) const {
  stage.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands()) {
      Value buffer = buffers.lookup(operand.get());
      if (!buffer)
        continue;
      operand.set(buffer);
      if (auto dim = dyn_cast<memref::DimOp>(op)) {
        Emitter before(op);
        dim.getIndexMutable().assign(before(dim.getIndex()) + point.size());
      } else {
        op->insertOperands(operand.getOperandNumber() + 1, point);
      }
      break;
    }
  });
}

FusedOp Stager::emitStage(const Stage &stage, ValueRange first, ValueRange sizes) {
  FusedOp joined = stage.joins ? cast<FusedOp>(stage.own.front()) : nullptr;
  Values space = sizes;
  if (joined)
    for (Value size : joined.getSizes())
      space.push_back(e(size).max(0));
  FusedOp result = emitFused(e, space, {}, [&](const Values &at) {
    ValueRange point = ValueRange(at).take_front(sizes.size());
    IRMapping mapping;
    for (auto [index, start, offset] : llvm::zip_equal(loop.getIndices(), first, point))
      mapping.map(index, e(offset) + start);
    for (Operation *op : sliceOf(stage).ops) {
      for (Value used : valuesUsedBy(op))
        if (isScalar(used.getType()) && kept.contains(used) && !mapping.contains(used))
          mapping.map(used, e.make<memref::LoadOp>(buffers[used], point));
      if (op == joined) {
        e.inlineBlock(*joined.getBody(), ValueRange(at).drop_front(point.size()), mapping);
        continue;
      }
      e.clone(*op, mapping);
      for (Value own : op->getResults())
        if (kept.contains(own))
          e.make<memref::StoreOp>(mapping.lookup(own), buffers[own], point);
    }
    return Values();
  });
  useBuffers(result, ValueRange(result.getIndices()).take_front(sizes.size()));
  return result;
}

SmallVector<FusedOp> Stager::run() {
  SmallVector<FusedOp> result;
  Scalar hasPoints = e.constant(1, e.getI1Type());
  for (Value size : loop.getSizes())
    hasPoints = (e(size) > 0) & hasPoints;
  e.when(hasPoints, [&] {
    Values batch = batchSizes(), first, sizes;
    if (kept.empty()) {
      first.assign(batch.size(), e.index(0));
      sizes = loop.getSizes();
    }
    for (auto &[value, own] : kept) {
      SmallVector<int64_t> shape(batch.size() + own.size(), ShapedType::kDynamic);
      buffers[value] = e.make<AllocOp>(MemRefType::get(shape, getElementTypeOrSelf(value)),
                                       concatenate(batch, own));
      inheritUnspecified(buffers[value], value.getDefiningOp());
    }
    std::function<void()> emitBatches = [&] {
      if (first.size() == batch.size()) {
        for (const Stage &stage : stages)
          if (SortOp sort = stage.sort())
            result.append(sortRows(e, sort, buffersOf(sort->getOperands()),
                                   buffersOf(sort->getResults()), e.product(sizes),
                                   e(kept[sort->getOperand(0)].front())));
          else
            result.push_back(emitStage(stage, first, sizes));
        return;
      }
      Scalar whole = e(loop.getSizes()[first.size()]), step = e(batch[first.size()]);
      e.loop(0, whole, step, [&](Scalar start) {
        first.push_back(start);
        sizes.push_back((whole - start).min(step));
        emitBatches();
      });
    };
    emitBatches();
  });
  return result;
}

/// Arrays of different lengths are left to fail in the body, since no check stops a later stage.
static Scalar hasLongSorts(Emitter &e, FusedOp loop, const Target &target) {
  Scalar longest = e.index(0), agree = e.constant(1, e.getI1Type());
  for (SortOp sort : loop.getOps<SortOp>()) {
    Scalar length = e(tracedSize(e, sort->getOperand(0), 0));
    longest = longest.max(length);
    for (Value input : sort->getOperands())
      agree = length.eq(tracedSize(e, input, 0)) & agree;
  }
  return agree &
         (longest > (target.isGpu() ? GpuTuning::longestNetwork : CpuTuning::longestNetwork));
}

SmallVector<FusedOp> sarek::splitIntoStages(Emitter &e, FusedOp loop, const Target &target,
                                            function_ref<void()> otherwise) {
  hoistInvariants(loop);
  if (!suitsStages(loop)) {
    otherwise();
    return {};
  }
  if (loop.getOps<SortOp>().empty())
    return Stager(e, loop, target).run();

  SmallVector<FusedOp> stages;
  auto split = [&] {
    auto copy = cast<FusedOp>(e.clone(*loop));
    stages = Stager(e, copy, target).run();
    copy.erase();
  };
  e.when(hasLongSorts(e, loop, target), split, otherwise);
  return stages;
}
