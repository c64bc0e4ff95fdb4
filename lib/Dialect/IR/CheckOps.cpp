#include "Sarek/IR/CheckOps.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace sarek;

static LogicalResult verifyMessage(Operation *op, StringRef message, size_t details) {
  // The record in which a device reports a failure has room for this many.
  constexpr size_t mostDetails = 4;
  if (details > mostDetails || details > message.count("{}"))
    return op->emitOpError() << "expected at most " << mostDetails
                             << " details, and a '{}' in the message for each";
  return success();
}

LogicalResult CheckOp::verify() { return verifyMessage(*this, getMessage(), getDetails().size()); }

OpFoldResult CheckOp::fold(FoldAdaptor) {
  return matchPattern(getCondition(), m_One()) ? getValue() : OpFoldResult();
}

LogicalResult AssertOp::verify() { return verifyMessage(*this, getMessage(), getDetails().size()); }

LogicalResult AssertOp::canonicalize(AssertOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_One()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

#define GET_OP_CLASSES
#include "Sarek/IR/CheckOps.cpp.inc"

void SarekDialect::addCheckOps() {
  addOperations<
#define GET_OP_LIST
#include "Sarek/IR/CheckOps.cpp.inc"
      >();
}
