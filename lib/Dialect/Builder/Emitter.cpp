#include "Dialect/Builder/Emitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

using Predicate = arith::CmpIPredicate;

Value Term::as(Emitter &emitter, Type type) const {
  return value ? value : emitter.constant(literal, type);
}

template <typename Op, typename... Attributes>
Scalar Scalar::apply(Term other, Attributes... attributes) const {
  return emitter->fold<Op>(attributes..., *this, other.as(*emitter, getType()));
}

Scalar Scalar::operator+(Term other) const { return apply<arith::AddIOp>(other); }
Scalar Scalar::operator-(Term other) const { return apply<arith::SubIOp>(other); }
Scalar Scalar::operator*(Term other) const { return apply<arith::MulIOp>(other); }
Scalar Scalar::operator/(Term other) const { return apply<arith::DivSIOp>(other); }
Scalar Scalar::operator%(Term other) const { return apply<arith::RemSIOp>(other); }
Scalar Scalar::operator&(Term other) const { return apply<arith::AndIOp>(other); }
Scalar Scalar::operator|(Term other) const { return apply<arith::OrIOp>(other); }
Scalar Scalar::operator^(Term other) const { return apply<arith::XOrIOp>(other); }
Scalar Scalar::operator<<(Term other) const { return apply<arith::ShLIOp>(other); }
Scalar Scalar::operator>>(Term other) const { return apply<arith::ShRUIOp>(other); }
Scalar Scalar::min(Term other) const { return apply<arith::MinSIOp>(other); }
Scalar Scalar::max(Term other) const { return apply<arith::MaxSIOp>(other); }
Scalar Scalar::operator~() const { return *this ^ -1; }

Scalar Scalar::operator<(Term other) const { return apply<arith::CmpIOp>(other, Predicate::slt); }
Scalar Scalar::operator<=(Term other) const { return apply<arith::CmpIOp>(other, Predicate::sle); }
Scalar Scalar::operator>(Term other) const { return apply<arith::CmpIOp>(other, Predicate::sgt); }
Scalar Scalar::operator>=(Term other) const { return apply<arith::CmpIOp>(other, Predicate::sge); }
Scalar Scalar::eq(Term other) const { return apply<arith::CmpIOp>(other, Predicate::eq); }
Scalar Scalar::ne(Term other) const { return apply<arith::CmpIOp>(other, Predicate::ne); }
Scalar Scalar::isBelow(Term limit) const { return apply<arith::CmpIOp>(limit, Predicate::ult); }

Scalar Scalar::floorDiv(Term divisor) const { return apply<arith::DivUIOp>(divisor); }
Scalar Scalar::ceilDiv(Term divisor) const { return (*this + divisor - 1).floorDiv(divisor); }
Scalar Scalar::mod(Term divisor) const { return apply<arith::RemUIOp>(divisor); }

/// Goes to and from `index` only through `i64`: upstream folds index -> i32 -> index away.
template <typename ExtendOp>
static Scalar resize(Emitter &e, Scalar value, Type type) {
  if (value.getType() == type)
    return value;
  auto shaped = dyn_cast<ShapedType>(type);
  Type word = shaped ? Type(shaped.clone(e.getI64Type())) : e.getI64Type();
  Type from = getElementTypeOrSelf(value.getType()), to = getElementTypeOrSelf(type);
  if (from.isIndex())
    return resize<ExtendOp>(e, e.fold<arith::IndexCastOp>(word, value), type);
  if (to.isIndex())
    return e.fold<arith::IndexCastOp>(type, resize<ExtendOp>(e, value, word));
  if (to.getIntOrFloatBitWidth() < from.getIntOrFloatBitWidth())
    return e.fold<arith::TruncIOp>(type, value);
  return e.fold<ExtendOp>(type, value);
}

Scalar Scalar::signedTo(Type type) const { return resize<arith::ExtSIOp>(*emitter, *this, type); }
Scalar Scalar::unsignedTo(Type type) const { return resize<arith::ExtUIOp>(*emitter, *this, type); }

Scalar Emitter::index(Term term) { return {*this, term.as(*this, getIndexType())}; }

Scalar Emitter::constant(int64_t value, Type type) {
  Type element = getElementTypeOrSelf(type);
  TypedAttr number;
  if (isa<FloatType>(element))
    number = getFloatAttr(element, static_cast<double>(value));
  else if (element.isIndex())
    number = getIndexAttr(value);
  else
    number = getIntegerAttr(element, APInt(64, value).trunc(element.getIntOrFloatBitWidth()));
  if (auto shaped = dyn_cast<ShapedType>(type))
    number = DenseElementsAttr::get(shaped, number);
  return {*this, make<arith::ConstantOp>(number)};
}

Values Emitter::zeros(TypeRange types) {
  return llvm::map_to_vector(types, [&](Type type) -> Value { return constant(0, type); });
}

Scalar Emitter::select(Value condition, Value then, Term otherwise) {
  return fold<arith::SelectOp>(condition, then, otherwise.as(*this, then.getType()));
}

Values Emitter::select(Value condition, ValueRange then, ValueRange otherwise) {
  Values selected;
  for (auto [a, b] : llvm::zip_equal(then, otherwise))
    selected.push_back(fold<arith::SelectOp>(condition, a, b));
  return selected;
}

Scalar Emitter::toBits(Value scalar) {
  if (scalar.getType().isIndex())
    return (*this)(scalar).signedTo(getI64Type());
  return fold<arith::BitcastOp>(getIntegerType(scalar.getType().getIntOrFloatBitWidth()), scalar);
}

Value Emitter::fromBits(Scalar bits, Type type) {
  if (type.isIntOrIndex())
    return bits.unsignedTo(type);
  return fold<arith::BitcastOp>(type,
                                bits.unsignedTo(getIntegerType(type.getIntOrFloatBitWidth())));
}

Scalar Emitter::dim(Value array, unsigned dimension) {
  if (isa<MemRefType>(array.getType()))
    return fold<memref::DimOp>(array, dimension);
  return fold<tensor::DimOp>(array, dimension);
}

Values Emitter::dims(Value array) {
  Values sizes;
  for (unsigned dimension = 0; dimension < cast<ShapedType>(array.getType()).getRank(); ++dimension)
    sizes.push_back(dim(array, dimension));
  return sizes;
}

Scalar Emitter::product(ValueRange sizes) {
  Scalar all = index(1);
  for (Value size : sizes)
    all = all * size;
  return all;
}

Scalar Emitter::load(Value buffer, Term at) {
  return {*this, make<memref::LoadOp>(buffer, ValueRange(Values{index(at)}))};
}

void Emitter::store(Value value, Value buffer, Term at) {
  make<memref::StoreOp>(value, buffer, ValueRange(Values{index(at)}));
}

Values Emitter::loadEach(ValueRange buffers, Term at) {
  Values loaded;
  for (Value buffer : buffers)
    loaded.push_back(load(buffer, at));
  return loaded;
}

void Emitter::storeEach(ValueRange values, ValueRange buffers, Term at) {
  for (auto [value, buffer] : llvm::zip_equal(values, buffers))
    store(value, buffer, at);
}

void Emitter::when(Value condition, function_ref<void()> then, function_ref<void()> otherwise) {
  auto branch = make<scf::IfOp>(condition, /*withElseRegion=*/static_cast<bool>(otherwise));
  InsertionGuard guard(*this);
  setInsertionPoint(branch.thenYield());
  then();
  if (otherwise) {
    setInsertionPoint(branch.elseYield());
    otherwise();
  }
}

Values Emitter::choose(Value condition, function_ref<Values()> then,
                       function_ref<Values()> otherwise) {
  // The result types are known only once a side has been emitted.
  auto untyped = make<scf::IfOp>(TypeRange(), condition, true, true);
  for (auto [block, side] :
       {std::pair(untyped.thenBlock(), then), std::pair(untyped.elseBlock(), otherwise)}) {
    InsertionGuard guard(*this);
    setInsertionPointToEnd(block);
    make<scf::YieldOp>(side());
  }
  auto branch = make<scf::IfOp>(untyped.thenYield().getOperandTypes(), condition, false, false);
  branch.getThenRegion().takeBody(untyped.getThenRegion());
  branch.getElseRegion().takeBody(untyped.getElseRegion());
  untyped.erase();
  return branch.getResults();
}

void Emitter::loop(Term from, Term to, Term step, function_ref<void(Scalar)> body) {
  loop(from, to, step, {}, [&](Scalar i, const Values &none) {
    body(i);
    return none;
  });
}

Values Emitter::loop(Term from, Term to, Term step, ValueRange initial,
                     function_ref<Values(Scalar, Values)> body) {
  Value lower = index(from), upper = index(to), stride = index(step);
  auto op = make<scf::ForOp>(lower, upper, stride, initial,
                             [](OpBuilder &, Location, Value, ValueRange) {});
  InsertionGuard guard(*this);
  setInsertionPointToEnd(op.getBody());
  make<scf::YieldOp>(body((*this)(op.getInductionVar()), concatenate(op.getRegionIterArgs())));
  return op.getResults();
}

Values Emitter::loopWhile(ValueRange initial, function_ref<Value(Values)> condition,
                          function_ref<Values(Values)> body) {
  auto op = make<scf::WhileOp>(initial.getTypes(), initial, nullptr, nullptr);
  InsertionGuard guard(*this);
  setInsertionPointToEnd(op.getBeforeBody());
  Values state = concatenate(op.getBeforeArguments());
  make<scf::ConditionOp>(condition(state), state);
  setInsertionPointToEnd(op.getAfterBody());
  make<scf::YieldOp>(body(concatenate(op.getAfterArguments())));
  return op.getResults();
}

Values Emitter::inlineBlock(Block &block, ValueRange arguments, IRMapping &mapping) {
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    clone(op, mapping);
  Values results;
  for (Value yielded : block.getTerminator()->getOperands())
    results.push_back(mapping.lookupOrDefault(yielded));
  return results;
}

Values Emitter::inlineBlock(Block &block, ValueRange arguments) {
  IRMapping mapping;
  return inlineBlock(block, arguments, mapping);
}
