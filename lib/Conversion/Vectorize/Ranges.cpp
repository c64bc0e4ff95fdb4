#include "Conversion/Vectorize/Ranges.h"

#include "Dialect/Analysis/VaryingBits.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

Ranges::Ranges(Operation *function) {
  function->walk<WalkOrder::PreOrder>([&](Operation *op) { visit(op); });
}

ConstantIntRanges Ranges::of(Value integer) const {
  auto found = known.find(integer);
  return found == known.end() ? ConstantIntRanges::maxRange(bitWidth(integer.getType()))
                              : found->second;
}

bool Ranges::fitsInt32(Value integer) const {
  ConstantIntRanges range = of(integer);
  return range.smin().isSignedIntN(32) && range.smax().isSignedIntN(32);
}

void Ranges::visit(Operation *op) {
  auto isInteger = [](Type type) { return type.isIntOrIndex(); };
  if (auto lanes = dyn_cast<LanesOp>(op)) {
    known.try_emplace(lanes.getBody()->getArgument(0),
                      ConstantIntRanges::fromSigned(APInt(64, 0), APInt(64, lanes.getWidth() - 1)));
  } else if (auto loop = dyn_cast<scf::ForOp>(op); loop && !loop.getUnsignedCmp()) {
    APInt least = of(loop.getLowerBound()).smin(), bound = of(loop.getUpperBound()).smax();
    if (least.slt(bound))
      known.try_emplace(loop.getInductionVar(), ConstantIntRanges::fromSigned(least, bound - 1));
  } else if (isa<arith::ConstantOp, arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
                 arith::ShRUIOp, arith::DivUIOp, arith::RemUIOp, arith::MinSIOp, arith::MaxSIOp,
                 arith::MinUIOp, arith::SelectOp, arith::ExtSIOp, arith::ExtUIOp,
                 arith::IndexCastOp, arith::IndexCastUIOp>(op) &&
             isInteger(op->getResult(0).getType()) &&
             llvm::all_of(op->getOperandTypes(), isInteger)) {
    SmallVector<IntegerValueRange> operands;
    for (Value operand : op->getOperands())
      operands.emplace_back(of(operand));
    cast<InferIntRangeInterface>(op).inferResultRangesFromOptional(
        operands, [&](Value result, const IntegerValueRange &range) {
          if (!range.isUninitialized())
            known.try_emplace(result, range.getValue());
        });
  }
}
