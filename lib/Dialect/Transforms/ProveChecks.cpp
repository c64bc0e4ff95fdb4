#include "Dialect/Transforms/ProveChecks.h"

#include "Dialect/Transforms/PremiseTest.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <map>

using namespace mlir;
using namespace sarek;

using Checks = std::vector<Operation *>;

namespace {

/// The checks, in program order, that are proven for one launch, one loop, or the host.
struct Proofs {
  Operation *op = nullptr;
  /// Those that need no test.
  Checks certain;
  /// Those too, and the ones that pass if `test` is true.
  Checks all;
  Value test;
  std::vector<Premise> premises;
};

/// Walks the host code, and each kernel from each of its launches. It changes nothing, apart from
/// adding the tests.
class Finder {
public:
  Finder(ModuleOp module, SymbolTable &symbols, bool isFinal);

  Proofs host;
  std::vector<Proofs> loops;
  llvm::MapVector<KernelOp, std::vector<Proofs>> launches;
  /// Of clamps that never take effect, the operand that is their result.
  std::vector<OpOperand *> unclamped;

private:
  void walk(Region &region, function_ref<void()> enter = nullptr);
  void visit(Operation *op);
  void visitFused(FusedOp loop);
  void attempt(Operation *check, Value condition, bool expected = true);
  void visitClamp(Operation *clamp);
  /// The proofs that `visitBody` finds, given a test before `op`.
  Proofs proveAround(Operation *op, function_ref<void()> visitBody);
  KernelOp kernelOf(LaunchOp launch) { return symbols.lookup<KernelOp>(launch.getKernel()); }

  SymbolTable &symbols;
  /// Whether loops have stopped moving and merging, so that they may be copied.
  bool isFinal;
  IndexForms analysis;
  /// The ops that have a check somewhere under them.
  DenseSet<Operation *> worthVisiting;
  DenseSet<Operation *> clamps;
  Proofs *current = &host;
};

} // namespace

static constexpr auto isCollective = llvm::IsaPred<EmitOp, PrefixOp, TotalOp>;

/// Whether the op counts a negative index from the end. Where none is negative, it goes as a check
/// does.
static bool isWrapAround(Operation *op) {
  auto select = dyn_cast<arith::SelectOp>(op);
  auto test = select ? select.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  return test && test.getPredicate() == arith::CmpIPredicate::slt &&
         test.getLhs() == select.getFalseValue() && matchPattern(test.getRhs(), m_Zero()) &&
         select.getType().isIndex();
}

/// Adds the minima and maxima that a size is computed from.
static void findClamps(Value size, DenseSet<Operation *> &clamps, unsigned steps) {
  Operation *op = size.getDefiningOp();
  if (steps == 0 || !isa_and_present<arith::MinSIOp, arith::MaxSIOp, arith::AddIOp, arith::SubIOp,
                                     arith::SelectOp>(op))
    return;
  if (isa<arith::MinSIOp, arith::MaxSIOp>(op))
    clamps.insert(op);
  for (Value operand : op->getOperands())
    findClamps(operand, clamps, steps - 1);
}

Finder::Finder(ModuleOp module, SymbolTable &symbols, bool isFinal)
    : symbols(symbols), isFinal(isFinal) {
  auto mark = [&](Operation *op) {
    while (op && worthVisiting.insert(op).second)
      op = op->getParentOp();
  };
  module.walk([&](Operation *op) {
    if (isa<CheckOp, AssertOp>(op) || isWrapAround(op))
      mark(op);
  });
  // Python clamps each slice, and windows of one length would otherwise seem uneven.
  constexpr unsigned stepsOfASlice = 5;
  module.walk([&](FusedOp loop) {
    if (!isFinal && loop->getParentOfType<FusedOp>())
      for (Value size : loop.getSizes())
        findClamps(size, clamps, stepsOfASlice);
  });
  llvm::for_each(clamps, mark);
  module.walk([&](LaunchOp launch) {
    if (worthVisiting.contains(kernelOf(launch)))
      mark(launch);
  });
  for (auto function : module.getOps<func::FuncOp>())
    visit(function);
}

void Finder::walk(Region &region, function_ref<void()> enter) {
  for (Block &block : region) {
    if (llvm::none_of(block, [&](Operation &op) { return worthVisiting.contains(&op); }))
      continue;
    IndexForms::Scope scope(analysis);
    if (enter)
      enter();
    for (Operation &op : block)
      visit(&op);
  }
}

void Finder::attempt(Operation *check, Value condition, bool expected) {
  Premise premise = analysis.holds(condition, expected);
  if (premise.isNever())
    return;
  current->all.push_back(check);
  if (premise.isAlways())
    current->certain.push_back(check);
  else
    current->premises.push_back(premise);
}

void Finder::visitClamp(Operation *clamp) {
  Emitter e(clamp);
  for (unsigned side : {0, 1}) {
    Scalar own = e(clamp->getOperand(side)), other = e(clamp->getOperand(1 - side));
    if (analysis.holds(isa<arith::MinSIOp>(clamp) ? own <= other : own >= other).isAlways())
      return unclamped.push_back(&clamp->getOpOperand(side));
  }
}

Proofs Finder::proveAround(Operation *op, function_ref<void()> visitBody) {
  Proofs proofs{op};
  llvm::SaveAndRestore inside(current, &proofs);
  IndexForms::Scope scope(analysis);
  if (isFinal)
    analysis.allowPremises(op);
  visitBody();
  if (Emitter e(op); !proofs.premises.empty())
    proofs.test = testPremises(e, analysis, proofs.premises);
  return proofs;
}

void Finder::visitFused(FusedOp loop) {
  // An operator may run on neutral values when there are no points, so it learns nothing from them.
  // For the same reason it waits until its loop can no longer leave those around it.
  if (isFinal)
    for (Operation &op : llvm::make_filter_range(*loop.getBody(), isCollective))
      walk(op.getRegion(0));
  walk(loop.getRegion(), [&] { analysis.enterBody(loop); });
}

void Finder::visit(Operation *op) {
  if (!worthVisiting.contains(op))
    return;
  TypeSwitch<Operation *>(op)
      .Case([&](CheckOp check) { attempt(check, check.getCondition()); })
      .Case([&](arith::SelectOp wrap) { attempt(wrap, wrap.getCondition(), false); })
      .Case<arith::MinSIOp, arith::MaxSIOp>([&](Operation *clamp) { visitClamp(clamp); })
      .Case([&](AssertOp assertion) {
        attempt(assertion, assertion.getCondition());
        // Until nests are final, an inner loop may move out of its body, and so ahead of this.
        if (isFinal || current == &host)
          analysis.assume(assertion.getCondition());
      })
      .Case([&](scf::IfOp branch) {
        walk(branch.getThenRegion(), [&] { analysis.assume(branch.getCondition(), true); });
        walk(branch.getElseRegion(), [&] { analysis.assume(branch.getCondition(), false); });
      })
      .Case([&](scf::ForOp loop) { walk(loop.getRegion(), [&] { analysis.enterBody(loop); }); })
      .Case([&](scf::WhileOp loop) {
        IndexForms::Scope scope(analysis);
        analysis.enterLoop(loop);
        walk(loop.getBefore());
        walk(loop.getAfter(), [&] { analysis.enterBody(loop); });
      })
      .Case([&](FusedOp loop) {
        if (current != &host)
          return visitFused(loop);
        loops.push_back(proveAround(loop, [&] { visitFused(loop); }));
      })
      .Case([&](LaunchOp launch) {
        // Fusion gains nothing from kernels, so they wait and are copied only once.
        if (!isFinal)
          return;
        KernelOp kernel = kernelOf(launch);
        Proofs proofs = proveAround(launch, [&] {
          analysis.enterKernel(launch, kernel);
          walk(kernel.getBody());
        });
        launches[kernel].push_back(std::move(proofs));
      })
      .Case<EmitOp, PrefixOp, TotalOp>([](Operation *) {})
      .Default([&](Operation *) {
        for (Region &region : op->getRegions())
          walk(region);
      });
}

static void drop(Operation *op) {
  if (auto wrap = dyn_cast<arith::SelectOp>(op)) {
    wrap.replaceAllUsesWith(wrap.getFalseValue());
    return op->erase();
  }
  auto check = dyn_cast<CheckOp>(op);
  Value condition = check ? check.getCondition() : cast<AssertOp>(op).getCondition();
  auto comparison = condition.getDefiningOp<arith::CmpIOp>();
  if (check) {
    Value value = check.getValue();
    // Upstream takes some divisions for speculatable, so they may leave the place where the proof
    // holds. A divisor has to be harmless there too.
    if (comparison && comparison.getPredicate() == arith::CmpIPredicate::ne &&
        comparison.getLhs() == value)
      value = Emitter(op).select(comparison, value, 1);
    check.replaceAllUsesWith(value);
  }
  op->erase();
  if (comparison && comparison->use_empty())
    comparison.erase();
}

/// A copy of `op` without some of its checks.
static Operation *cloneWithout(Operation *op, const Checks &checks) {
  IRMapping mapping;
  Operation *copy = op->clone(mapping);
  for (Operation *check : checks)
    drop(mapping.lookup(check));
  return copy;
}

/// Runs `fast`, which is in no block yet, in the place of `careful` if `test` is true.
static void chooseBetween(Value test, Operation *fast, Operation *careful) {
  Emitter e(careful);
  auto branch = e.make<scf::IfOp>(careful->getResultTypes(), test, true, true);
  careful->replaceAllUsesWith(branch);
  careful->remove();
  for (auto [block, version] :
       {std::pair(branch.thenBlock(), fast), std::pair(branch.elseBlock(), careful)}) {
    e.setInsertionPointToEnd(block);
    e.make<scf::YieldOp>(e.insert(version)->getResults());
  }
}

/// The kernel loses the checks that are certain at all its launches. Launches that prove more get
/// copies, which they share where they can.
static void specialize(KernelOp kernel, ArrayRef<Proofs> launches, SymbolTable &symbols) {
  DenseSet<Operation *> everywhere(llvm::from_range, launches.front().certain);
  for (const Proofs &proofs : launches)
    llvm::set_intersect(everywhere, DenseSet<Operation *>(llvm::from_range, proofs.certain));
  Checks common;
  llvm::copy_if(launches.front().certain, std::back_inserter(common),
                [&](Operation *check) { return everywhere.contains(check); });

  std::map<Checks, StringAttr> versions = {{common, kernel.getSymNameAttr()}};
  bool isLaunched = false;
  auto versionWithout = [&](const Checks &checks) {
    StringAttr &name = versions[checks];
    if (!name) {
      auto copy = cast<KernelOp>(cloneWithout(kernel, checks));
      copy.setSymName((kernel.getSymName() + "_proven").str());
      name = symbols.insert(copy, kernel->getIterator());
    }
    isLaunched |= checks == common;
    return FlatSymbolRefAttr::get(name);
  };
  for (const Proofs &proofs : launches) {
    auto launch = cast<LaunchOp>(proofs.op);
    launch.setKernelAttr(versionWithout(proofs.certain));
    if (proofs.test) {
      LaunchOp fast = launch.clone();
      fast.setKernelAttr(versionWithout(proofs.all));
      chooseBetween(proofs.test, fast, launch);
    }
  }
  llvm::for_each(common, drop);
  if (!isLaunched)
    symbols.erase(kernel);
}

/// A slice that may be empty starts at `size == 0 ? 0 : offset`, which is the offset wherever an
/// element is read.
static void useOffsets(arith::SelectOp start) {
  auto test = start.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || test.getPredicate() != arith::CmpIPredicate::eq ||
      !matchPattern(test.getRhs(), m_Zero()) || !matchPattern(start.getTrueValue(), m_Zero()))
    return;
  start.getResult().replaceUsesWithIf(start.getFalseValue(), [&](OpOperand &use) {
    // A collective uses its neutral values even if its loop has no points.
    for (Operation *op = use.getOwner(); op && !isCollective(op); op = op->getParentOp())
      if (auto loop = dyn_cast_if_present<FusedOp>(op->getParentOp());
          loop && llvm::is_contained(loop.getSizes(), test.getLhs()))
        return true;
    return false;
  });
}

static void removeChecks(ModuleOp module, bool isFinal) {
  SymbolTable symbols(module);
  Finder found(module, symbols, isFinal);
  for (OpOperand *operand : found.unclamped)
    operand->getOwner()->getResult(0).replaceAllUsesWith(operand->get());
  for (const Proofs &proofs : found.loops) {
    if (proofs.test)
      chooseBetween(proofs.test, cloneWithout(proofs.op, proofs.all), proofs.op);
    llvm::for_each(proofs.certain, drop);
  }
  for (auto &[kernel, launches] : found.launches)
    specialize(kernel, launches, symbols);
  llvm::for_each(found.host.certain, drop);
}

void sarek::proveChecks(ModuleOp module) {
  module.walk(useOffsets);
  removeChecks(module, /*isFinal=*/false);
}

void sarek::hoistChecks(ModuleOp module) { removeChecks(module, /*isFinal=*/true); }
