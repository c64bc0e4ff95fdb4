#include "Dialect/Transforms/Derivatives/Activity.h"

#include "Dialect/Analysis/Uses.h"
#include "Dialect/Transforms/Derivatives/ScalarRules.h"
#include "Sarek/IR/ArrayOps.h"
#include "Sarek/IR/DerivativeOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

/// Where a total, a prefix or an emit may put one component: its operator is regrouped freely.
static Values placesOfComponent(Operation *collective, unsigned component) {
  Values places = {collective->getResult(component)};
  if (Region &combine = collective->getRegion(0); !combine.empty())
    places.append({combine.getArgument(component),
                   combine.getArgument(collective->getNumResults() + component)});
  return places;
}

static Values placesOfCarried(scf::ForOp loop, unsigned number) {
  return {loop.getRegionIterArg(number), loop.getResult(number)};
}

static Values targetsOfYield(Operation *parent, unsigned number) {
  if (isa<TotalOp, PrefixOp, EmitOp>(parent))
    return placesOfComponent(parent, number);
  if (auto loop = dyn_cast<scf::ForOp>(parent))
    return placesOfCarried(loop, number);
  if (auto loop = dyn_cast<scf::WhileOp>(parent))
    return {loop.getBeforeArguments()[number]};
  return isa<FusedOp, scf::IfOp, scf::IndexSwitchOp>(parent) ? Values{parent->getResult(number)}
                                                             : Values();
}

static Values targetsOf(OpOperand &use) {
  Operation *op = use.getOwner();
  unsigned number = use.getOperandNumber();
  auto ofComponent = [&](std::initializer_list<OperandRange> groups) {
    for (OperandRange group : groups)
      if (!group.empty() && number - group.getBeginOperandIndex() < group.size())
        return placesOfComponent(op, number - group.getBeginOperandIndex());
    return Values();
  };
  auto ofFirst = [&](unsigned count) {
    return number < count ? Values(op->getResults()) : Values();
  };
  return TypeSwitch<Operation *, Values>(op)
      .Case<YieldOp, scf::YieldOp>([&](auto) { return targetsOfYield(op->getParentOp(), number); })
      .Case([&](scf::ConditionOp exit) {
        scf::WhileOp loop = exit.getParentOp();
        return number == 0
                   ? Values()
                   : Values{loop.getAfterArguments()[number - 1], loop.getResult(number - 1)};
      })
      .Case([&](scf::WhileOp loop) { return targetsOfYield(loop, number); })
      .Case([&](scf::ForOp loop) {
        unsigned bounds = loop.getNumControlOperands();
        return number < bounds ? Values() : placesOfCarried(loop, number - bounds);
      })
      .Case<TotalOp, PrefixOp>(
          [&](auto fold) { return ofComponent({fold.getInputs(), fold.getNeutral()}); })
      .Case([&](EmitOp emit) {
        return ofComponent({emit.getInto(), emit.getInputs(), emit.getNeutral()});
      })
      .Case([&](SortOp sort) { return Values{sort.getResult(number)}; })
      .Case<tensor::ExtractOp, ReshapeOp>([&](auto) { return ofFirst(1); })
      .Case([&](tensor::InsertOp) { return ofFirst(2); })
      .Case<tensor::DimOp, FusedOp, scf::IfOp, scf::IndexSwitchOp, CustomOp, DeriveOp>(
          [](auto) { return Values(); })
      .Default([&](Operation *) { return isFlatIn(use) ? Values() : Values(op->getResults()); });
}

Flow::Flow(Operation *root, function_ref<bool(OpOperand &)> isCut) {
  auto connect = [&](Value from, Value to) {
    next[from].push_back(to);
    previous[to].push_back(from);
  };
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    // Its body may pass values through buffers, and its rules may say anything.
    if (isa<CustomOp>(op)) {
      for (Value used : valuesUsedBy(op))
        for (Value result : op->getResults())
          if (holdsFloats(used.getType()) && holdsFloats(result.getType()))
            connect(used, result);
      return WalkResult::skip();
    }
    for (OpOperand &use : op->getOpOperands())
      if (!isCut || !isCut(use))
        for (Value target : targetsOf(use))
          connect(use.get(), target);
    return WalkResult::advance();
  });
}

static DenseSet<Value> reach(const DenseMap<Value, Values> &edges, ValueRange start) {
  DenseSet<Value> reached;
  for (Values pending = start; !pending.empty();)
    if (Value value = pending.pop_back_val(); reached.insert(value).second)
      pending.append(edges.lookup(value));
  return reached;
}

DenseSet<Value> Flow::downstreamOf(ValueRange values) const { return reach(next, values); }
DenseSet<Value> Flow::upstreamOf(ValueRange values) const { return reach(previous, values); }

Activity::Activity(Operation *root, ValueRange inputs, ValueRange outputs) {
  Flow flow(root);
  active = llvm::set_intersection(flow.downstreamOf(inputs), flow.upstreamOf(outputs));
}

bool Activity::hasAnyResultOf(Operation *op) const {
  return llvm::any_of(op->getResults(), [&](Value result) { return has(result); });
}
