#include "Dialect/Analysis/Uniformity.h"

#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

#include <map>

using namespace mlir;
using namespace sarek;

using Bits = VaryingBits;

struct Uniformity::Context {
  Group group;
  BlockShape shape;
  SymbolTableCollection symbols;
  /// A helper is analysed once for each different thing that its callers know of the arguments.
  std::map<std::pair<Operation *, std::vector<Bits>>, std::unique_ptr<Uniformity>> helpers;
};

Uniformity Uniformity::acrossLanes(Operation *function) {
  return {function, std::make_shared<Context>(Group::Lanes, BlockShape{1, 1, 1})};
}

Uniformity Uniformity::acrossSubgroup(Operation *kernel, BlockShape shape) {
  return {kernel, std::make_shared<Context>(Group::Subgroup, shape)};
}

Uniformity Uniformity::acrossBlock(Operation *kernel, BlockShape shape) {
  return {kernel, std::make_shared<Context>(Group::Block, shape)};
}

Uniformity::Uniformity(Operation *function, Context &context, ArrayRef<Bits> arguments)
    : function(function), context(&context) {
  for (Block &block : function->getRegion(0)) {
    for (BlockArgument argument : block.getArguments())
      set(argument,
          block.isEntryBlock() ? arguments[argument.getArgNumber()] : Bits::varyingIf(true));
    visit(block);
  }
}

Value Uniformity::divergesOn(Operation *op) const {
  ValueRange deciding = op->getOperands();
  if (isa<scf::ForOp>(op))
    deciding = deciding.take_front(3);
  else if (auto loop = dyn_cast<scf::WhileOp>(op))
    deciding = loop.getConditionOp()->getOperands().take_front();
  auto found = llvm::find_if(deciding, [&](Value value) { return !isUniform(value); });
  return found == deciding.end() ? Value() : *found;
}

void Uniformity::set(Value value, Bits known) {
  auto kernel = dyn_cast<KernelOp>(function);
  bool isOneThread = context->group == Group::Lanes || (kernel && kernel.isTask());
  if (isOneThread && !insideLanes)
    known.varying = 0;
  bits[value] = known.as(value.getType());
}

bool Uniformity::merge(ValueRange targets, ValueRange sources, bool divergent) {
  bool changed = false;
  for (auto [target, source] : llvm::zip(targets, sources)) {
    Bits incoming = divergent ? Bits::varyingIf(true) : bits.lookup(source);
    auto entry = bits.find(target);
    std::optional<Bits> old = entry == bits.end() ? std::nullopt : std::optional(entry->second);
    set(target, old ? old->join(incoming) : incoming);
    changed |= old != bits.lookup(target);
  }
  return changed;
}

void Uniformity::visit(Block &block) {
  for (Operation &op : block)
    visit(&op);
}

void Uniformity::visit(Operation *op) {
  if (auto lanes = dyn_cast<LanesOp>(op)) {
    insideLanes = true;
    for (Value argument : lanes.getBody()->getArguments())
      set(argument, Bits::varyingIf(true));
    uint64_t laneBits = llvm::PowerOf2Ceil(lanes.getWidth()) - 1;
    set(lanes.getBody()->getArgument(0), {laneBits, laneBits});
    visit(*lanes.getBody());
    insideLanes = false;
  } else if (auto counted = dyn_cast<scf::ForOp>(op)) {
    visitFor(counted);
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    visitWhile(loop);
  } else if (auto call = dyn_cast<func::CallOp>(op)) {
    visitCall(call);
  } else if (op->getNumRegions()) {
    visitBranch(op);
  } else {
    for (Value result : op->getResults())
      set(result, evaluate(op));
  }
}

/// An op that runs one of its regions, as its operands decide.
void Uniformity::visitBranch(Operation *op) {
  bool divergent = static_cast<bool>(divergesOn(op));
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      for (Value argument : block.getArguments())
        set(argument, Bits::varyingIf(divergent));
      visit(block);
      merge(op->getResults(), block.back().getOperands(), divergent);
    }
}

void Uniformity::visitFor(scf::ForOp loop) {
  bool divergent = static_cast<bool>(divergesOn(loop));
  set(loop.getInductionVar(),
      bits.lookup(loop.getLowerBound()).plus(bits.lookup(loop.getStep()).anyMultiple()));
  ValueRange state = loop.getRegionIterArgs();
  merge(state, loop.getInitArgs(), divergent);
  do
    visit(*loop.getBody());
  while (merge(state, loop.getYieldedValues()));
  merge(loop.getResults(), state);
}

void Uniformity::visitWhile(scf::WhileOp loop) {
  ValueRange forwarded = loop.getConditionOp().getArgs();
  merge(loop.getBeforeArguments(), loop.getInits());
  do {
    visit(*loop.getBeforeBody());
    merge(loop.getAfterArguments(), forwarded);
    visit(*loop.getAfterBody());
  } while (merge(loop.getBeforeArguments(), loop.getYieldOp().getOperands()));
  merge(loop.getResults(), forwarded, static_cast<bool>(divergesOn(loop)));
}

void Uniformity::visitCall(func::CallOp call) {
  Operation *callee = context->symbols.lookupNearestSymbolFrom(call, call.getCalleeAttr());
  std::vector<Bits> arguments;
  for (Value argument : call.getOperands())
    arguments.push_back(bits.lookup(argument));
  std::unique_ptr<Uniformity> &helper = context->helpers[{callee, arguments}];
  if (!helper)
    helper.reset(new Uniformity(callee, *context, arguments));
  callees[call] = helper.get();

  Region &body = callee->getRegion(0);
  for (OpResult result : call.getResults())
    set(result, body.hasOneBlock()
                    ? helper->bits.lookup(body.front().back().getOperand(result.getResultNumber()))
                    : Bits::varyingIf(true));
}

Bits Uniformity::threadId(unsigned axis) const {
  int64_t inner = 1, size = context->shape[axis], outer = 1;
  for (unsigned other = 0; other < 3; ++other)
    if (other != axis)
      (other < axis ? inner : outer) *= context->shape[other];
  uint64_t ones = llvm::PowerOf2Ceil(size) - 1, varying = ones;
  if (context->group == Group::Subgroup && inner % subgroupSize == 0)
    varying = 0;
  else if (context->group == Group::Subgroup && subgroupSize % inner == 0 &&
           (outer == 1 || inner * size % subgroupSize == 0))
    varying &= subgroupSize / inner - 1;
  return {varying, ones};
}

Bits Uniformity::evaluate(Operation *op) const {
  SmallVector<Bits> operands;
  for (Value operand : op->getOperands())
    operands.push_back(bits.lookup(operand));
  Group group = context->group;
  auto blockSize = [&](Axis axis) {
    return Bits::constant(context->shape[static_cast<unsigned>(axis)]);
  };
  // Signed thread numbers are taken not to overflow, when the question is only whether to refuse.
  if (group == Group::Subgroup && isa<arith::DivSIOp, arith::FloorDivSIOp>(op))
    operands[0].ones &= Bits::all >> (65 - bitWidth(op->getResult(0).getType()));

  return llvm::TypeSwitch<Operation *, Bits>(op)
      .Case([&](ThreadIdOp id) { return threadId(static_cast<unsigned>(id.getAxis())); })
      .Case([&](GlobalIdOp id) {
        Bits place = threadId(static_cast<unsigned>(id.getAxis()));
        return blockSize(id.getAxis()).anyMultiple().plus(place);
      })
      .Case([&](BlockDimOp size) { return blockSize(size.getAxis()); })
      .Case([&](SubgroupSizeOp) { return Bits::constant(subgroupSize); })
      .Case([&](LaneIdOp) -> Bits { return {subgroupSize - 1, subgroupSize - 1}; })
      .Case([&](BallotOp) { return Bits::varyingIf(group == Group::Block); })
      .Case([&](ShuffleOp shuffle) {
        int64_t threads = context->shape[0] * context->shape[1] * context->shape[2];
        uint64_t fewestLanes = (threads - 1) % subgroupSize + 1;
        bool broadcasts = group != Group::Block && shuffle.getMode() == ShuffleMode::Index &&
                          !operands[1].varying && operands[1].ones < fewestLanes;
        return Bits::varyingIf(operands[0].varying && !broadcasts);
      })
      .Case([&](memref::AllocaOp) -> Bits { return {.varying = Bits::address}; })
      .Case([&](memref::CastOp) { return operands.front(); })
      .Case([&](memref::SubViewOp view) {
        Bits whole = Bits::of(op, operands);
        if (llvm::all_of(view.getSizes(), [&](Value size) { return isUniform(size); }))
          whole.varying &= Bits::address;
        return whole;
      })
      .Case([&](memref::DimOp) {
        return Bits::varyingIf(operands[0].varying > Bits::address || operands[1].varying);
      })
      .Case<memref::AtomicRMWOp, AtomicCasOp, AtomicLoadOp>(
          [&](auto) { return Bits::varyingIf(true); })
      .Default([&](Operation *) { return Bits::of(op, operands); });
}
