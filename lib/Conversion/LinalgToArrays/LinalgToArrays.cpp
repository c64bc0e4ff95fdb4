// The only file that includes the headers of `linalg`, which are large.
#include "Conversion/LinalgToArrays/LinalgToArrays.h"

#include "Conversion/LinalgToArrays/Companions.h"
#include "Conversion/LinalgToArrays/StructuredOp.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static InFlightDiagnostic refuse(Operation *op) {
  return op->emitError() << "'" << op->getName() << "' does not convert to Sarek: ";
}

static LogicalResult verifyOperands(Operation *op) {
  for (Type type : op->getOperandTypes()) {
    if (isa<BaseMemRefType>(type))
      return refuse(op) << "it works on the buffer " << type << ", and only tensors convert";
    if (!isElement(type) && !isArray(type))
      return refuse(op) << "type " << type << " is not part of the language";
  }
  return success();
}

/// A named op has no place for `fastmath` flags. It sums in no stated order, as a BLAS does, so it
/// may fuse its products into the sum as a BLAS does too.
static void allowContraction(linalg::LinalgOp op) {
  if (isa<linalg::GenericOp, linalg::ReduceOp>(op) || op.getNumReductionLoops() == 0)
    return;
  op->walk([](Operation *inner) {
    TypeSwitch<Operation *>(inner).Case<arith::AddFOp, arith::MulFOp>([](auto arithmetic) {
      arithmetic.setFastmath(arithmetic.getFastmath() | arith::FastMathFlags::contract);
    });
  });
}

static LogicalResult convert(linalg::LinalgOp op) {
  if (failed(verifyOperands(op)))
    return failure();
  locateLinalgBodies(op);
  allowContraction(op);
  StructuredOp structured{.operands = concatenate(op->getOperands()),
                          .maps = op.getIndexingMapsArray(),
                          .numInputs = static_cast<unsigned>(op.getNumDpsInputs()),
                          .numLoops = op.getNumLoops(),
                          .body = op.getBlock()};
  for (unsigned loop = 0; loop < structured.numLoops; ++loop)
    structured.body->addArgument(IndexType::get(op.getContext()), op.getLoc());
  op->walk([&](linalg::IndexOp index) {
    index.replaceAllUsesWith(structured.indexArgument(index.getDim()));
    index.erase();
  });
  Emitter e(op);
  op->replaceAllUsesWith(emitStructured(e, structured));
  op.erase();
  return success();
}

static LogicalResult convert(linalg::SoftmaxOp op) {
  if (failed(verifyOperands(op)))
    return failure();
  Type element = op.getInputOperandType().getElementType();
  if (!isa<FloatType>(element) || op->getNumResults() != 1 ||
      op->getResult(0).getType() != op.getOutput().getType() ||
      op.getOutputOperandType().getElementType() != element)
    return refuse(op) << "expected its input, its output and its result to hold one float type";

  Operation *before = op->getPrevNode();
  OpBuilder builder(op);
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(builder);
  if (failed(results))
    return refuse(op) << "it cannot be decomposed";
  op->replaceAllUsesWith(*results);
  Block::iterator first = before ? std::next(before->getIterator()) : op->getBlock()->begin();
  for (Operation &part : llvm::make_early_inc_range(llvm::make_range(first, op->getIterator())))
    if (auto structured = dyn_cast<linalg::LinalgOp>(part);
        structured && failed(convert(structured)))
      return failure();
  op.erase();
  return success();
}

static LogicalResult convertAny(Operation *op) {
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<linalg::LinalgOp, linalg::SoftmaxOp>([](auto known) { return convert(known); })
      .Case<linalg::YieldOp, linalg::IndexOp>([](auto) { return success(); })
      .Default([](Operation *other) -> LogicalResult {
        if (isa_and_present<linalg::LinalgDialect>(other->getDialect()))
          return refuse(other) << "only 'linalg.softmax' and the ops that generalise to "
                                  "'linalg.generic' do";
        return convertCompanion(other);
      });
}

void sarek::registerLinalgDialect(DialectRegistry &registry) {
  registry.insert<linalg::LinalgDialect>();
  registerCompanionDialects(registry);
}

void sarek::locateLinalgBodies(Operation *root) {
  root->walk<WalkOrder::PreOrder>([](Operation *op) {
    if (isa<UnknownLoc>(op->getLoc()) && isa_and_present<linalg::LinalgOp>(op->getParentOp()))
      op->setLoc(op->getParentOp()->getLoc());
  });
}

LogicalResult sarek::linalgToArrays(ModuleOp module) {
  // Inner ops come first, so a body holds no `linalg` but its own by the time it is copied.
  return failure(
      module.walk([](Operation *op) -> WalkResult { return convertAny(op); }).wasInterrupted());
}
