#include "Conversion/Vectorize/SplitBlocks.h"

#include "Conversion/KernelLimits.h"
#include "Conversion/Vectorize/Lanes.h"
#include "Conversion/Vectorize/Prepare.h"
#include "Dialect/Analysis/Holds.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sarek;

namespace {

/// Where a thread is in its block: along each axis, and counted with x fastest.
struct Thread {
  Values place;
  Value number;
};

/// A value that a phase leaves in an array, with an element for each thread or one for all.
struct Handover {
  Value value, home;
};

class Splitter {
public:
  Splitter(LanesOp block, BlockShape shape, const Target &target)
      : e(block), block(block), shape(shape), target(target),
        uniformity(Uniformity::acrossBlock(block->getParentOfType<KernelOp>(), shape)) {}

  void run() { emit(*block.getBody(), {}); }

private:
  void emit(Block &body, ArrayRef<Handover> atEnd);
  void emitIf(scf::IfOp branch, Value condition);
  void emitFor(scf::ForOp loop, ValueRange bounds);
  void emitWhile(scf::WhileOp loop);
  SmallVector<Handover> entryOf(Operation *control);

  void emitPhase(ArrayRef<Operation *> all, Operation *next, ArrayRef<Handover> handovers);
  void forEachThread(ArrayRef<Operation *> ops, function_ref<void(const Thread &)> body);
  Value resolve(Value value, const Thread &thread, IRMapping &local);
  void emitForThread(Operation *op, const Thread &thread, IRMapping &local);
  bool runsOnceForAll(Operation *op) const;
  bool isRecomputed(Operation *op);
  bool isKnownToAll(Value value) const {
    return once.contains(value) || !block.getRegion().isAncestor(value.getParentRegion());
  }

  Value newHome(Type type, bool isUniform);
  Value homeOf(Value value);
  SmallVector<Handover> passTo(ValueRange targets, ValueRange values);
  void save(Value value, Value home, Value thread);
  Value restore(Type type, Value home, Value thread);
  void restoreUniform(ValueRange values);

  Emitter e;
  mutable LanesOp block;
  BlockShape shape;
  const Target &target;
  Uniformity uniformity;
  /// The values that are computed outside any loop over threads.
  IRMapping once;
  DenseMap<Value, Value> homes;
  /// For a value that is computed wherever it is needed, the longest chain of ops that takes.
  DenseMap<Value, unsigned> recomputed;
};

} // namespace

Value Splitter::newHome(Type type, bool isUniform) {
  OpBuilder::InsertionGuard guard(e);
  e.setInsertionPointToStart(&block->getParentOfType<KernelOp>().front());
  auto array = MemRefType::get({isUniform ? 1 : static_cast<int64_t>(block.getWidth())},
                               type.isInteger(1) ? e.getI8Type() : type);
  return e.make<memref::AllocaOp>(array, isUniform ? nullptr : e.getI64IntegerAttr(64));
}

Value Splitter::homeOf(Value value) {
  Value &home = homes[value];
  if (!home)
    home = newHome(value.getType(), uniformity.isUniform(value));
  return home;
}

static bool isOneForAll(Value home) { return cast<MemRefType>(home.getType()).getDimSize(0) == 1; }

void Splitter::save(Value value, Value home, Value thread) {
  if (value.getType().isInteger(1))
    value = e(value).unsignedTo(e.getI8Type());
  e.store(value, home, isOneForAll(home) ? e.index(0) : thread);
}

Value Splitter::restore(Type type, Value home, Value thread) {
  Scalar stored = e.load(home, isOneForAll(home) ? e.index(0) : thread);
  return type.isInteger(1) ? stored.ne(0) : stored;
}

void Splitter::restoreUniform(ValueRange values) {
  for (Value value : values)
    if (uniformity.isUniform(value))
      once.map(value, restore(value.getType(), homeOf(value), nullptr));
}

SmallVector<Handover> Splitter::passTo(ValueRange targets, ValueRange values) {
  SmallVector<Handover> handovers;
  for (auto [to, value] : llvm::zip_equal(targets, values))
    if (Value home = homeOf(to); home != homes.lookup(value))
      handovers.push_back({value, home});
  return handovers;
}

bool Splitter::runsOnceForAll(Operation *op) const {
  // A division stays behind the check of its divisor.
  if (!isPure(op) || op->getNumRegions() || isa<ThreadIdOp, LaneIdOp>(op) || isDivision(op))
    return false;
  return llvm::all_of(op->getOperands(), [&](Value operand) { return isKnownToAll(operand); });
}

/// An index that is computed again is still seen to be a line; one that is loaded is not.
bool Splitter::isRecomputed(Operation *op) {
  constexpr unsigned longestChain = 12;
  if (!isMemoryEffectFree(op) || op->getNumRegions() || op->getNumResults() != 1 ||
      !op->getResult(0).getType().isIntOrIndex() || uniformity.isUniform(op->getResult(0)))
    return false;
  unsigned chain = 0;
  for (Value operand : op->getOperands()) {
    if (!uniformity.isUniform(operand) && !recomputed.contains(operand) &&
        operand != block.getBody()->getArgument(0))
      return false;
    chain = std::max(chain, recomputed.lookup(operand) + 1);
  }
  if (chain > longestChain)
    return false;
  recomputed[op->getResult(0)] = chain;
  return true;
}

Value Splitter::resolve(Value value, const Thread &thread, IRMapping &local) {
  if (local.contains(value))
    return local.lookup(value);
  if (isKnownToAll(value))
    local.map(value, once.lookupOrDefault(value));
  else if (recomputed.contains(value))
    emitForThread(value.getDefiningOp(), thread, local);
  else
    local.map(value, restore(value.getType(), homes.at(value), thread.number));
  return local.lookup(value);
}

void Splitter::emitForThread(Operation *op, const Thread &thread, IRMapping &local) {
  auto position = [&](Operation *id) -> Value {
    if (auto along = dyn_cast<ThreadIdOp>(id))
      return thread.place[static_cast<unsigned>(along.getAxis())];
    return isa<LaneIdOp>(id) ? e(thread.number).mod(Uniformity::subgroupSize) : Value();
  };
  if (Value known = position(op))
    return local.map(op->getResult(0), known);

  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  for (Value value : used)
    resolve(value, thread, local);
  Operation *copy = e.clone(*op, local);
  OpBuilder::InsertionGuard guard(e);
  copy->walk([&](Operation *inner) {
    e.setInsertionPoint(inner);
    if (Value known = position(inner)) {
      inner->getResult(0).replaceAllUsesWith(known);
      inner->erase();
    }
  });
}

/// Lanes run along a row of the block where they can, so that only x differs between them.
void Splitter::forEachThread(ArrayRef<Operation *> ops, function_ref<void(const Thread &)> body) {
  constexpr int64_t shortestRow = 4;
  int64_t columns = shape[0], rows = shape[1] * shape[2];
  bool bySubgroup = llvm::any_of(ops, holds<ShuffleOp, BallotOp>);
  int64_t width = bySubgroup ? Uniformity::subgroupSize : lanesFor(ops, target);
  bool byRow = rows == 1 || (bySubgroup ? columns % width == 0 : columns >= shortestRow);
  int64_t length = byRow ? columns : columns * rows;
  if (!bySubgroup)
    width = std::min<int64_t>(width, llvm::PowerOf2Ceil(length));

  e.loop(0, byRow ? rows : 1, 1, [&](Scalar outer) {
    e.loop(0, length, width, [&](Scalar first) {
      Value active = length % width ? e.index(length) - first : Value();
      emitLanes(e, width, active, [&](Scalar lane) {
        Scalar along = first + lane, row = byRow ? outer : along.floorDiv(columns);
        Scalar x = byRow ? along : along.mod(columns), y = shape[2] == 1 ? row : row.mod(shape[1]);
        body({{x, y, row.floorDiv(shape[1])}, outer * length + along});
      });
    });
  });
}

/// Emits ops that hold no barrier. The handovers cover whatever `next` itself takes from them.
void Splitter::emitPhase(ArrayRef<Operation *> all, Operation *next, ArrayRef<Handover> handovers) {
  SmallVector<Operation *> ops;
  for (Operation *op : all) {
    if (runsOnceForAll(op))
      e.clone(*op, once);
    else if (!isRecomputed(op))
      ops.push_back(op);
  }

  auto isLater = [&](Operation *user) {
    Operation *sibling = next->getBlock()->findAncestorOpInBlock(*user);
    return (user->getNumResults() == 1 && recomputed.contains(user->getResult(0))) ||
           (user != next && !sibling->isBeforeInBlock(next));
  };
  Values kept;
  for (Operation *op : ops)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), isLater))
        kept.push_back(result);

  SmallVector<Handover> byEach;
  for (Value value : kept)
    byEach.push_back({value, homeOf(value)});
  SmallVector<Handover> byOne;
  for (Handover handover : handovers)
    (isKnownToAll(handover.value) && isOneForAll(handover.home) ? byOne : byEach)
        .push_back(handover);

  if (!ops.empty() || !byEach.empty())
    forEachThread(ops, [&](const Thread &thread) {
      IRMapping local;
      local.map(block.getBody()->getArgument(0), thread.number);
      for (Operation *op : ops)
        emitForThread(op, thread, local);
      // All are read before any is written, since a loop may swap its values.
      for (const Handover &handover : byEach)
        resolve(handover.value, thread, local);
      for (auto [value, home] : byEach)
        save(local.lookup(value), home, thread.number);
    });
  for (auto [value, home] : byOne)
    save(once.lookupOrDefault(value), home, nullptr);
  restoreUniform(kept);
}

/// What a loop or branch takes from the phase before it. The condition or the bounds come first;
/// `verifyKernels` has shown that they are uniform.
SmallVector<Handover> Splitter::entryOf(Operation *control) {
  SmallVector<Handover> handovers;
  auto decide = [&](ValueRange values) {
    for (Value value : values)
      handovers.push_back({value, newHome(value.getType(), true)});
  };
  if (auto counted = dyn_cast<scf::ForOp>(control)) {
    decide(counted.getOperands().take_front(3));
    handovers.append(passTo(counted.getRegionIterArgs(), counted.getInitArgs()));
  } else if (auto loop = dyn_cast<scf::WhileOp>(control)) {
    handovers = passTo(loop.getBeforeArguments(), loop.getInits());
  } else {
    decide(control->getOperands());
  }
  return handovers;
}

void Splitter::emit(Block &body, ArrayRef<Handover> atEnd) {
  SmallVector<Operation *> phase;
  for (Operation &op : body.without_terminator()) {
    if (!holds<BarrierOp>(&op)) {
      phase.push_back(&op);
      continue;
    }
    SmallVector<Handover> entry = entryOf(&op);
    emitPhase(std::exchange(phase, {}), &op, entry);
    auto decided = [&](unsigned number) {
      return restore(entry[number].value.getType(), entry[number].home, nullptr);
    };
    if (auto branch = dyn_cast<scf::IfOp>(op))
      emitIf(branch, decided(0));
    else if (auto counted = dyn_cast<scf::ForOp>(op))
      emitFor(counted, {decided(0), decided(1), decided(2)});
    else if (auto loop = dyn_cast<scf::WhileOp>(op))
      emitWhile(loop);
    restoreUniform(op.getResults());
  }
  emitPhase(phase, body.getTerminator(), atEnd);
}

void Splitter::emitIf(scf::IfOp branch, Value condition) {
  auto side = [&](Block *body) {
    if (body)
      emit(*body, passTo(branch.getResults(), body->getTerminator()->getOperands()));
  };
  e.when(condition, [&] { side(branch.thenBlock()); }, [&] { side(branch.elseBlock()); });
}

void Splitter::emitFor(scf::ForOp loop, ValueRange bounds) {
  auto copy = e.make<scf::ForOp>(bounds[0], bounds[1], bounds[2]);
  copy.setUnsignedCmp(loop.getUnsignedCmp());
  OpBuilder::InsertionGuard guard(e);
  e.setInsertionPointToStart(copy.getBody());
  once.map(loop.getInductionVar(), copy.getInductionVar());
  restoreUniform(loop.getRegionIterArgs());
  emit(*loop.getBody(), passTo(loop.getRegionIterArgs(), loop.getYieldedValues()));
  for (auto [result, carried] : llvm::zip(loop.getResults(), loop.getRegionIterArgs())) {
    Value home = homeOf(carried);
    homes[result] = home;
  }
}

void Splitter::emitWhile(scf::WhileOp loop) {
  scf::ConditionOp exit = loop.getConditionOp();
  e.loopWhile(
      {},
      [&](const Values &) {
        restoreUniform(loop.getBeforeArguments());
        Handover again = {exit.getCondition(), newHome(e.getI1Type(), true)};
        SmallVector<Handover> handovers = passTo(loop.getAfterArguments(), exit.getArgs());
        handovers.push_back(again);
        emit(*loop.getBeforeBody(), handovers);
        return restore(e.getI1Type(), again.home, nullptr);
      },
      [&](const Values &none) {
        restoreUniform(loop.getAfterArguments());
        emit(*loop.getAfterBody(),
             passTo(loop.getBeforeArguments(), loop.getYieldOp().getOperands()));
        return none;
      });
  for (auto [result, forwarded] : llvm::zip(loop.getResults(), loop.getAfterArguments())) {
    Value home = homeOf(forwarded);
    homes[result] = home;
  }
}

/// A block's state lives on the stack of the thread that runs its task.
static LogicalResult verifyStateFits(KernelOp kernel) {
  constexpr uint64_t limit = uint64_t{3} << 20;
  uint64_t total = 0;
  kernel.walk([&](memref::AllocaOp alloca) {
    auto lanes = alloca->getParentOfType<LanesOp>();
    total += arrayBytes(alloca.getType()) * (lanes ? lanes.getWidth() : 1);
  });
  if (total <= limit)
    return success();
  return emitError(kernel.getLoc())
         << "a block of this kernel needs " << total
         << " bytes for its threads' arrays and values, over the CPU's limit of " << limit
         << " bytes";
}

LogicalResult sarek::splitBlocks(ModuleOp module, const Target &target) {
  SmallVector<LanesOp> blocks;
  module.walk([&](LanesOp lanes) {
    if (lanes->hasAttr(blockShapeName))
      blocks.push_back(lanes);
  });
  for (LanesOp block : blocks) {
    BlockShape shape;
    llvm::copy(block->getAttrOfType<DenseI64ArrayAttr>(blockShapeName).asArrayRef(), shape.begin());
    // Buffers cannot be handed from one phase to the next, so none may be a thread's own.
    if (holds<BarrierOp>(block))
      prepareLanes(block);
    Splitter(block, shape, target).run();
    auto kernel = block->getParentOfType<KernelOp>();
    block.erase();
    if (failed(verifyStateFits(kernel)))
      return failure();
  }
  return success();
}
