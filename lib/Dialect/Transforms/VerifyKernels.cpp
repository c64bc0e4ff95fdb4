#include "Dialect/Transforms/VerifyKernels.h"

#include "Dialect/Analysis/Uniformity.h"
#include "Dialect/Transforms/Derivatives/Expand.h"
#include "Sarek/IR/DerivativeOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace sarek;

bool sarek::needsBlock(Operation *op) {
  return isa<ThreadIdOp, BlockIdOp, BlockDimOp, GridDimOp, SharedOp, BarrierOp, LaneIdOp,
             SubgroupSizeOp, ShuffleOp, BallotOp>(op);
}

static bool needsKernel(Operation *op) {
  // The host counts the references to each of its buffers, and so needs them all to exist.
  if (auto poison = dyn_cast<ub::PoisonOp>(op))
    return isa<MemRefType>(poison.getType());
  return needsBlock(op) || isa<GlobalIdOp, FenceOp, PrintfOp, AtomicCasOp, AtomicLoadOp,
                               AtomicStoreOp, memref::AtomicRMWOp>(op);
}

static bool needsHost(Operation *op) {
  return isa<LaunchOp, memref::AllocOp, memref::DeallocOp, memref::CopyOp>(op) ||
         llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

/// The divergent branch that gives a value, or a comparison's operand, if there is one.
static Operation *branchBehind(Value value, const Uniformity &uniformity) {
  auto result = dyn_cast<OpResult>(value);
  if (!result || uniformity.isUniform(value))
    return nullptr;
  Operation *op = result.getOwner();
  if (isa<arith::CmpIOp>(op))
    return branchBehind(op->getOperand(0), uniformity);
  if (op->getNumRegions() == 0 || isa<LoopLikeOpInterface>(op))
    return nullptr;
  if (uniformity.divergesOn(op))
    return op;
  for (Region &side : op->getRegions())
    if (Operation *inner =
            branchBehind(side.front().back().getOperand(result.getResultNumber()), uniformity))
      return inner;
  return nullptr;
}

/// Where the user wrote the decision. A loop that was made from tail calls has no place of its own
/// for the condition, and goes on as the function's branches say.
static Operation *placeOfDecision(Operation *control, const Uniformity &uniformity) {
  auto loop = dyn_cast<scf::WhileOp>(control);
  if (!loop)
    return control;
  scf::ConditionOp exit = loop.getConditionOp();
  Operation *branch = branchBehind(exit.getCondition(), uniformity);
  return branch && exit.getLoc() == loop.getLoc() ? branch : exit;
}

namespace {

/// An op, and the calls that lead to it, innermost first.
struct Found {
  explicit operator bool() const { return op; }

  InFlightDiagnostic withCalls(InFlightDiagnostic error) const {
    for (Operation *call : calls)
      error.attachNote(call->getLoc()) << "called from here";
    return error;
  }

  Operation *op = nullptr;
  SmallVector<Operation *> calls;
};

/// Looks for one kind of op, also in the functions that are called.
class Search {
public:
  Search(SymbolTable &symbols, std::function<bool(Operation *)> wanted)
      : symbols(symbols), wanted(std::move(wanted)) {}

  Found under(Operation *root) {
    Found found;
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (wanted(op))
        found.op = op;
      else if (isa<func::CallOp, JvpOp, VjpOp>(op) && (found = inNamed(op, "callee")))
        found.calls.push_back(op);
      for (StringRef rule : {jvpRuleName, vjpRuleName})
        if (!found && isa<func::FuncOp>(op))
          found = inNamed(op, rule);
      return found ? WalkResult::interrupt() : WalkResult::advance();
    });
    return found;
  }

private:
  Found inNamed(Operation *op, StringRef attribute) {
    auto name = op->getAttrOfType<FlatSymbolRefAttr>(attribute);
    Operation *callee = name ? symbols.lookup(name.getValue()) : nullptr;
    if (callee && functions.try_emplace(callee).second) {
      Found found = under(callee);
      functions[callee] = found;
    }
    return functions.lookup(callee);
  }

  SymbolTable &symbols;
  std::function<bool(Operation *)> wanted;
  DenseMap<Operation *, Found> functions;
};

/// Checks that whole groups of threads reach the ops at which they meet.
class Convergence {
public:
  Convergence(Search &meetings, StringRef group) : meetings(meetings), group(group) {}

  LogicalResult verify(const Uniformity &uniformity) {
    if (!verified.insert(&uniformity).second)
      return success();
    WalkResult walk = uniformity.getFunction()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto call = dyn_cast<func::CallOp>(op)) {
        calls.push_back(call);
        LogicalResult result = verify(uniformity.inside(call));
        calls.pop_back();
        return WalkResult(result);
      }
      if (op->getNumRegions() == 0 || !uniformity.divergesOn(op))
        return WalkResult::advance();
      Found meeting = meetings.under(op);
      return meeting ? WalkResult(report(op, meeting, uniformity)) : WalkResult::skip();
    });
    return failure(walk.wasInterrupted());
  }

private:
  LogicalResult report(Operation *control, Found meeting, const Uniformity &uniformity) {
    StringRef what = isa<scf::ForOp>(control) ? "loop's bounds" : "condition";
    StringRef name = meeting.op->getName().stripDialect();
    control = placeOfDecision(control, uniformity);
    Value cause = uniformity.divergesOn(control);
    InFlightDiagnostic error = emitError(control->getLoc())
                               << "this " << what << " may differ between the threads of a "
                               << group << ", so only some of them may reach a " << name;
    error.attachNote(cause.getLoc()) << "the value that differs is defined here";
    error.attachNote(meeting.op->getLoc()) << "the " << name << " is here";
    llvm::append_range(meeting.calls, llvm::reverse(calls));
    return meeting.withCalls(std::move(error));
  }

  Search &meetings;
  StringRef group;
  SmallVector<Operation *> calls;
  DenseSet<const Uniformity *> verified;
};

} // namespace

static LogicalResult verifyLevels(ModuleOp module, SymbolTable &symbols) {
  Search hostOps(symbols, needsHost), kernelOps(symbols, needsKernel);
  Search dynamicArrays(symbols, [](Operation *op) {
    auto alloca = dyn_cast<memref::AllocaOp>(op);
    return alloca && !alloca.getType().hasStaticShape();
  });
  for (KernelOp kernel : module.getOps<KernelOp>()) {
    if (Found found = hostOps.under(kernel))
      return found.withCalls(emitError(found.op->getLoc())
                             << "'" << found.op->getName() << "' cannot run in kernel @"
                             << kernel.getName()
                             << ": tensors, launches and managing buffers belong to the host");
    if (Found found = dynamicArrays.under(kernel))
      return found.withCalls(emitError(found.op->getLoc())
                             << "a per-thread array must have a constant size, but has type "
                             << found.op->getResult(0).getType());
  }

  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (function.isPrivate())
      continue;
    if (Found found = kernelOps.under(function))
      return found.withCalls(emitError(found.op->getLoc())
                             << "'" << found.op->getName()
                             << "' can run only in a kernel, but host function @"
                             << function.getName() << " reaches it");
  }
  return success();
}

static LogicalResult verifyLaunches(ModuleOp module, SymbolTable &symbols) {
  Search blockOps(symbols, needsBlock), barriers(symbols, llvm::IsaPred<BarrierOp>);
  Search subgroupOps(symbols, llvm::IsaPred<ShuffleOp, BallotOp>);
  auto verifyConvergence = [&](Operation *kernel, BlockShape shape) {
    if (barriers.under(kernel) &&
        failed(Convergence(barriers, "block").verify(Uniformity::acrossBlock(kernel, shape))))
      return failure();
    if (!subgroupOps.under(kernel))
      return success();
    return Convergence(subgroupOps, "subgroup").verify(Uniformity::acrossSubgroup(kernel, shape));
  };

  DenseSet<std::pair<Operation *, Attribute>> verified;
  WalkResult walk = module.walk([&](LaunchOp launch) -> WalkResult {
    Operation *kernel = symbols.lookup(launch.getKernel());
    if (!verified.insert({kernel, launch.getBlockAttr()}).second)
      return success();
    if (!launch.isRange())
      return verifyConvergence(kernel, launch.getBlockShape());
    Found found = blockOps.under(kernel);
    if (!found)
      return success();
    InFlightDiagnostic error =
        found.withCalls(emitError(found.op->getLoc())
                        << "'" << found.op->getName() << "' needs blocks, but kernel @"
                        << launch.getKernel() << " is launched with 'range'");
    error.attachNote(launch.getLoc()) << "launch it with 'grid' here";
    return error;
  });
  return failure(walk.wasInterrupted());
}

LogicalResult sarek::verifyKernels(ModuleOp module) {
  SymbolTable symbols(module);
  return failure(failed(verifyLevels(module, symbols)) || failed(verifyLaunches(module, symbols)));
}
