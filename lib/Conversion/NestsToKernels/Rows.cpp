#include "Conversion/NestsToKernels/Rows.h"

#include "Conversion/NestsToKernels/Arena.h"
#include "Conversion/NestsToKernels/KeepRow.h"
#include "Conversion/NestsToKernels/Sequential.h"
#include "Conversion/NestsToKernels/Slices.h"
#include "Conversion/NestsToKernels/SortingNetwork.h"
#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sarek;

/// Clones the body of `loop` into a region of its own, which stands for it until it is inlined.
static void withBody(Emitter &e, FusedOp loop, ValueRange indices,
                     function_ref<void(Operation *)> edit) {
  auto scope = e.make<scf::IfOp>(e.constant(1, e.getI1Type()), /*withElseRegion=*/false);
  OpBuilder::InsertionGuard guard(e);
  e.setInsertionPoint(scope.thenYield());
  e.inlineBlock(*loop.getBody(), indices);
  edit(scope);
}

void sarek::scheduleThreads(Launcher &launcher, FusedOp loop) {
  Emitter &e = launcher.e;
  // Dimensions beyond a launch's three share its last.
  ValueRange sizes = loop.getSizes(),
             outer = sizes.drop_back(std::min<size_t>(sizes.size() - 1, 2));
  Values range =
      concatenate(llvm::reverse(sizes.drop_front(outer.size())), Values{e.product(outer)});
  launcher.as("a thread or vector lane for each point").range(range, [&] {
    Values indices = delinearize(e, e.fold<GlobalIdOp>(static_cast<Axis>(range.size() - 1)), outer);
    for (size_t axis = range.size() - 1; axis-- > 0;)
      indices.push_back(e.fold<GlobalIdOp>(static_cast<Axis>(axis)));
    withBody(e, loop, indices, runInnerLoopsInSequence);
  });
}

void sarek::scheduleStrips(Launcher &launcher, FusedOp loop, size_t dimension) {
  Emitter &e = launcher.e;
  Values outer = loop.getSizes();
  Scalar length = e(outer[dimension]);
  outer.erase(outer.begin() + dimension);
  // An empty array's other sizes may be huge.
  Values range = {e.select(length.eq(0), e.index(0), outer.pop_back_val())};
  if (!outer.empty())
    range.push_back(e.product(outer));
  launcher.as("a lane for each short row or column").range(range, [&] {
    Values point = outer.empty() ? Values() : delinearize(e, e.fold<GlobalIdOp>(Axis::Y), outer);
    point.push_back(e.fold<GlobalIdOp>(Axis::X));
    e.loop(0, length, 1, [&](Scalar step) {
      point.insert(point.begin() + dimension, step);
      withBody(e, loop, point, runInnerLoopsInSequence);
    });
  });
}

void sarek::runOnlyIf(Value condition, Operation *op) {
  Emitter e(op);
  e.when(condition, [&] { op->moveBefore(e.getInsertionBlock(), e.getInsertionPoint()); });
}

void Rows::emit(Emitter &e, Scalar number, Value ifLeader,
                function_ref<Values(FusedOp)> run) const {
  emit(e, delinearize(e, number, FusedOp(loop).getSizes()), ifLeader, run);
}

void Rows::emit(Emitter &e, ValueRange indices, Value ifLeader,
                function_ref<Values(FusedOp)> run) const {
  withBody(e, loop, indices, [&](Operation *row) {
    row->walk([&](memref::StoreOp store) {
      if (ifLeader && !store->getParentOfType<FusedOp>())
        runOnlyIf(ifLeader, store);
    });
    for (FusedOp along : outermostLoopsIn(row)) {
      runInnerLoopsInSequence(along);
      e.setInsertionPoint(along);
      along->replaceAllUsesWith(run(along));
      along.erase();
    }
  });
}

void Rows::begin(Emitter &e, Scalar number, function_ref<void(const FlatLoop &)> runPart) const {
  begin(e, delinearize(e, number, FusedOp(loop).getSizes()), runPart);
}

void Rows::begin(Emitter &e, ValueRange indices,
                 function_ref<void(const FlatLoop &)> runPart) const {
  withBody(e, loop, indices, [&](Operation *row) {
    FusedOp along = outermostLoopsIn(row).front();
    Operation *end = along->getBlock()->getTerminator();
    while (end->getPrevNode() != along)
      end->getPrevNode()->erase();
    runInnerLoopsInSequence(along);
    e.setInsertionPoint(along);
    runPart(FlatLoop(along));
    along.erase();
  });
}

void Rows::finish(Emitter &e, Scalar number, Value ifLeader,
                  function_ref<Values(const FlatLoop &)> total) const {
  emit(e, number, ifLeader, [&](FusedOp along) {
    FlatLoop flat(along);
    return flat.resultsFrom(total(flat));
  });
}

SmallVector<Type> Rows::totalTypes() const {
  return llvm::to_vector(FlatLoop(outermostLoopsIn(loop).front()).combine.types());
}

bool Rows::haveOneOperator() const {
  return llvm::all_of(outermostLoopsIn(loop).front().getOps<TotalOp>(), [&](TotalOp total) {
    SetVector<Value> used(llvm::from_range, total.getNeutral());
    getUsedValuesDefinedAbove(total->getRegions(), used);
    return llvm::all_of(used, [&](Value value) { return isDefinedOutside(value, loop); });
  });
}

void Rows::emitInSequence(Emitter &e, Scalar number) const {
  FusedOp source = loop;
  withBody(e, source, delinearize(e, number, source.getSizes()), runInnerLoopsInSequence);
}

Scalar Rows::emitLength(Emitter &e, Scalar number) const {
  FusedOp source = loop, first = outermostLoopsIn(loop).front();
  IRMapping mapping;
  mapping.map(source.getIndices(), delinearize(e, number, source.getSizes()));
  return e(Slice(opsBefore(first), first.getSizes(), mayFail).emit(e, mapping).front());
}

/// Whether several threads can share each outermost loop, and all do the rest of the body alike.
static bool canShareRows(FusedOp loop) {
  SmallVector<FusedOp> along = outermostLoopsIn(loop);
  return !holds<memref::AllocaOp>(loop) && !along.empty() && llvm::all_of(along, [](FusedOp inner) {
    return inner.getSizes().size() == 1 && inner.getOps<EmitOp>().empty() &&
           (inner.getOps<PrefixOp>().empty() || inner.getOps<TotalOp>().empty());
  });
}

static bool canSplitEachLoop(FusedOp loop) {
  // Each loop nests the rest of the row one level deeper.
  constexpr size_t mostLoops = 16;
  SmallVector<FusedOp> along = outermostLoopsIn(loop);
  return along.size() <= mostLoops && canShareRows(loop) && !holds<AllocOp, TakeOp>(loop) &&
         llvm::all_of(along, [&](FusedOp inner) { return inner->getParentOp() == loop; });
}

static bool canSplitRows(FusedOp loop) {
  SmallVector<FusedOp> along = outermostLoopsIn(loop);
  if (along.size() != 1 || !canSplitEachLoop(loop) || along.front().getOps<TotalOp>().empty())
    return false;
  // Each part runs what comes before the loop.
  return llvm::none_of(
      llvm::make_range(loop.getBody()->begin(), along.front()->getIterator()),
      [](Operation &op) { return holds<memref::StoreOp, memref::AtomicRMWOp>(&op); });
}

static bool dependsOn(Value value, ValueRange indices, Operation *scope) {
  SetVector<Value> sources;
  sources.insert(value);
  for (unsigned next = 0; next < sources.size(); ++next) {
    if (llvm::is_contained(indices, sources[next]))
      return true;
    if (Operation *op = sources[next].getDefiningOp(); op && scope->isProperAncestor(op))
      sources.insert_range(valuesUsedBy(op));
  }
  return false;
}

static bool hasTerm(Value sum, Value term) {
  Operation *op = sum.getDefiningOp();
  return sum == term || (isa_and_present<arith::AddIOp, arith::SubIOp>(op) &&
                         (hasTerm(op->getOperand(0), term) ||
                          (isa<arith::AddIOp>(op) && hasTerm(op->getOperand(1), term))));
}

static bool isContiguous(FusedOp loop, bool countsWindows = true) {
  bool found = false;
  for (FusedOp along : outermostLoopsIn(loop))
    along.walk([&](Operation *op) {
      ValueRange indices;
      if (auto load = dyn_cast<memref::LoadOp>(op))
        indices = load.getIndices();
      else if (auto store = dyn_cast<memref::StoreOp>(op))
        indices = store.getIndices();
      // The fields of a record are reached through a last index that is constant.
      while (!indices.empty() && getConstantIntValue(indices.back()))
        indices = indices.drop_back();
      found |= !indices.empty() &&
               (countsWindows || !hasTerm(indices.back(), loop.getIndices().back())) &&
               dependsOn(indices.back(), along.getIndices(), loop) &&
               llvm::any_of(indices, [&](Value index) {
                 return dependsOn(index, loop.getIndices().back(), loop);
               });
    });
  return found;
}

bool sarek::readsColumns(FusedOp loop) {
  FusedOp along = outermostLoopsIn(loop).front();
  Variation variation(loop, Values{loop.getIndices().back(), along.getIndices().front()});
  return !isContiguous(loop) && variation.readsAlong(along, 1, 2);
}

/// The longest inner loop whose size the host knows, or null if there is none.
static Value knownLength(Emitter &e, FusedOp loop, bool &areAllKnown) {
  Value length;
  areAllKnown = true;
  for (FusedOp inner : outermostLoopsIn(loop)) {
    if (!llvm::all_of(inner.getSizes(), [&](Value size) { return isDefinedOutside(size, loop); })) {
      areAllKnown = false;
      continue;
    }
    Scalar points = e.product(inner.getSizes());
    length = length ? points.max(length) : points;
  }
  return length;
}

static void scheduleOnDevice(Launcher &launcher, FusedOp loop, Value count, Value length) {
  loop.walk(sortInSequence);
  if (needsArena(loop)) {
    runInnerLoopsInSequence(loop);
    return scheduleWithArena(launcher, loop);
  }
  auto oneThreadEach = [&] {
    keepRowsIfShort(launcher.e, loop, [&](FusedOp version) { scheduleThreads(launcher, version); });
  };
  if (!canShareRows(loop) || (!length && outermostLoopsIn(loop).front()->getParentOp() != loop))
    return oneThreadEach();
  Rows rows = {loop, count, length, isContiguous(loop), canSplitRows(loop), canSplitEachLoop(loop)};
  rows.slides = rows.isContiguous && !isContiguous(loop, /*countsWindows=*/false);
  (launcher.target.isGpu() ? scheduleGpuRows : scheduleCpuRows)(launcher, rows, oneThreadEach);
}

/// Whether an inner loop would have a schedule if it stood in host code.
static bool isFitForHost(FusedOp inner) {
  unsigned kinds = !inner.getOps<PrefixOp>().empty() + !inner.getOps<TotalOp>().empty();
  return kinds <= 1 && inner.getOps<EmitOp>().empty() &&
         (kinds == 0 || !Cost(*inner.getBody()).holdsArrays);
}

/// Whether a GPU runs a few long rows in parts as fast as in turns. Parts read a scan twice, give a
/// thread several points however long each takes, and have small blocks if subgroups are narrow.
static bool suitsParts(FusedOp loop, const Target &target) {
  auto isPlain = [](FusedOp inner) {
    return inner.getOps<PrefixOp>().empty() && !Cost(*inner.getBody()).hasLoop;
  };
  return canSplitRows(loop) ||
         (canSplitEachLoop(loop) && llvm::all_of(outermostLoopsIn(loop), isPlain) &&
          target.subgroupSize * target.subgroupSize >= GpuTuning::threads);
}

SmallVector<FusedOp> sarek::scheduleRows(Launcher &launcher, FusedOp loop) {
  Emitter &e = launcher.e;
  bool isEven = false;
  Value longest = knownLength(e, loop, isEven);
  Scalar count = e.product(loop.getSizes());
  auto onDevice = [&] { scheduleOnDevice(launcher, loop, count, isEven ? longest : nullptr); };

  Value takeTurns = longest ? e(longest).floorDiv(lengthPerTurn) >= count.max(1) : Value();
  if (takeTurns && isEven && canSplitRows(loop) && readsColumns(loop))
    takeTurns = (e(loop.getSizes().back()) < CpuTuning::fewestColumns) & takeTurns;
  SmallVector<FusedOp> left;
  bool isSplit = launcher.target.isGpu() && isEven && suitsParts(loop, launcher.target);
  bool suitsHost = takeTurns && !isSplit && !matchPattern(takeTurns, m_Zero()) &&
                   llvm::all_of(outermostLoopsIn(loop), isFitForHost);
  if (!suitsHost) {
    onDevice();
  } else {
    e.when(
        takeTurns,
        [&] {
          e.loop(0, count, 1, [&](Scalar row) {
            withBody(e, loop, delinearize(e, row, loop.getSizes()),
                     [&](Operation *body) { left = outermostLoopsIn(body); });
          });
        },
        onDevice);
  }
  return left;
}
