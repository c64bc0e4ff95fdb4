#include "Dialect/Transforms/Derivatives/Loops.h"

#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Builder/Checks.h"
#include "Dialect/IR/Marks.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

Values sarek::sizesOf(Emitter &e, Value value) {
  Values sizes;
  if (auto type = dyn_cast<RankedTensorType>(value.getType()))
    for (unsigned dimension = 0; dimension < type.getRank(); ++dimension)
      sizes.push_back(tracedSize(e, value, dimension));
  return sizes;
}

Value sarek::filled(Emitter &e, Type type, ValueRange sizes, int64_t number) {
  if (!isArray(type))
    return e.constant(number, type);
  return tabulate(e, type, sizes,
                  [&](const Values &) { return e.constant(number, getElementTypeOrSelf(type)); });
}

Value sarek::zeroLike(Emitter &e, Value value) {
  return filled(e, value.getType(), sizesOf(e, value), 0);
}

RankedTensorType sarek::stacked(Type row, unsigned dimensions) {
  SmallVector<int64_t> shape(dimensions, ShapedType::kDynamic);
  if (auto array = dyn_cast<RankedTensorType>(row))
    llvm::append_range(shape, array.getShape());
  return RankedTensorType::get(shape, getElementTypeOrSelf(row));
}

Value sarek::guarded(Emitter &e, Value condition, Type type, int64_t number,
                     function_ref<Value()> value) {
  if (matchPattern(condition, m_One()))
    return value();
  return e.choose(
      condition, [&] { return Values{value()}; },
      [&] { return Values{e.constant(number, type)}; })[0];
}

Value sarek::elementOr(Emitter &e, Value array, ValueRange at, int64_t number) {
  return guarded(e, isInside(e, at, sizesOf(e, array)), getElementTypeOrSelf(array), number,
                 [&] { return elementAt(e, array, at); });
}

Operation *sarek::extend(Operation *op, TypeRange results, ValueRange operands) {
  SmallVector<Type> types(op->getResultTypes());
  llvm::append_range(types, results);
  Operation *longer = OpBuilder(op).insert(Operation::create(
      op->getLoc(), op->getName(), types, concatenate(op->getOperands(), operands),
      op->getDiscardableAttrDictionary(), op->getPropertiesStorage(), {}, op->getNumRegions()));
  for (auto [region, old] : llvm::zip(longer->getRegions(), op->getRegions()))
    region.takeBody(old);
  op->replaceAllUsesWith(longer->getResults().take_front(op->getNumResults()));
  op->erase();
  return longer;
}

Values sarek::yieldAlso(FusedOp &loop, ValueRange values) {
  Operation *yield = loop.getBody()->getTerminator();
  yield->insertOperands(yield->getNumOperands(), values);
  auto types = llvm::map_to_vector(values, [&](Value value) -> Type {
    bool isTotal = isa_and_present<TotalOp, EmitOp>(value.getDefiningOp());
    return isTotal ? value.getType() : stacked(value.getType(), loop.getSizes().size());
  });
  loop = cast<FusedOp>(extend(loop, types));
  return loop.getResults().take_back(values.size());
}

FusedOp sarek::emitEmptyLoop(Emitter &e, ValueRange sizes) {
  return emitFused(e, sizes, {}, [](const Values &) { return Values(); });
}

Values sarek::emitLoop(Emitter &e, ValueRange sizes, function_ref<Values(Values)> body) {
  FusedOp loop = emitEmptyLoop(e, sizes);
  OpBuilder::InsertionGuard guard(e);
  e.setInsertionPoint(loop.getBody()->getTerminator());
  return yieldAlso(loop, body(concatenate(loop.getIndices())));
}

void sarek::fillOperator(Emitter &e, Operation *collective, TypeRange types, Combine combine) {
  OpBuilder::InsertionGuard guard(e);
  Block *block = e.createBlock(&collective->getRegion(0));
  SmallVector<Location> locations(types.size(), e.getLoc());
  Values left = concatenate(block->addArguments(types, locations));
  Values right = concatenate(block->addArguments(types, locations));
  e.make<YieldOp>(combine(left, right));
}

/// A constant that does not depend on the point of the loop of `index`.
static Value constantBefore(Value index, int64_t number, Type type) {
  return Emitter(index.getParentBlock()->getParentOp()).constant(number, type);
}

Value sarek::emitTotal(Emitter &e, Value index, Value value, int64_t neutral, Combine combine) {
  Type type = value.getType();
  auto total = e.make<TotalOp>(type, index, value, constantBefore(index, neutral, type), true);
  fillOperator(e, total, type, combine);
  return total.getResult(0);
}

Values sarek::addEach(Emitter &e, const Values &left, const Values &right) {
  Values sums;
  for (auto [a, b] : llvm::zip_equal(left, right))
    sums.push_back(isa<FloatType>(a.getType()) ? Value(Real(e, a) + Real(e, b)) : Value(e(a) + b));
  return sums;
}

Value sarek::emitSum(Emitter &e, Value index, Value value) {
  return emitTotal(e, index, value, 0, [&](const Values &left, const Values &right) {
    Values sum = addEach(e, left, right);
    // A product that may be fused with the function's own sum may be fused with this one.
    if (auto add = sum[0].getDefiningOp<arith::AddFOp>())
      add.setFastmath(arith::FastMathFlags::contract);
    return sum;
  });
}

Value sarek::sumOver(Emitter &e, Value count, function_ref<Value(Scalar)> term) {
  return emitLoop(e, count,
                  [&](const Values &at) { return Values{emitSum(e, at[0], term(e(at[0])))}; })[0];
}

Values sarek::scanOver(Emitter &e, Value count, ValueRange neutral, bool isExclusive,
                       function_ref<Values(Scalar)> elements, Combine combine) {
  return emitLoop(e, count, [&](const Values &at) {
    auto prefix =
        e.make<PrefixOp>(neutral.getTypes(), at[0], elements(e(at[0])), neutral, isExclusive);
    fillOperator(e, prefix, neutral.getTypes(), combine);
    return concatenate(prefix.getResults());
  });
}

Value sarek::emitInto(Emitter &e, ValueRange point, Value into, ValueRange at, Value value,
                      int64_t neutral, Combine combine) {
  Type type = value.getType();
  auto emit = e.make<EmitOp>(into.getType(), point, into, at, value,
                             constantBefore(point[0], neutral, type), false);
  fillOperator(e, emit, type, combine);
  return emit.getResult(0);
}

Value sarek::emitUnique(Emitter &e, ValueRange point, Value into, ValueRange at, Value value) {
  return e.make<EmitOp>(into.getType(), point, into, at, value, ValueRange(), true).getResult(0);
}

/// The op that combines the two sides of one component, and nothing else, or null.
static Operation *operatorOf(Operation *collective, unsigned component) {
  if (collective->getRegion(0).empty())
    return nullptr;
  Block &body = collective->getRegion(0).front();
  Operation *op = body.getTerminator()->getOperand(component).getDefiningOp();
  Values sides = {body.getArgument(component),
                  body.getArgument(collective->getNumResults() + component)};
  return op && op->getNumOperands() == 2 &&
                 std::is_permutation(sides.begin(), sides.end(), op->operand_begin())
             ? op
             : nullptr;
}

Operation *sarek::soleOperator(Operation *collective) {
  return collective->getNumResults() == 1 ? operatorOf(collective, 0) : nullptr;
}

bool sarek::isSum(Operation *collective) {
  return llvm::all_of(llvm::seq(collective->getNumResults()), [&](unsigned component) {
    return isa_and_present<arith::AddFOp, arith::AddIOp>(operatorOf(collective, component));
  });
}

OperandRange sarek::inputsOf(Operation *collective) {
  return TypeSwitch<Operation *, OperandRange>(collective)
      .Case<TotalOp, PrefixOp, EmitOp>([](auto op) { return op.getInputs(); });
}

OperandRange sarek::neutralOf(Operation *collective) {
  return TypeSwitch<Operation *, OperandRange>(collective)
      .Case<TotalOp, PrefixOp, EmitOp>([](auto op) { return op.getNeutral(); });
}

Scalar sarek::isOrdinary(Real x) {
  APFloat least = APFloat::getSmallestNormalized(x.element().getFloatSemantics());
  Real size = x.abs();
  Scalar isFinite = size < std::numeric_limits<double>::infinity();
  return isFinite & (size >= least.convertToDouble());
}

void sarek::repeat(Emitter &e, Operation &op, IRMapping &mapping, Lengths lengths) {
  e.clone(op, mapping)->walk([&](Operation *copy) {
    if (isa<AssertOp>(copy) && !(lengths == Lengths::Keep && isLengthAssertion(copy)))
      copy->erase();
  });
}

Values sarek::repeat(Emitter &e, Block &block, ValueRange arguments, Lengths lengths) {
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    repeat(e, op, mapping, lengths);
  return lookUp(mapping, block.getTerminator()->getOperands());
}

Values sarek::lookUp(const IRMapping &mapping, ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) { return mapping.lookupOrDefault(value); });
}

Values sarek::revisit(Emitter &e, FusedOp loop, ValueRange values,
                      function_ref<Values(Values, Values)> body) {
  DenseSet<Operation *> needed = opsNeededFor(values, loop.getBody());
  return emitLoop(e, loop.getSizes(), [&](const Values &point) {
    IRMapping mapping;
    mapping.map(loop.getIndices(), point);
    for (Operation &op : *loop.getBody())
      if (needed.contains(&op)) {
        repeat(e, op, mapping);
        mapping.lookup(&op)->removeAttr(countsKeptName);
      }
    return body(point, lookUp(mapping, values));
  });
}

Values sarek::arraysOf(Emitter &e, FusedOp loop, ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) {
    return revisit(e, loop, value, [](const Values &, const Values &own) { return own; })[0];
  });
}

void Lookahead::allow(ValueRange arguments) {
  known.clear();
  for (Value argument : arguments)
    known[argument] = true;
}

bool Lookahead::canCompute(Value value) {
  if (isDefinedOutside(value, scope))
    return true;
  if (auto found = known.find(value); found != known.end())
    return found->second;
  Operation *op = value.getDefiningOp();
  bool can = false;
  if (isa_and_present<CheckOp>(op)) {
    can = canCompute(op->getOperand(0));
  } else if (isa_and_present<tensor::DimOp>(op)) {
    Size size = Size::of(value);
    can = size.isConstant() || (size.value != value && canCompute(size.value));
  } else if (op && isa<arith::ArithDialect>(op->getDialect()) && value.getType().isIntOrIndex()) {
    can = llvm::all_of(op->getOperands(), [&](Value operand) { return canCompute(operand); });
  }
  return known[value] = can;
}

Value Lookahead::compute(Emitter &e, Value value, IRMapping &mapping) {
  if (isDefinedOutside(value, scope) || mapping.contains(value))
    return mapping.lookupOrDefault(value);
  Operation *op = value.getDefiningOp();
  if (isa<CheckOp>(op)) {
    mapping.map(value, compute(e, op->getOperand(0), mapping));
  } else if (isa<tensor::DimOp>(op)) {
    Size size = Size::of(value);
    mapping.map(value, size.isConstant()    ? e.index(size.number)
                       : size.isDimension() ? e.dim(size.value, size.number)
                                            : compute(e, size.value, mapping));
  } else {
    for (Value operand : op->getOperands())
      compute(e, operand, mapping);
    Operation *copy = e.clone(*op, mapping);
    if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::CeilDivSIOp,
            arith::CeilDivUIOp, arith::FloorDivSIOp>(op)) {
      Emitter before(copy);
      Scalar divisor = before(copy->getOperand(1));
      copy->setOperand(1, before.select(divisor.ne(0), divisor, 1));
    }
  }
  return mapping.lookup(value);
}

Value Lookahead::computeSize(Emitter &e, Value size) {
  if (!canCompute(size))
    return nullptr;
  IRMapping mapping;
  Value outside = compute(e, size, mapping);
  auto clamp = outside.getDefiningOp<arith::MaxSIOp>();
  // The scope checks that a size is not negative, but it may never run.
  return outside.getDefiningOp<tensor::DimOp>() || (clamp && matchPattern(clamp.getRhs(), m_Zero()))
             ? outside
             : e(outside).max(0);
}

Values Lookahead::computeSizes(Emitter &e, Value array) {
  Values sizes;
  auto type = dyn_cast<RankedTensorType>(array.getType());
  for (int64_t dimension = 0; type && dimension < type.getRank(); ++dimension) {
    Size size = Size::of(array, dimension);
    if (size.isConstant())
      sizes.push_back(e.index(std::max<int64_t>(size.number, 0)));
    else if (!size.isDimension())
      sizes.push_back(computeSize(e, size.value));
    else
      sizes.push_back(isDefinedOutside(size.value, scope) ? Value(e.dim(size.value, size.number))
                                                          : Value());
  }
  return sizes;
}
