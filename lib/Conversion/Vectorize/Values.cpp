#include "Conversion/Vectorize/Vectorizer.h"

using namespace mlir;
using namespace sarek;

VectorType Vectorizer::vectorType(Type element) const { return VectorType::get({width}, element); }

Value Vectorizer::splat(Value scalar) {
  return e.fold<vector::BroadcastOp>(vectorType(scalar.getType()), scalar);
}

Value Vectorizer::splat(int64_t number, Type element) {
  return e.constant(number, vectorType(element));
}

Values Vectorizer::zeroVectors(TypeRange elements) {
  return llvm::map_to_vector(elements, [&](Type element) { return splat(0, element); });
}

Value Vectorizer::steps(Type element, int64_t stride) {
  SmallVector<APInt> numbers;
  for (int64_t lane = 0; lane < width; ++lane)
    numbers.push_back(APInt(64, lane * stride).trunc(bitWidth(element)));
  return e.make<arith::ConstantOp>(DenseElementsAttr::get(vectorType(element), numbers));
}

Value Vectorizer::vectorOf(Line line) {
  return e(splat(line.base)) + steps(line.base.getType(), line.stride);
}

Value Vectorizer::vector(Value value) {
  if (isUniform(value))
    return splat(scalar(value));
  Varying known = varying.lookup(value);
  if (known.vector && known.vector.getParentRegion()->isAncestor(e.getBlock()->getParent()))
    return known.vector;

  Operation *op = value.getDefiningOp();
  auto fromLine = [&] { return Values{vectorOf(*known.line)}; };
  auto fromOperands = [&] { return Values{widen(op, known.mask)}; };
  Value made;
  if (known.line && known.line->always())
    made = fromLine().front();
  else if (known.line && isDivision(op))
    made = e.choose(known.line->holds, fromLine, fromOperands).front();
  else
    made = fromOperands().front();
  return varying[value].vector = made;
}

Scalar Vectorizer::narrowVector(Value value) {
  Type narrow = e.getI32Type();
  bool isWide = bitWidth(value.getType()) == 64;
  if (std::optional<Line> line = lineOf(value); isWide && line && line->always())
    return e(vectorOf({e(line->base).signedTo(narrow), line->stride}));
  if (isWide && isa_and_present<arith::ExtSIOp, arith::IndexCastOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return e(vector(value)).signedTo(vectorType(narrow));
}

Value Vectorizer::inLane(Value value, Value lane) {
  if (isUniform(value))
    return scalar(value);
  if (std::optional<Line> line = lineOf(value); line && line->always())
    return e(line->base) + e(lane).signedTo(value.getType()) * line->stride;
  return e.make<vector::ExtractOp>(vector(value), getAsOpFoldResult(lane));
}

std::optional<Line> Vectorizer::lineOf(Value value) {
  if (!value.getType().isIntOrIndex() || value.getType().isInteger(1))
    return std::nullopt;
  return isUniform(value) ? lines.flat(scalar(value)) : varying.lookup(value).line;
}

std::optional<Verdict> Vectorizer::verdictOf(Value value) {
  if (!value.getType().isInteger(1))
    return std::nullopt;
  return isUniform(value) ? lines.decided(scalar(value)) : varying.lookup(value).verdict;
}

Values Vectorizer::passTo(ValueRange targets, ValueRange values) {
  Values passed;
  for (auto [target, value] : llvm::zip_equal(targets, values))
    passed.push_back(isUniform(target) ? scalar(value) : vector(value));
  return passed;
}

void Vectorizer::define(ValueRange originals, ValueRange emitted) {
  for (auto [original, value] : llvm::zip(originals, emitted))
    if (isUniform(original))
      scalars.map(original, value);
    else
      varying[original] = {.vector = value};
}

Vectorizer::Varying Vectorizer::describe(Operation *op) {
  Value result = op->getResult(0), first = op->getOperand(0), last = op->getOperands().back();
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    std::optional<Verdict> condition = verdictOf(first);
    if (!condition)
      return {};
    return {.line = lines.select(*condition, lineOf(select.getTrueValue()), lineOf(last))};
  }
  if (first.getType().isInteger(1)) {
    std::optional<Verdict> a = verdictOf(first), b = verdictOf(last);
    if (!a || !b)
      return {};
    return {.verdict = lines.apply(op, *a, *b)};
  }
  std::optional<Line> a = lineOf(first), b = lineOf(last);
  if (!a || !b)
    return {};
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return {.verdict = lines.compare(comparison.getPredicate(), *a, *b)};
  if (!result.getType().isIntOrIndex() || result.getType().isInteger(1))
    return {};
  return {.line = lines.apply(op, {*a, *b})};
}

void Vectorizer::emitArithmetic(Operation *op) {
  Value result = op->getResult(0);
  Varying known = describe(op);
  known.mask = mask;
  for (Value operand : op->getOperands())
    known.deferred = std::max(known.deferred, varying.lookup(operand).deferred + 1);
  if (known.line && known.line->always())
    known.deferred = 0;

  // Gathers and checks look through these to the 32-bit index.
  bool seenThrough =
      isa<arith::ExtSIOp, arith::IndexCastOp>(op) ||
      (isa<arith::CmpIOp>(op) && llvm::all_of(op->getUsers(), llvm::IsaPred<AssertOp>));
  constexpr unsigned longestChain = 16;
  if (!(known.line || known.verdict || seenThrough) || known.deferred > longestChain) {
    known.vector = widen(op, mask);
    known.deferred = 0;
  }
  varying[result] = known;
}

void Vectorizer::emitWithSeveralResults(Operation *op) {
  IRMapping operands;
  for (Value operand : op->getOperands())
    operands.map(operand, vector(operand));
  Operation *copy = e.clone(*op, operands);
  for (Value result : copy->getResults())
    result.setType(vectorType(result.getType()));
  define(op->getResults(), copy->getResults());
}

/// Whether a 64-bit op gives the same answer in 32 bits.
bool Vectorizer::fitsInt32(Operation *op) const {
  auto isWide = [](Value value) {
    return value.getType().isIntOrIndex() && bitWidth(value.getType()) == 64;
  };
  Values wide = concatenate(
      llvm::make_filter_range(concatenate(op->getOperands(), op->getResults()), isWide));
  if (wide.empty() || !llvm::all_of(wide, [&](Value value) { return ranges.fitsInt32(value); }))
    return false;
  if (isDivision(op))
    return llvm::all_of(wide, [&](Value value) { return ranges.isNotNegative(value); });
  return isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp, arith::MinSIOp,
             arith::MaxSIOp, arith::MinUIOp, arith::CmpIOp, arith::SelectOp, arith::SIToFPOp>(op);
}

/// CPUs divide integers one at a time, but doubles a vector at a time. A double is precise enough
/// that the quotient of two 32-bit numbers truncates to the right integer.
static Value divideAsDoubles(Emitter &e, Operation *division, Value a, Value b) {
  bool isSigned = isa<arith::DivSIOp, arith::RemSIOp>(division);
  Type integers = a.getType(), doubles = cast<VectorType>(integers).clone(e.getF64Type());
  auto toDoubles = [&](Value value) {
    return isSigned ? e.fold<arith::SIToFPOp>(doubles, value)
                    : e.fold<arith::UIToFPOp>(doubles, value);
  };
  Value exact = e.make<arith::DivFOp>(toDoubles(a), toDoubles(b));
  Scalar quotient = isSigned ? e.fold<arith::FPToSIOp>(integers, exact)
                             : e.fold<arith::FPToUIOp>(integers, exact);
  return isa<arith::DivSIOp, arith::DivUIOp>(division) ? quotient : e(a) - quotient * b;
}

/// The same op on vectors.
Value Vectorizer::widen(Operation *op, Value under) {
  bool narrow = fitsInt32(op);
  auto narrows = [&](Value value) {
    return narrow && value.getType().isIntOrIndex() && bitWidth(value.getType()) == 64;
  };
  Values operands;
  for (Value operand : op->getOperands())
    operands.push_back(narrows(operand) ? narrowVector(operand) : vector(operand));
  if (isa<arith::SelectOp>(op) && isUniform(op->getOperand(0)))
    operands.front() = scalar(op->getOperand(0));

  // An inactive lane may hold anything: a divisor that traps, or a number that is slow to reduce.
  if (under && (isDivision(op) || isLibraryCall(op)))
    for (Value &operand : llvm::drop_begin(operands, isDivision(op) ? 1 : 0))
      if (!matchPattern(operand, m_Constant()) || matchPattern(operand, m_Zero()))
        operand = e.select(under, operand, 1);

  Value result = op->getResult(0);
  Type type = vectorType(result.getType());
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op) &&
      bitWidth(operands[0].getType()) <= 32 && !matchPattern(operands[1], m_Constant()))
    return e(divideAsDoubles(e, op, operands[0], operands[1])).signedTo(type);

  Operation *copy = e.clone(*op);
  copy->setOperands(operands);
  copy->getResult(0).setType(narrows(result) ? vectorType(e.getI32Type()) : type);
  if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(copy); flagged && narrow)
    copy->setAttr(flagged.getIntegerOverflowAttrName(),
                  e.getAttr<arith::IntegerOverflowFlagsAttr>(arith::IntegerOverflowFlags::none));
  return narrows(result) ? e(copy->getResult(0)).signedTo(type) : Value(copy->getResult(0));
}
