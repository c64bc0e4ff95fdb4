#include "Dialect/Transforms/Derivatives/Differentiate.h"

#include "Dialect/Analysis/Holds.h"
#include "Dialect/Builder/Checks.h"
#include "Dialect/Builder/Views.h"
#include "Dialect/Transforms/CollapseNests.h"
#include "Dialect/Transforms/Derivatives/DeadCarries.h"
#include "Dialect/Transforms/Derivatives/FewInputs.h"
#include "Dialect/Transforms/Derivatives/Forward.h"
#include "Dialect/Transforms/Derivatives/Normalize.h"
#include "Dialect/Transforms/Derivatives/Reverse.h"
#include "Dialect/Transforms/Derivatives/ScalarRules.h"
#include "Dialect/Transforms/Derivatives/Segments.h"
#include "Dialect/Transforms/Derivatives/SmallUpdates.h"
#include "Dialect/Transforms/Fuse.h"
#include "Dialect/Transforms/ProveChecks.h"
#include "Dialect/Transforms/Simplify.h"
#include "Dialect/Transforms/SizeRows.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/DerivativeOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace sarek;

template <typename Op>
static SmallVector<Op> innerFirst(Operation *root) {
  SmallVector<Op> ops;
  root->walk([&](Op op) { ops.push_back(op); });
  return ops;
}

static void inlineBody(CustomOp custom) {
  Emitter e(custom);
  custom.replaceAllUsesWith(moveBody(e, custom.getBody().front(), custom.getInputs()));
  custom.erase();
}

/// Whether `value` is the constant zero, or an array of it.
static bool isZero(Value value) {
  auto loop = value.getDefiningOp<FusedOp>();
  return loop ? isZero(loop.getYielded()[cast<OpResult>(value).getResultNumber()])
              : matchPattern(value, m_AnyZeroFloat());
}

static bool writesMemory(Operation *op) {
  auto effects = dyn_cast<MemoryEffectOpInterface>(op);
  return effects && effects.hasEffect<MemoryEffects::Write>() && !isa<AssertOp>(op);
}

namespace {

/// One `sarek.derive`, with no other inside it.
class Derivative {
public:
  explicit Derivative(DeriveOp op) : op(op), body(*op.getBody()), isReverse(op.getReverse()) {
    outputs = body.getTerminator()->getNumOperands();
    for (Value seed : op.getSeeds())
      seeds.push_back(holdsFloats(seed.getType()) && !isZero(seed) ? seed : Value());
  }

  LogicalResult take(int64_t mostTapeBytes);

private:
  Values yielded() { return body.getTerminator()->getOperands(); }
  Values seeded() { return isReverse ? yielded() : concatenate(body.getArguments()); }
  Values derived() { return isReverse ? concatenate(body.getArguments()) : yielded(); }
  ValueRange derivatives() { return op.getResults().drop_front(outputs); }

  Activity findActivity();
  void openCallsWithoutRules();
  LogicalResult refuse(Operation *culprit, const Twine &message);
  LogicalResult verifyPure();
  LogicalResult verifyRules(const Activity &activity);
  void checkSeeds();
  void prepareLoops();
  void keepChecks(const Activity &activity);
  void replaceBy(ValueRange found);

  DeriveOp op;
  Block &body;
  bool isReverse;
  unsigned outputs;
  /// Null for zero.
  Values seeds;
};

} // namespace

Activity Derivative::findActivity() {
  Values given, wanted;
  for (auto [value, seed] : llvm::zip(seeded(), seeds))
    if (seed)
      given.push_back(value);
  for (auto [value, derivative] : llvm::zip(derived(), derivatives()))
    if (holdsFloats(value.getType()) && !derivative.use_empty())
      wanted.push_back(value);
  return isReverse ? Activity(op, wanted, given) : Activity(op, given, wanted);
}

void Derivative::openCallsWithoutRules() {
  for (bool opened = true; opened;) {
    opened = false;
    Activity activity = findActivity();
    for (CustomOp custom : innerFirst<CustomOp>(op))
      if (activity.hasAnyResultOf(custom) &&
          (isReverse ? custom.getVjp() : custom.getJvp()).empty()) {
        inlineBody(custom);
        opened = true;
      }
  }
}

LogicalResult Derivative::refuse(Operation *culprit, const Twine &message) {
  InFlightDiagnostic error = emitError(culprit->getLoc(), message);
  error.attachNote(op.getLoc()) << "the derivative is taken here";
  return error;
}

LogicalResult Derivative::verifyPure() {
  Operation *launch = nullptr, *write = nullptr;
  op.walk<WalkOrder::PreOrder>([&](Operation *inner) {
    if (!launch && isa<LaunchOp>(inner))
      launch = inner;
    else if (!write && writesMemory(inner))
      write = inner;
    return isa<CustomOp>(inner) ? WalkResult::skip() : WalkResult::advance();
  });
  if (!launch && !write)
    return success();
  return refuse(launch ? launch : write,
                Twine("cannot differentiate ") + (launch ? "a launch" : "a write to a buffer") +
                    "; give its function a custom derivative, with the attribute " +
                    (isReverse ? "'sarek.vjp'" : "'sarek.jvp'"));
}

LogicalResult Derivative::verifyRules(const Activity &activity) {
  for (Operation *inner : innerFirst<Operation *>(op)) {
    if (inner == op || !activity.hasAnyResultOf(inner) || hasScalarRule(inner) ||
        isa<FusedOp, TotalOp, PrefixOp, EmitOp, ReshapeOp, CustomOp, scf::IfOp, scf::ForOp,
            scf::WhileOp, arith::SelectOp, tensor::ExtractOp, tensor::InsertOp, tensor::CastOp,
            tensor::FromElementsOp>(inner))
      continue;
    if (isa<arith::BitcastOp>(inner))
      return refuse(inner,
                    "cannot differentiate a float that is made from the bits of this one; use "
                    "'sarek.stop_gradient', or a custom derivative");
    return refuse(inner, "cannot differentiate '" + inner->getName().getStringRef() + "'");
  }
  return success();
}

void Derivative::checkSeeds() {
  Emitter e(op.getLoc(), isReverse ? body.getTerminator() : &body.front());
  for (auto [value, seed] : llvm::zip(seeded(), op.getSeeds())) {
    if (!isArray(seed.getType()) || !holdsFloats(seed.getType()))
      continue;
    // An array with no rows may not know how long they would be.
    Scalar isEmpty = e.constant(0, e.getI1Type());
    for (auto [size, other] : llvm::zip(e.dims(value), e.dims(seed))) {
      assertSameLength(e, size, e.select(isEmpty, size, other));
      isEmpty = isEmpty | e(size).eq(0);
    }
  }
}

void Derivative::prepareLoops() {
  auto countAll = [&] {
    do
      simplify(op);
    while (countTrips(op, findActivity()));
  };
  if (countTrips(op, findActivity()))
    countAll();
  for (scf::ForOp loop : loopsToReverse<scf::ForOp>(op, findActivity()))
    separateReads(*loop.getBody(), loop.getNumResults());
  countAll();
  if (cutLongLoops(op, findActivity()))
    countAll();
}

/// An adjoint visits only the places that exist. If nothing uses the results, the checks of the
/// reads that it comes from would vanish with them, so they become assertions.
void Derivative::keepChecks(const Activity &activity) {
  if (llvm::none_of(op.getResults().take_front(seeds.size()), std::mem_fn(&Value::use_empty)))
    return;
  SetVector<CheckOp> checks;
  op.walk([&](tensor::ExtractOp read) {
    for (Value index : read.getIndices())
      if (auto check = index.getDefiningOp<CheckOp>(); check && activity.has(read))
        checks.insert(check);
  });
  for (CheckOp check : checks)
    Emitter(check).make<AssertOp>(check.getCondition(), check.getMessage(), check.getDetails());
}

void Derivative::replaceBy(ValueRange found) {
  Emitter inside(op.getLoc(), body.getTerminator());
  Values results = yielded();
  for (auto [value, derivative, result] : llvm::zip(derived(), found, derivatives()))
    results.push_back(!holdsFloats(value.getType()) || result.use_empty() ? value
                      : derivative ? castTo(inside, derivative, value.getType())
                                   : zeroLike(inside, value));
  body.getTerminator()->setOperands(results);
  Emitter e(op);
  op.replaceAllUsesWith(moveBody(e, body, op.getInputs()));
  op.erase();
}

LogicalResult Derivative::take(int64_t mostTapeBytes) {
  openCallsWithoutRules();
  if (failed(verifyPure()))
    return failure();
  checkSeeds();

  // Rows, slices and the like become index arithmetic, so that reads reach the arrays behind them.
  simplify(op);
  sizeRows(op);
  simplify(op);
  copyCheapLoops(op);
  simplify(op);
  collapseNests(op);
  normalize(op, findActivity(), isReverse);
  simplify(op);
  if (isReverse)
    prepareLoops();

  Activity activity = findActivity();
  if (failed(verifyRules(activity)))
    return failure();
  if (isReverse)
    keepChecks(activity);
  replaceBy(isReverse ? pullBack(body, activity, seeds, mostTapeBytes)
                      : pushForward(body, activity, seeds));
  return success();
}

/// A product needs a test for zero only where a zero that was chosen can reach it.
static void lowerScales(ModuleOp module) {
  Values zeros;
  module.walk([&](arith::ConstantOp constant) {
    if (isZero(constant))
      zeros.push_back(constant);
  });
  Flow flow(module, [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (auto product = dyn_cast<ScaleOp>(user))
      return use.getOperandNumber() == 1 && !product.getSymmetric();
    return isa<TotalOp, PrefixOp>(user) && isSum(user) &&
           use.getOperandNumber() > user->getNumResults();
  });
  DenseSet<Value> mayBeMasked = flow.downstreamOf(zeros);

  for (ScaleOp product : innerFirst<ScaleOp>(module)) {
    Emitter e(product);
    auto spared = [&](Value factor, Value mask) {
      APFloat constant(0.0);
      bool isFinite = matchPattern(factor, m_ConstantFloat(&constant)) && constant.isFinite();
      return isFinite || !mayBeMasked.contains(mask)
                 ? Real(e, factor)
                 : Real(e, factor).unless(Real(e, mask).eq(0), 0);
    };
    Real seed = product.getSymmetric() ? spared(product.getSeed(), product.getSlope())
                                       : Real(e, product.getSeed());
    Real plain = seed * spared(product.getSlope(), product.getSeed());
    plain.getDefiningOp()->setAttrs(product->getDiscardableAttrDictionary());
    if (mayBeMasked.erase(product))
      mayBeMasked.insert(plain);
    product.replaceAllUsesWith(plain);
    product.erase();
  }
}

/// Reverse mode may have made tapes.
static LogicalResult verifyKernelsHaveNoArrays(ModuleOp module) {
  for (KernelOp kernel : module.getOps<KernelOp>())
    for (Operation *op : innerFirst<Operation *>(kernel))
      if (llvm::any_of(op->getResultTypes(), isArray))
        return emitError(op->getLoc())
               << "the derivative of this needs arrays, which kernel @" << kernel.getName()
               << " cannot have; take it outside the kernel, or in forward mode";
  return success();
}

bool sarek::takesDerivatives(ModuleOp module) {
  return holds<VjpOp, JvpOp, DeriveOp, StopGradientOp>(module);
}

LogicalResult sarek::differentiate(ModuleOp module, int64_t mostTapeBytes) {
  if (!takesDerivatives(module))
    return success();
  // Sizes can be traced through a loop.
  for (StopGradientOp stop : innerFirst<StopGradientOp>(module))
    if (Emitter e(stop); isArray(stop.getType())) {
      stop.replaceAllUsesWith(
          tabulate(e, stop.getType(), e.dims(stop.getValue()), [&](const Values &at) {
            Value element = elementAt(e, stop.getValue(), at);
            return e.make<StopGradientOp>(element.getType(), element);
          }));
      stop.erase();
    }

  // Dead uses would make derivatives seem wanted.
  simplify(module);
  // Slices lose the clamps that they do not need, so that their places are affine.
  module.walk<WalkOrder::PreOrder>([](DeriveOp op) {
    copyCheapLoops(op);
    return WalkResult::skip();
  });
  proveChecks(module);
  // Taking one leaves those beside it alone, but may erase or copy those inside it.
  for (DeriveOp op : innerFirst<DeriveOp>(module))
    if (failed(Derivative(op).take(mostTapeBytes)))
      return failure();

  for (CustomOp custom : innerFirst<CustomOp>(module))
    if (custom.use_empty() && custom.getNumResults() != 0 &&
        llvm::none_of(custom.getOperandTypes(), llvm::IsaPred<MemRefType>))
      custom.erase();
  llvm::for_each(innerFirst<CustomOp>(module), inlineBody);
  module.walk([](Operation *op) {
    if (isa<StopGradientOp, SurrogateOp>(op)) {
      op->getResult(0).replaceAllUsesWith(op->getOperand(0));
      op->erase();
    }
  });
  dropDeadCarries(module);
  lowerScales(module);
  return verifyKernelsHaveNoArrays(module);
}
