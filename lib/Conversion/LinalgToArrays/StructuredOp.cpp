#include "Conversion/LinalgToArrays/StructuredOp.h"

#include "Dialect/Analysis/Uses.h"
#include "Dialect/Builder/Checks.h"
#include "Dialect/Builder/Nests.h"
#include "Dialect/IR/Body.h"
#include "Sarek/IR/ArrayOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace sarek;

Scalar sarek::emitAffine(Emitter &e, AffineExpr expression, ValueRange dims, ValueRange symbols) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return e.index(constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expression))
    return e(dims[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return e(symbols[symbol.getPosition()]);

  auto binary = cast<AffineBinaryOpExpr>(expression);
  Scalar left = emitAffine(e, binary.getLHS(), dims, symbols);
  Scalar right = emitAffine(e, binary.getRHS(), dims, symbols);
  if (binary.getKind() == AffineExprKind::Add)
    return left + right;
  if (binary.getKind() == AffineExprKind::Mul)
    return left * right;
  // Not folded: a division by zero has yet to get its check.
  if (binary.getKind() == AffineExprKind::CeilDiv)
    return e(e.make<arith::CeilDivSIOp>(left, right));
  Scalar quotient = e(e.make<arith::FloorDivSIOp>(left, right));
  return binary.getKind() == AffineExprKind::Mod ? left - quotient * right : quotient;
}

/// The identity of `op`, if it is associative and commutative; or null.
static TypedAttr identityOf(Operation *op) {
  Type type = op->getResult(0).getType();
  if (auto real = dyn_cast<FloatType>(type)) {
    const llvm::fltSemantics &format = real.getFloatSemantics();
    if (isa<arith::AddFOp>(op))
      return FloatAttr::get(type, -0.0);
    if (isa<arith::MulFOp>(op))
      return FloatAttr::get(type, 1.0);
    if (isa<arith::MaximumFOp, arith::MinimumFOp>(op))
      return FloatAttr::get(type, APFloat::getInf(format, isa<arith::MaximumFOp>(op)));
    if (isa<arith::MaxNumFOp, arith::MinNumFOp>(op))
      return FloatAttr::get(type, APFloat::getNaN(format));
  } else if (type.isIntOrIndex()) {
    unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
    if (isa<arith::AddIOp, arith::OrIOp, arith::XOrIOp, arith::MaxUIOp>(op))
      return IntegerAttr::get(type, APInt::getZero(width));
    if (isa<arith::MulIOp>(op))
      return IntegerAttr::get(type, APInt(width, 1));
    if (isa<arith::AndIOp, arith::MinUIOp>(op))
      return IntegerAttr::get(type, APInt::getAllOnes(width));
    if (isa<arith::MaxSIOp>(op))
      return IntegerAttr::get(type, APInt::getSignedMinValue(width));
    if (isa<arith::MinSIOp>(op))
      return IntegerAttr::get(type, APInt::getSignedMaxValue(width));
  }
  return nullptr;
}

namespace {

/// The op by which a body adds a term to an output that it uses for nothing else.
struct Combiner {
  static std::optional<Combiner> match(const StructuredOp &op, unsigned output) {
    Value before = op.body->getArgument(output), after = op.yielded(output);
    Operation *combine = after.getDefiningOp();
    if (!before.hasOneUse() || *before.user_begin() != combine || !after.hasOneUse() ||
        !identityOf(combine))
      return std::nullopt;
    return Combiner{combine, combine->getOperand(combine->getOperand(0) == before ? 1 : 0)};
  }

  /// The op's promises, such as `nnan` and `nsw`, need not hold for the identity or another order.
  Value operator()(Emitter &e, Value left, Value right) const {
    Operation *made = e.create(op->getLoc(), op->getName().getIdentifier(), ValueRange{left, right},
                               left.getType());
    if (auto sum = dyn_cast<arith::AddFOp>(op))
      cast<arith::AddFOp>(made).setFastmath(sum.getFastmath() & arith::FastMathFlags::contract);
    return made->getResult(0);
  }

  Operation *op;
  Value term;
};

/// The part of a body that computes some values, with the ops that have none, such as assertions.
class BodyPart {
public:
  BodyPart(Block &body, ValueRange wanted)
      : results(concatenate(wanted)), needed(llvm::from_range, wanted) {
    for (Operation &op : llvm::reverse(body.without_terminator())) {
      if (op.getNumResults() != 0 &&
          llvm::none_of(op.getResults(), [&](Value result) { return needs(result); }))
        continue;
      ops.push_back(&op);
      needed.insert_range(valuesUsedBy(&op));
    }
  }

  bool needs(Value value) const { return needed.contains(value); }

  Values emit(Emitter &e, IRMapping &arguments) const {
    for (Operation *op : llvm::reverse(ops))
      e.clone(*op, arguments);
    return llvm::map_to_vector<6>(results, [&](Value v) { return arguments.lookupOrDefault(v); });
  }

private:
  Values results;
  DenseSet<Value> needed;
  SmallVector<Operation *> ops;
};

/// Where the nest is, once some of its loops are open.
struct Point {
  /// Null for the loops that are not.
  Values indices;
  /// What is left of each operand: itself, a row or an element. Null if it is not read.
  Values rows;
};

/// The loops that compute some of an op's outputs.
class Nest {
public:
  Nest(Emitter &e, const StructuredOp &op, ValueRange sizes, ArrayRef<unsigned> outputs)
      : e(e), op(op), sizes(sizes), outputs(outputs), maps(op.maps),
        part(*op.body, llvm::map_to_vector(outputs, [&](unsigned o) { return op.yielded(o); })) {}

  /// Whether each element of the outputs can be computed alone. They have one map.
  bool isParallel() const;
  Values emitInParallel();
  /// Updates the outputs at one point after another.
  Values emitInOrder();

private:
  using AtPoint = function_ref<Values(const Point &)>;
  using Step = function_ref<Values(const Point &, Values)>;

  Point start(ArrayRef<unsigned> loopOrder);
  Values mapOver(const Point &point, AffineExpr loop, TypeRange results, AtPoint body);
  Values tabulateFrom(const Point &point, unsigned dimension);
  Values outputElements(const Point &point);
  Values reduceOver(const Point &point, ArrayRef<unsigned> loops);
  Values foldOver(const Point &point, ArrayRef<unsigned> loops, Values state, Step step);

  Values indicesOf(const Point &point, unsigned operand);
  Value read(const Point &point, unsigned operand);
  Values runBody(const Point &point, ValueRange outputsSoFar = {});

  Emitter &e;
  const StructuredOp &op;
  ValueRange sizes;
  ArrayRef<unsigned> outputs;
  /// Those of the operands once they are transposed.
  SmallVector<AffineMap> maps;
  BodyPart part;
  /// The loops that do not index the outputs.
  SmallVector<unsigned> reducedLoops;
  /// One for each output, or none.
  SmallVector<Combiner> combiners;
};

} // namespace

bool Nest::isParallel() const {
  for (unsigned output : op.outputs())
    if (!llvm::is_contained(outputs, output) && part.needs(op.body->getArgument(output)))
      return false;
  for (unsigned output : outputs) {
    auto type = cast<ShapedType>(op.operands[output].getType());
    for (auto [index, size] : llvm::zip_equal(maps[output].getResults(), type.getShape()))
      if (isa<AffineConstantExpr>(index) && size != 1)
        return false;
  }
  return maps[outputs.front()].isProjectedPermutation(/*allowZeroInResults=*/true);
}

Values Nest::emitInParallel() {
  AffineMap outputMap = maps[outputs.front()];
  SmallVector<unsigned> loopOrder;
  for (AffineExpr index : outputMap.getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      loopOrder.push_back(loop.getPosition());
  for (unsigned loop = 0; loop < op.numLoops; ++loop)
    if (!outputMap.isFunctionOfDim(loop))
      reducedLoops.push_back(loop);
  loopOrder.append(reducedLoops);

  Values terms;
  for (unsigned output : outputs)
    if (std::optional<Combiner> combiner = Combiner::match(op, output))
      terms.push_back(combiners.emplace_back(*combiner).term);
  if (!reducedLoops.empty() && combiners.size() == outputs.size())
    part = BodyPart(*op.body, terms);
  else
    combiners.clear();

  Values results = tabulateFrom(start(loopOrder), 0);
  if (outputMap.getNumResults() == 0)
    for (auto [result, output] : llvm::zip_equal(results, outputs))
      result = e.make<tensor::FromElementsOp>(op.operands[output].getType(), result);
  return results;
}

Values Nest::emitInOrder() {
  Values initial = concatenate(ValueRange(op.operands).drop_front(op.numInputs));
  auto update = [&](Point point, Values arrays) {
    llvm::copy(arrays, point.rows.begin() + op.numInputs);
    for (auto [array, element, output] : llvm::zip_equal(arrays, runBody(point), outputs))
      array = e.make<tensor::InsertOp>(element, array, indicesOf(point, output));
    return arrays;
  };
  return foldOver({Values(op.numLoops), op.operands}, llvm::to_vector(llvm::seq(op.numLoops)),
                  initial, update);
}

/// Transposes the operands that maps can walk, so that their dimensions come in the loops' order.
Point Nest::start(ArrayRef<unsigned> loopOrder) {
  Point point{Values(op.numLoops), op.operands};
  for (auto [operand, row, map] : llvm::enumerate(point.rows, maps)) {
    bool isAccumulated = !reducedLoops.empty() && llvm::is_contained(outputs, operand);
    if (!isAccumulated && !part.needs(op.body->getArgument(operand)))
      row = nullptr;
    if (!row || !map.isProjectedPermutation())
      continue;
    SmallVector<int64_t> order;
    for (unsigned loop : loopOrder)
      if (std::optional<unsigned> dimension = map.getResultPosition(e.getAffineDimExpr(loop)))
        order.push_back(*dimension);
    if (llvm::is_sorted(order))
      continue;
    row = e.make<TransposeOp>(row, e.getDenseI64ArrayAttr(order));
    map = map.getSubMap(llvm::to_vector_of<unsigned>(order));
  }
  return point;
}

/// Opens a loop as a `sarek.map`. The constant 0 stands for a dimension of size 1.
Values Nest::mapOver(const Point &point, AffineExpr loop, TypeRange results, AtPoint body) {
  auto dim = dyn_cast<AffineDimExpr>(loop);
  Value size = dim ? sizes[dim.getPosition()] : e.index(1);
  Values inputs{e.make<IotaOp>(RankedTensorType::get(ShapedType::kDynamic, size.getType()), size)};
  SmallVector<unsigned> walked;
  for (auto [operand, row, map] : llvm::enumerate(point.rows, maps))
    if (row && dim && map.isProjectedPermutation() && map.isFunctionOfDim(dim.getPosition())) {
      walked.push_back(operand);
      inputs.push_back(row);
    }

  auto map = e.make<MapOp>(results, inputs);
  OpBuilder::InsertionGuard guard(e);
  Block *block = e.createBlock(&map.getRegion());
  Point inner = point;
  Value index = block->addArgument(size.getType(), e.getLoc());
  if (dim)
    inner.indices[dim.getPosition()] = index;
  for (unsigned operand : walked)
    inner.rows[operand] = block->addArgument(rowType(point.rows[operand].getType()), e.getLoc());
  e.make<YieldOp>(body(inner));
  return map.getResults();
}

Values Nest::tabulateFrom(const Point &point, unsigned dimension) {
  AffineMap outputMap = maps[outputs.front()];
  if (dimension == outputMap.getNumResults())
    return outputElements(point);
  auto rowOf = [&](unsigned output) { return rowType(op.operands[output].getType(), dimension); };
  return mapOver(point, outputMap.getResult(dimension), llvm::map_to_vector(outputs, rowOf),
                 [&](const Point &inner) { return tabulateFrom(inner, dimension + 1); });
}

Values Nest::outputElements(const Point &point) {
  if (reducedLoops.empty())
    return runBody(point);
  Values elements = llvm::map_to_vector<6>(outputs, [&](unsigned o) { return read(point, o); });
  if (combiners.empty())
    return foldOver(point, reducedLoops, elements,
                    [&](const Point &inner, const Values &soFar) { return runBody(inner, soFar); });
  for (auto [element, total, combine] :
       llvm::zip_equal(elements, reduceOver(point, reducedLoops), combiners))
    element = combine(e, element, total);
  return elements;
}

Values Nest::reduceOver(const Point &point, ArrayRef<unsigned> loops) {
  if (loops.empty())
    return runBody(point);
  Values neutral;
  SmallVector<Type> arrays;
  for (const Combiner &combiner : combiners) {
    neutral.push_back(e.make<arith::ConstantOp>(identityOf(combiner.op)));
    arrays.push_back(RankedTensorType::get(ShapedType::kDynamic, combiner.term.getType()));
  }
  Values terms = mapOver(point, e.getAffineDimExpr(loops.front()), arrays,
                         [&](const Point &inner) { return reduceOver(inner, loops.drop_front()); });

  auto reduce = e.make<ReduceOp>(ValueRange(neutral).getTypes(), terms, neutral, true);
  OpBuilder::InsertionGuard guard(e);
  Block *block = e.createBlock(&reduce.getRegion());
  for (Value value : concatenate(neutral, neutral))
    block->addArgument(value.getType(), e.getLoc());
  Values combined;
  for (auto [i, combine] : llvm::enumerate(combiners))
    combined.push_back(combine(e, block->getArgument(i), block->getArgument(neutral.size() + i)));
  e.make<YieldOp>(combined);
  return reduce.getResults();
}

Values Nest::foldOver(const Point &point, ArrayRef<unsigned> loops, Values state, Step step) {
  if (loops.empty())
    return step(point, std::move(state));
  return e.loop(0, sizes[loops.front()], 1, state, [&](Scalar index, Values carried) {
    Point inner = point;
    inner.indices[loops.front()] = index;
    return foldOver(inner, loops.drop_front(), std::move(carried), step);
  });
}

/// The indices into what is left of an array.
Values Nest::indicesOf(const Point &point, unsigned operand) {
  int64_t rank = cast<ShapedType>(point.rows[operand].getType()).getRank();
  Values indices;
  for (AffineExpr index : maps[operand].getResults().take_back(rank))
    indices.push_back(emitAffine(e, index, point.indices));
  return indices;
}

Value Nest::read(const Point &point, unsigned operand) {
  Value row = point.rows[operand];
  return isArray(row.getType()) ? elementAt(e, row, indicesOf(point, operand)) : row;
}

Values Nest::runBody(const Point &point, ValueRange outputsSoFar) {
  IRMapping arguments;
  for (auto [loop, index] : llvm::enumerate(point.indices))
    arguments.map(op.indexArgument(loop), index);
  for (auto [output, element] : llvm::zip(outputs, outputsSoFar))
    arguments.map(op.body->getArgument(output), element);
  for (BlockArgument argument : op.body->getArguments())
    if (part.needs(argument) && !arguments.contains(argument))
      arguments.map(argument, read(point, argument.getArgNumber()));
  return part.emit(e, arguments);
}

/// A loop is as long as each dimension that it alone indexes. Other indices are checked one by one.
static Values loopSizes(Emitter &e, const StructuredOp &op) {
  Values sizes(op.numLoops);
  for (auto [operand, map] : llvm::zip_equal(op.operands, op.maps))
    for (auto [dimension, index] : llvm::enumerate(map.getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(index);
      if (!loop)
        continue;
      if (Value &size = sizes[loop.getPosition()])
        assertSameLength(e, size, e.dim(operand, dimension));
      else
        size = e.dim(operand, dimension);
    }
  return sizes;
}

Values sarek::emitStructured(Emitter &e, const StructuredOp &op) {
  Values sizes = loopSizes(e, op);
  llvm::MapVector<AffineMap, SmallVector<unsigned>> outputsByMap;
  for (unsigned output : op.outputs())
    outputsByMap[op.maps[output]].push_back(output);
  auto groups = llvm::make_second_range(outputsByMap);
  if (!llvm::all_of(groups, [&](auto &group) { return Nest(e, op, sizes, group).isParallel(); }))
    return Nest(e, op, sizes, llvm::to_vector(op.outputs())).emitInOrder();

  Values results(op.outputs().size());
  for (ArrayRef<unsigned> group : groups)
    for (auto [output, result] : llvm::zip_equal(group, Nest(e, op, sizes, group).emitInParallel()))
      results[output - op.numInputs] = result;
  return results;
}
