#include "Dialect/Analysis/Sizes.h"

#include "Sarek/IR/ArrayOps.h"
#include "Sarek/IR/BufferOps.h"
#include "Sarek/IR/DerivativeOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

bool sarek::isDefinedOutside(Value value, Operation *op) {
  return !op->isAncestor(value.getParentRegion()->getParentOp());
}

namespace {

class Tracer {
public:
  Size of(Value value) {
    if (std::optional<int64_t> constant = getConstantIntValue(value))
      return {nullptr, *constant};
    if (Operation *dim = value.getDefiningOp(); isa_and_present<tensor::DimOp, memref::DimOp>(dim))
      if (std::optional<int64_t> dimension = getConstantIntValue(dim->getOperand(1)))
        return of(dim->getOperand(0), *dimension);
    return {value};
  }

  Size of(Value array, int64_t dimension) {
    auto type = cast<ShapedType>(array.getType());
    if (!type.isDynamicDim(dimension))
      return {nullptr, type.getDimSize(dimension)};
    if (auto argument = dyn_cast<BlockArgument>(array))
      if (auto derivative = dyn_cast_if_present<DeriveOp>(argument.getOwner()->getParentOp()))
        return of(derivative.getInputs()[argument.getArgNumber()], dimension);
    // Branches within branches would otherwise take exponential time.
    Size own = {array, dimension};
    auto result = dyn_cast<OpResult>(array);
    if (!result || steps++ > mostSteps)
      return own;
    std::optional<Size> size = ofResult(result, dimension);
    return size && (size->isConstant() || isDefinedOutside(size->value, result.getOwner())) ? *size
                                                                                            : own;
  }

private:
  std::optional<Size> ofResult(OpResult result, int64_t dimension) {
    unsigned number = result.getResultNumber();
    auto ofOperand = [&](Operation *op, unsigned operand) {
      return of(op->getOperand(operand), dimension);
    };
    auto common = [](Size a, Size b) { return a == b ? std::optional(a) : std::nullopt; };
    return TypeSwitch<Operation *, std::optional<Size>>(result.getOwner())
        .Case([&](FusedOp loop) {
          Value yielded = loop.getYielded()[number];
          int64_t rank = loop.isTotal(number) ? 0 : std::ssize(loop.getSizes());
          return dimension < rank ? of(loop.getSizes()[dimension]) : of(yielded, dimension - rank);
        })
        .Case([&](EmitOp emit) { return of(emit.getInto()[number], dimension); })
        .Case([&](SortOp sort) { return ofOperand(sort, number); })
        .Case([&](ReshapeOp reshape) { return of(reshape.getSizes()[dimension]); })
        .Case([&](AllocOp buffer) {
          return of(buffer.getDynamicSizes()[buffer.getType().getDynamicDimIndex(dimension)]);
        })
        .Case([&](tensor::InsertOp insert) { return of(insert.getDest(), dimension); })
        .Case<tensor::CastOp, memref::CastOp>([&](auto cast) { return ofOperand(cast, 0); })
        .Case([&](arith::SelectOp select) {
          return common(ofOperand(select, 1), ofOperand(select, 2));
        })
        .Case([&](scf::IfOp branch) {
          return common(ofOperand(branch.thenYield(), number),
                        ofOperand(branch.elseYield(), number));
        })
        .Case([&](scf::ForOp loop) -> std::optional<Size> {
          Size initial = of(loop.getInitArgs()[number], dimension);
          Size next = of(loop.getYieldedValues()[number], dimension);
          if (next == Size{loop.getRegionIterArg(number), dimension})
            return initial;
          return common(initial, next);
        })
        .Default(std::nullopt);
  }

  static constexpr unsigned mostSteps = 256;
  unsigned steps = 0;
};

} // namespace

Size Size::of(Value value) { return Tracer().of(value); }
Size Size::of(Value array, int64_t dimension) { return Tracer().of(array, dimension); }
