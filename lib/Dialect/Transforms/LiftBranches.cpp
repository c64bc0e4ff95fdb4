#include "Dialect/Transforms/LiftBranches.h"

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace sarek;

namespace {

/// In levels. A nest that is taller than the first has a branch lifted by the second.
constexpr unsigned tallestNest = 32, liftedBy = 8;

auto opsAfter(Operation *op) {
  return llvm::make_range(std::next(op->getIterator()), std::prev(op->getBlock()->end()));
}

/// Sarek's other ops may join lanes or points, which a second copy would divide.
bool canBeCopied(Operation &op) {
  return op.getNumRegions() == 0 &&
         (isa<CheckOp, AssertOp>(op) || !isa<SarekDialect>(op.getDialect()));
}

/// Moves the last branch of a path, in which each holds the next, to just after the first.
class Lift {
public:
  explicit Lift(ArrayRef<scf::IfOp> path) : path(path), e(path.front()) {}

  /// Returns false, and changes nothing, unless only scalars would have to be handed on.
  bool run() {
    for (scf::IfOp branch : path.drop_front())
      if (!llvm::all_of(opsAfter(branch), canBeCopied))
        return false;
    findInputs();
    auto hasScalars = [](scf::IfOp branch) {
      return llvm::all_of(branch.getResultTypes(), isScalar);
    };
    if (!llvm::all_of(path, hasScalars) ||
        !llvm::all_of(ValueRange(inputs.getArrayRef()).getTypes(), isScalar))
      return false;

    // One that was handed on would no longer be known as a constant.
    inputs.remove_if([&](Value input) {
      bool isConstant = matchPattern(input, m_Constant());
      if (isConstant)
        input.getDefiningOp()->moveBefore(path.front());
      return isConstant;
    });
    move();
    return true;
  }

private:
  /// What is made on the way in, and used by the last branch or on the way out.
  void findInputs() {
    DenseMap<Block *, Operation *> steps;
    for (scf::IfOp branch : path.drop_front())
      steps[branch->getBlock()] = branch;
    auto note = [&](Operation *user) {
      for (Value value : user->getOperands())
        if (Operation *step = steps.lookup(value.getParentBlock());
            step && value.getDefiningOp()->isBeforeInBlock(step))
          inputs.insert(value);
    };
    scf::IfOp(path.back())->walk(note);
    for (scf::IfOp branch : path.drop_front())
      for (Operation *op = branch->getNextNode(); op; op = op->getNextNode())
        note(op);
  }

  void move() {
    scf::IfOp first = path.front(), last = path.back();
    Value reached = e.constant(1, e.getI1Type());
    e.setInsertionPointAfter(first);
    auto lifted = e.make<scf::IfOp>(first.getResultTypes(), reached, true, true);
    first->replaceAllUsesWith(lifted);

    e.setInsertionPointToEnd(lifted.thenBlock());
    IRMapping copies;
    for (scf::IfOp branch : llvm::reverse(path.drop_front())) {
      for (Operation &op : opsAfter(branch))
        e.clone(op, copies);
      Block *block = branch->getBlock();
      for (auto [result, yielded] :
           llvm::zip(block->getParentOp()->getResults(), block->getTerminator()->getOperands()))
        copies.map(result, copies.lookupOrDefault(yielded));
    }
    e.make<scf::YieldOp>(
        llvm::map_to_vector(first.getResults(), [&](Value r) { return copies.lookup(r); }));

    Block *block = last->getBlock();
    eraseWayOut(last);
    last->moveBefore(lifted.thenBlock(), lifted.thenBlock()->begin());

    Values originals = {reached}, handed = {reached};
    Operation *outermost = nullptr;
    for (size_t level = path.size() - 1; level-- > 0;) {
      for (Value input : inputs)
        if (input.getParentBlock() == block) {
          originals.push_back(input);
          handed.push_back(input);
        }
      outermost = handOn(block, handed);
      handed = outermost->getResults().take_back(handed.size());
      block = outermost->getBlock();
      if (level != 0)
        skipWayOut(outermost, handed.front());
    }

    IRMapping outside;
    outside.map(originals, handed);
    lifted.walk([&](Operation *op) {
      for (OpOperand &operand : op->getOpOperands())
        if (Value value = outside.lookupOrNull(operand.get()))
          operand.set(value);
    });
    e.setInsertionPointToEnd(lifted.elseBlock());
    e.make<scf::YieldOp>(outermost->getResults().drop_back(handed.size()));
  }

  /// Leaves only a terminator after `branch`, which yields zeros.
  void eraseWayOut(Operation *branch) {
    Operation *yield = branch->getBlock()->getTerminator();
    e.setInsertionPoint(branch);
    yield->setOperands(e.zeros(yield->getOperandTypes()));
    while (branch->getNextNode() != yield)
      yield->getPrevNode()->erase();
  }

  /// Runs the ops after `branch` only if their copies will not run.
  void skipWayOut(Operation *branch, Value reached) {
    auto ops = opsAfter(branch);
    if (ops.empty())
      return;
    Operation *yield = branch->getBlock()->getTerminator();
    auto moved = llvm::to_vector(llvm::make_pointer_range(ops));
    e.setInsertionPoint(yield);
    yield->setOperands(e.choose(
        reached, [&] { return e.zeros(yield->getOperandTypes()); },
        [&] {
          for (Operation *op : moved)
            op->moveBefore(e.getBlock(), e.getBlock()->end());
          return concatenate(yield->getOperands());
        }));
  }

  /// Replaces the branch around `side` by one that also gives `values`, or else zeros.
  scf::IfOp handOn(Block *side, ValueRange values) {
    auto old = cast<scf::IfOp>(side->getParentOp());
    e.setInsertionPoint(old);
    Values blanks = e.zeros(values.getTypes());
    auto branch = e.make<scf::IfOp>(ValueRange(concatenate(old.getResults(), values)).getTypes(),
                                    old.getCondition(), false, false);
    for (auto [to, from] : llvm::zip(branch->getRegions(), old->getRegions())) {
      to.takeBody(from);
      scf::IfOp::ensureTerminator(to, e, old.getLoc());
      Operation *yield = to.front().getTerminator();
      yield->insertOperands(yield->getNumOperands(),
                            &to.front() == side ? values : ValueRange(blanks));
    }
    branch->setLoc(old.getLoc());
    old->replaceAllUsesWith(branch.getResults().drop_back(values.size()));
    old.erase();
    return branch;
  }

  ArrayRef<scf::IfOp> path;
  Emitter e;
  SetVector<Value> inputs;
};

struct Nest {
  unsigned height = 1;
  scf::IfOp tallestChild;
};

/// Lifts a branch out of every few levels of each tall nest. The lifted ones nest in turn.
bool liftOnce(ModuleOp module) {
  DenseMap<Operation *, Nest> nests;
  SmallVector<Operation *> tall;
  module.walk([&](scf::IfOp branch) {
    unsigned height = nests[branch].height;
    if (height > tallestNest)
      tall.push_back(branch);
    if (auto parent = dyn_cast<scf::IfOp>(branch->getParentOp()))
      if (Nest &nest = nests[parent]; nest.height <= height)
        nest = {height + 1, branch};
  });

  bool changed = false;
  for (Operation *branch : llvm::reverse(tall)) {
    // It has gone if it was on an earlier path.
    if (!nests.contains(branch))
      continue;
    SmallVector<scf::IfOp> path = {cast<scf::IfOp>(branch)};
    while (path.size() <= liftedBy)
      path.push_back(nests.at(path.back()).tallestChild);
    if (!Lift(path).run())
      continue;
    changed = true;
    for (scf::IfOp replaced : ArrayRef(path).drop_back())
      nests.erase(replaced);
  }
  return changed;
}

} // namespace

void sarek::liftDeepBranches(ModuleOp module) {
  // Each round divides the height by `liftedBy`, so these are enough at the limit on nesting.
  constexpr int mostRounds = 2;
  for (int round = 0; round < mostRounds; ++round)
    if (!liftOnce(module))
      return;
}
