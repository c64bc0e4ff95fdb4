#include "Dialect/Transforms/Derivatives/Reverse.h"

#include "Dialect/Builder/Views.h"
#include "Dialect/Transforms/Derivatives/FewInputs.h"
#include "Dialect/Transforms/Derivatives/Forward.h"
#include "Dialect/Transforms/Derivatives/ScalarRules.h"
#include "Sarek/IR/DerivativeOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace sarek;

/// The active results of an op, and as negative numbers the active arguments of its first body.
static constexpr StringLiteral activeName = "sarek.active";
/// On a loop that `hasFewInputs`.
static constexpr StringLiteral fewInputsName = "sarek.few_inputs";

static std::pair<Operation *, int32_t> markOf(Value value) {
  if (auto result = dyn_cast<OpResult>(value))
    return {result.getOwner(), result.getResultNumber()};
  return {value.getParentBlock()->getParentOp(), ~cast<BlockArgument>(value).getArgNumber()};
}

static ArrayRef<int32_t> marksOn(Operation *op) {
  auto marks = op->getAttrOfType<DenseI32ArrayAttr>(activeName);
  return marks ? marks.asArrayRef() : ArrayRef<int32_t>();
}

void Reverse::markActive(Value value) {
  auto [op, number] = markOf(value);
  SmallVector<int32_t> marks(marksOn(op));
  marks.push_back(number);
  op->setAttr(activeName, DenseI32ArrayAttr::get(op->getContext(), marks));
}

bool Reverse::isActive(Value value) {
  auto [op, number] = markOf(value);
  return llvm::is_contained(marksOn(op), number);
}

void Reverse::clearMarks(Operation *root) {
  root->walk([](Operation *op) {
    op->removeAttr(activeName);
    op->removeAttr(fewInputsName);
  });
}

void Reverse::addTo(Adjoint &total, Value adjoint, bool isAccumulator) {
  if (total.dense && !isArray(adjoint.getType())) {
    total.dense = Real(e, total.dense) + Real(e, adjoint);
    return;
  }
  if (!total.dense || isAccumulator) {
    std::swap(total.dense, adjoint);
    total.isAccumulator = isAccumulator;
  }
  if (adjoint)
    total.contributions.push_back(Contribution::whole(e, adjoint));
}

void Reverse::add(Value primal, Value adjoint, bool isAccumulator) {
  if (adjoint && isActive(primal))
    addTo((*frame)[primal], castTo(e, adjoint, primal.getType()), isAccumulator);
}

void Reverse::add(Value primal, Contribution contribution) {
  if (isActive(primal))
    (*frame)[primal].contributions.push_back(contribution);
  else
    contribution.loop.erase();
}

static bool isZero(const Adjoint &adjoint) {
  return !adjoint.dense && adjoint.contributions.empty();
}

Adjoint Reverse::take(Value primal) {
  auto *entry = frame->find(primal);
  return entry == frame->end() ? Adjoint() : std::exchange(entry->second, {});
}

Value Reverse::takeSum(Value primal) { return sum(e, primal, take(primal)); }

Reverse::Frame Reverse::within(Block &block, function_ref<void()> emit) {
  Frame inner;
  llvm::SaveAndRestore entered(frame, &inner);
  OpBuilder::InsertionGuard guard(e);
  Location location = e.getLoc();
  e.setInsertionPoint(block.getTerminator());
  emit();
  e.setLoc(location);
  inner.remove_if([](const auto &entry) { return isZero(entry.second); });
  return inner;
}

void Reverse::sweep(function_ref<void()> emit) {
  Operation *end = &*e.getInsertionPoint(), *last = end->getPrevNode();
  emit();
  SmallVector<Operation *> ops;
  for (Operation *op = last ? last->getNextNode() : &end->getBlock()->front(); op != end;
       op = op->getNextNode())
    ops.push_back(op);
  sweep(ops);
}

void Reverse::sweep(ArrayRef<Operation *> ops) {
  Location location = e.getLoc();
  for (Operation *op : llvm::reverse(ops)) {
    auto hasAdjoint = [&](Value result) {
      auto *entry = frame->find(result);
      return entry != frame->end() && !isZero(entry->second);
    };
    if (llvm::any_of(op->getResults(), hasAdjoint)) {
      e.setLoc(op->getLoc());
      pull(op);
    }
  }
  e.setLoc(location);
}

bool Reverse::isSharedByMap(Value value) {
  for (Block *block = e.getInsertionBlock(); block != value.getParentBlock();
       block = block->getParentOp()->getBlock())
    if (isa<FusedOp>(block->getParentOp()))
      return true;
  return false;
}

void Reverse::lift(Lifter &lifter, Block &body, Value primal, Adjoint adjoint) {
  if (!isArray(primal.getType()))
    return add(primal, lifter.total(adjoint.dense));
  if (Emitter inside(e.getLoc(), body.getTerminator()); adjoint.dense)
    adjoint.contributions.push_back(Contribution::whole(inside, adjoint.dense));
  for (Contribution contribution : adjoint.contributions)
    add(primal, lifter.lift(contribution, isSharedByMap(primal)));
}

void Reverse::pullScalar(Operation *op) {
  for (OpResult result : op->getResults()) {
    Value seed = takeSum(result);
    for (OpOperand &operand : op->getOpOperands())
      if (Value primal = operand.get(); seed && isActive(primal) && !isFlatIn(operand)) {
        Value &total = (*frame)[primal].dense;
        total = addShare(e, total, seed, result, operand, primal.getType());
      }
  }
}

/// What the branch that is not taken gives for `value` of the other one.
static Value fillerFor(Emitter &e, Value value, scf::IfOp branch) {
  if (!isArray(value.getType()))
    return e.constant(0, value.getType());
  Values sizes = Lookahead(branch).computeSizes(e, value);
  for (Value &size : sizes)
    size = size ? size : e.index(0);
  return emptyArray(e, value.getType(), sizes);
}

void Reverse::pullBranch(scf::IfOp branch) {
  SmallVector<Adjoint> seeds;
  for (Value result : branch.getResults()) {
    Adjoint adjoint = take(result);
    seeds.push_back({sum(e, result, adjoint), adjoint.isAccumulator});
  }
  Value condition = branch.getCondition();
  auto back = e.make<scf::IfOp>(condition, /*withElseRegion=*/true);
  std::array<Block *, 2> sides = {back.thenBlock(), back.elseBlock()};
  std::array<Frame, 2> left;
  for (int side : {0, 1})
    left[side] = within(*sides[side], [&] {
      sweep([&] {
        Values yielded = repeat(e, branch->getRegion(side).front(), {}, Lengths::Keep);
        for (auto [value, seed] : llvm::zip(yielded, seeds))
          add(value, seed.dense, seed.isAccumulator);
      });
    });

  // Scalars, and arrays that a side passes on whole, are results. The rest is lifted.
  SetVector<Value> passed;
  for (const Frame &side : left)
    for (const auto &[primal, adjoint] : side)
      if (adjoint.dense && !(isArray(primal.getType()) && isSharedByMap(primal)))
        passed.insert(primal);
  std::array<Values, 2> yields;
  SmallVector<Lifter::Export> exports;
  for (int side : {0, 1}) {
    Emitter inside(e.getLoc(), sides[side]->getTerminator());
    for (Value primal : passed) {
      Value total = sum(inside, primal, left[side].lookup(primal));
      yields[side].push_back(total ? total : zeroLike(inside, primal));
    }
  }
  for (int side : {0, 1}) {
    Emitter inside(e.getLoc(), sides[side]->getTerminator());
    Lifter lifter = Lifter::ofBranch(e, *sides[side], side == 0 ? condition : ~e(condition));
    for (auto &[primal, adjoint] : left[side]) {
      if (passed.contains(primal))
        continue;
      for (Contribution &contribution : adjoint.contributions)
        if (contribution.hasLoops() && !isSharedByMap(primal))
          contribution.settle(inside);
      lift(lifter, *sides[side], primal, adjoint);
    }
    for (const Lifter::Export &kept : lifter.kept) {
      Emitter other(e.getLoc(), sides[1 - side]->getTerminator());
      yields[side].push_back(kept.inside);
      yields[1 - side].push_back(fillerFor(other, kept.inside, back));
      exports.push_back(kept);
    }
  }

  for (int side : {0, 1})
    sides[side]->getTerminator()->setOperands(yields[side]);
  ValueRange results = extend(back, ValueRange(yields[0]).getTypes())->getResults();
  for (auto [primal, result] : llvm::zip(passed, results))
    add(primal, result,
        left[0].lookup(primal).isAccumulator || left[1].lookup(primal).isAccumulator);
  for (auto [kept, result] : llvm::zip(exports, results.drop_front(passed.size())))
    fulfil(kept, result);
}

void Reverse::fulfil(const Lifter::Export &exported, Value result) {
  for (auto &[primal, adjoint] : *frame)
    if (adjoint.dense == exported.standIn)
      adjoint.dense = result;
  exported.fulfil(result);
}

void Reverse::pull(Operation *op) {
  Value result = op->getResult(0);
  if (hasScalarRule(op))
    return pullScalar(op);
  if (op->hasAttr(fewInputsName))
    return pullByTangents(op);
  TypeSwitch<Operation *>(op)
      .Case([&](FusedOp loop) { pullNest(loop); })
      .Case([&](scf::ForOp loop) { pullFor(loop); })
      .Case([&](scf::IfOp branch) { pullBranch(branch); })
      .Case([&](tensor::ExtractOp read) {
        Values formula = concatenate(Values{takeSum(result)}, read.getIndices());
        add(read.getTensor(), Contribution(e, {}, [&](const Values &) { return formula; }));
      })
      .Case([&](tensor::InsertOp write) {
        Value after = takeSum(result), scalar = write.getScalar();
        add(scalar, elementAt(e, after, write.getIndices()));
        add(write.getDest(),
            e.make<tensor::InsertOp>(zeroLike(e, scalar), after, write.getIndices()), true);
      })
      .Case([&](tensor::CastOp cast) {
        Adjoint adjoint = take(result);
        add(cast.getSource(), adjoint.dense, adjoint.isAccumulator);
        for (Contribution contribution : adjoint.contributions)
          add(cast.getSource(), contribution);
      })
      .Case([&](ReshapeOp reshape) {
        Value source = reshape.getSource(), seed = takeSum(result);
        add(source, e.make<ReshapeOp>(source.getType(), seed, sizesOf(e, source)));
      })
      .Case([&](tensor::FromElementsOp list) {
        add(list.getElements().front(), elementAt(e, takeSum(result), {}));
      })
      .Case([&](arith::SelectOp select) {
        Value seed = takeSum(result), condition = select.getCondition();
        for (auto [side, taken] : {std::pair<Value, Value>(select.getTrueValue(), condition),
                                   std::pair<Value, Value>(select.getFalseValue(), ~e(condition))})
          add(side, e.choose(
                        taken, [&] { return Values{seed}; },
                        [&] { return Values{zeroLike(e, side)}; })[0]);
      })
      .Case([&](CustomOp custom) {
        Values seeds =
            llvm::map_to_vector(op->getResults(), [&](Value own) { return takeSum(own); });
        for (auto [input, adjoint] :
             llvm::zip(custom.getInputs(), applyRule(e, custom.getVjp(), seeds)))
          add(input, adjoint);
      });
}

Values Reverse::run(Block &body, ValueRange seeds) {
  Values adjoints;
  within(body, [&] {
    auto ops = llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
    for (auto [output, seed] : llvm::zip(body.getTerminator()->getOperands(), seeds))
      add(output, seed);
    sweep(ops);
    for (Value argument : body.getArguments())
      adjoints.push_back(takeSum(argument));
  });
  return adjoints;
}

Values sarek::pullBack(Block &body, const Activity &activity, ValueRange seeds,
                       int64_t mostTapeBytes) {
  Operation *root = body.getParentOp();
  root->walk([&](Operation *op) {
    Values values = op->getResults();
    if (op->getNumRegions() != 0)
      llvm::append_range(values, op->getRegion(0).empty() ? Block::BlockArgListType()
                                                          : op->getRegion(0).getArguments());
    for (Value value : values)
      if (activity.has(value))
        Reverse::markActive(value);
    if (hasFewInputs(op, activity))
      op->setAttr(fewInputsName, UnitAttr::get(op->getContext()));
  });
  Values adjoints = Reverse(root, mostTapeBytes).run(body, seeds);
  Reverse::clearMarks(root);
  return adjoints;
}
