// The only file that includes the headers of `linalg`, which are large.
#include "Conversion/LinalgToArrays/LinalgToArrays.h"

#include "Conversion/LinalgToArrays/StructuredOp.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static InFlightDiagnostic refuse(Operation *op) {
  return op->emitError() << "'" << op->getName() << "' does not convert to Sarek: ";
}

static LogicalResult replace(Operation *op, ValueRange results) {
  op->replaceAllUsesWith(results);
  op->erase();
  return success();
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
  return replace(op, emitStructured(e, structured));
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

/// `affine.apply`, whose map has one result, `affine.min` or `affine.max`.
static LogicalResult convertAffine(Operation *op, AffineMap map) {
  Emitter e(op);
  ValueRange dims = op->getOperands().take_front(map.getNumDims());
  ValueRange symbols = op->getOperands().drop_front(map.getNumDims());
  Scalar best = emitAffine(e, map.getResult(0), dims, symbols);
  for (AffineExpr result : map.getResults().drop_front()) {
    Scalar other = emitAffine(e, result, dims, symbols);
    best = isa<affine::AffineMinOp>(op) ? best.min(other) : best.max(other);
  }
  return replace(op, Values{best});
}

/// Front ends keep weights in `dense_resource` blobs.
static LogicalResult inlineResource(arith::ConstantOp constant) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(constant.getValue());
  if (!resource || !isScalar(resource.getElementType()))
    return success();
  ShapedType type = resource.getType();
  ArrayRef<char> bytes = resource.getData();
  size_t expected = type.getNumElements() * scalarBytes(type.getElementType());
  if (bytes.size() != expected)
    return constant.emitError() << "the resource '" << resource.getRawHandle().getKey() << "' has "
                                << bytes.size() << " bytes, but " << type << " takes " << expected;
  if (type.getElementType().isInteger(1))
    constant.setValueAttr(DenseElementsAttr::get(type, ArrayRef(SmallVector<bool>(bytes))));
  else
    constant.setValueAttr(DenseElementsAttr::getFromRawBuffer(type, bytes));
  return success();
}

static LogicalResult convertAny(Operation *op) {
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<linalg::LinalgOp, linalg::SoftmaxOp>([](auto known) { return convert(known); })
      .Case<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
          [](auto affine) { return convertAffine(affine, affine.getMap()); })
      .Case<arith::ConstantOp>(inlineResource)
      .Case<linalg::YieldOp, linalg::IndexOp>([](auto) { return success(); })
      .Default([](Operation *other) -> LogicalResult {
        if (isa_and_present<linalg::LinalgDialect>(other->getDialect()))
          return refuse(other) << "only 'linalg.softmax' and the ops that generalise to "
                                  "'linalg.generic' do";
        return success();
      });
}

void sarek::registerLinalgDialect(DialectRegistry &registry) {
  registry.insert<affine::AffineDialect, linalg::LinalgDialect>();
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
