#include "Interpreter/EmptyMap.h"

#include "Interpreter/Arithmetic.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::interp;

namespace {

/// What is known of a value: an integer's bits, or an array's sizes, of which any may be dynamic.
struct Fact {
  int64_t asSize() const { return bits ? std::max<int64_t>(*bits, 0) : ShapedType::kDynamic; }
  Fact row() const { return {.sizes = Sizes(ArrayRef(sizes).drop_front())}; }
  Fact repeated(int64_t length) const {
    Fact array = {.sizes = {length}};
    llvm::append_range(array.sizes, sizes);
    return array;
  }

  std::optional<uint64_t> bits;
  Sizes sizes;
};
using Facts = SmallVector<Fact, 2>;

/// Follows facts through the ops of one function.
class Inference {
public:
  explicit Inference(unsigned callDepth = 0) : callDepth(callDepth) {}

  void learn(Value value, Fact fact);
  /// One for each result, or none if nothing is known.
  Facts infer(Operation *op);

private:
  Facts through(Block &block, ArrayRef<Fact> arguments);
  Facts factsOf(ValueRange values);
  Facts inferFromElements(Operation *op, ArrayRef<Fact> operands);
  Sizes sizesOf(ArrayRef<int64_t> constants, ValueRange others);
  /// Of the ops that make one array and say how large.
  std::optional<Sizes> sizesMadeBy(Operation *op, ArrayRef<Fact> operands);

  unsigned callDepth;
  DenseMap<Value, Fact> facts;
};

} // namespace

void Inference::learn(Value value, Fact fact) {
  if (auto type = dyn_cast<ShapedType>(value.getType())) {
    fact.sizes.resize(type.getRank(), ShapedType::kDynamic);
    for (auto [size, stated] : llvm::zip(fact.sizes, type.getShape()))
      if (ShapedType::isStatic(stated))
        size = stated;
  }
  facts[value] = std::move(fact);
}

Facts Inference::factsOf(ValueRange values) {
  return llvm::map_to_vector<2>(values, [&](Value value) { return facts.lookup(value); });
}

Facts Inference::through(Block &block, ArrayRef<Fact> arguments) {
  for (auto [argument, fact] : llvm::zip(block.getArguments(), arguments))
    learn(argument, fact);
  for (Operation &op : block.without_terminator()) {
    Facts results = infer(&op);
    results.resize(op.getNumResults());
    for (auto [result, fact] : llvm::zip(op.getResults(), results))
      learn(result, fact);
  }
  return factsOf(block.getTerminator()->getOperands());
}

Facts Inference::inferFromElements(Operation *op, ArrayRef<Fact> operands) {
  Type type = op->getResultTypes().front();
  if (isa<ShapedType>(op->getOperandTypes().front()))
    return Facts(op->getNumResults(), operands.front());
  if (isa<arith::SelectOp>(op) && operands[0].bits)
    return {operands[*operands[0].bits ? 1 : 2]};
  if (!llvm::all_of(operands, [](const Fact &operand) { return operand.bits.has_value(); }))
    return {};

  const ScalarOp *scalarOp = findScalarOp(op->getName().getStringRef());
  uint64_t a = *operands.front().bits, b = *operands.back().bits;
  if (!scalarOp || !type.isIntOrIndex() || (scalarOp->divides && b == 0))
    return {};
  Signature signature = Signature::of(op->getResult(0));
  return {Fact{.bits = scalarOp->compute({signature, a, b}) & signature.result.mask}};
}

Sizes Inference::sizesOf(ArrayRef<int64_t> constants, ValueRange others) {
  Sizes sizes(constants);
  auto other = others.begin();
  for (int64_t &size : sizes)
    if (ShapedType::isDynamic(size))
      size = facts.lookup(*other++).asSize();
  return sizes;
}

/// `size` combined with `other`, if both are known and the result fits.
static int64_t combineSizes(int64_t size, int64_t other,
                            bool (*overflows)(int64_t, int64_t, int64_t &)) {
  bool isKnown =
      ShapedType::isStatic(size) && ShapedType::isStatic(other) && !overflows(size, other, size);
  return isKnown ? size : ShapedType::kDynamic;
}

std::optional<Sizes> Inference::sizesMadeBy(Operation *op, ArrayRef<Fact> operands) {
  constexpr auto sum = [](int64_t a, int64_t b, int64_t &c) -> bool {
    return llvm::AddOverflow(a, b, c);
  };
  constexpr auto product = [](int64_t a, int64_t b, int64_t &c) -> bool {
    return llvm::MulOverflow(a, b, c);
  };
  Sizes sizes;
  if (isa<tensor::EmptyOp, tensor::GenerateOp, tensor::SplatOp>(op)) {
    auto type = cast<ShapedType>(op->getResultTypes().front());
    sizes = sizesOf(type.getShape(), op->getOperands().take_back(type.getNumDynamicDims()));
  } else if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op)) {
    sizes = sizesOf(expand.getStaticOutputShape(), expand.getOutputShape());
  } else if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op)) {
    for (const ReassociationIndices &group : collapse.getReassociationIndices()) {
      sizes.push_back(1);
      for (int64_t dimension : group)
        sizes.back() = combineSizes(sizes.back(), operands[0].sizes[dimension], product);
    }
  } else if (auto transpose = dyn_cast<TransposeOp>(op)) {
    for (int64_t from : transpose.getOrder())
      sizes.push_back(operands[0].sizes[from]);
  } else if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op)) {
    for (auto [dimension, size] :
         llvm::enumerate(sizesOf(slice.getStaticSizes(), slice.getSizes())))
      if (!slice.getDroppedDims()[dimension])
        sizes.push_back(size);
  } else if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    for (auto [low, size, high] :
         llvm::zip(sizesOf(pad.getStaticLow(), pad.getLow()), operands[0].sizes,
                   sizesOf(pad.getStaticHigh(), pad.getHigh())))
      sizes.push_back(combineSizes(combineSizes(low, size, sum), high, sum));
  } else if (auto concat = dyn_cast<tensor::ConcatOp>(op)) {
    sizes = operands[0].sizes;
    for (const Fact &part : operands.drop_front())
      sizes[concat.getDim()] =
          combineSizes(sizes[concat.getDim()], part.sizes[concat.getDim()], sum);
  } else {
    return std::nullopt;
  }
  return sizes;
}

Facts Inference::infer(Operation *op) {
  constexpr unsigned deepestCalls = 256;
  Facts operands = factsOf(op->getOperands());
  auto rows = [&] { return llvm::map_to_vector<2>(operands, std::mem_fn(&Fact::row)); };

  if (IntegerAttr constant; matchPattern(op, m_Constant(&constant)))
    return {Fact{.bits = bitsOf(constant)}};
  if (auto map = dyn_cast<MapOp>(op))
    return llvm::map_to_vector<2>(through(*map.getBody(), rows()), [&](const Fact &row) {
      return row.repeated(operands.front().sizes.front());
    });
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return factsOf(reduce.getNeutral());
  if (isa<ScanOp, SortOp, ScatterOp, HistOp, tensor::CastOp>(op))
    return operands;
  if (isa<tensor::InsertOp, tensor::InsertSliceOp>(op))
    return {operands[1]};
  if (auto filter = dyn_cast<FilterOp>(op))
    return llvm::map_to_vector<2>(
        rows(), [](const Fact &row) { return row.repeated(ShapedType::kDynamic); });
  if (auto stream = dyn_cast<StreamOp>(op)) {
    Facts results(stream.getInit().size());
    results.resize(op->getNumResults(), Fact().repeated(operands.front().sizes.front()));
    return results;
  }
  if (std::optional<Sizes> sizes = sizesMadeBy(op, operands))
    return {Fact{.sizes = *sizes}};
  if (isa<IotaOp, ReplicateOp>(op))
    return {operands.back().repeated(operands.front().asSize())};
  if (isa<tensor::DimOp>(op)) {
    ArrayRef<int64_t> sizes = operands[0].sizes;
    uint64_t dimension = operands[1].bits.value_or(sizes.size());
    if (dimension >= sizes.size() || ShapedType::isDynamic(sizes[dimension]))
      return {};
    return {Fact{.bits = sizes[dimension]}};
  }
  if (auto call = dyn_cast<func::CallOp>(op); call && callDepth < deepestCalls) {
    auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(op, call.getCalleeAttr());
    return Inference(callDepth + 1).through(callee.front(), operands);
  }
  if (op->hasTrait<OpTrait::Elementwise>())
    return inferFromElements(op, operands);
  return {};
}

EmptyMap::EmptyMap(Decoder &d, MapOp map) : map(map) {
  auto hasRows = [](Type type) { return cast<ShapedType>(type).getRank() > 1; };
  if (llvm::none_of(map.getResultTypes(), hasRows))
    return;
  SetVector<Value> used(map.getInputs().begin(), map.getInputs().end());
  getUsedValuesDefinedAbove(map.getRegion(), used);
  for (Value value : used)
    surroundings.emplace_back(value, d.slot(value));
}

SmallVector<Sizes> EmptyMap::resultSizes(Thread &t) const {
  if (surroundings.empty())
    return SmallVector<Sizes>(map->getNumResults(), Sizes{0});
  Inference inference;
  for (auto [value, slot] : surroundings) {
    if (isa<ShapedType>(value.getType()))
      inference.learn(value, {.sizes = t.array(slot).sizes});
    else if (value.getType().isIntOrIndex())
      inference.learn(value, {.bits = t.bits(slot)});
  }
  SmallVector<Sizes> results;
  for (auto [fact, type] : llvm::zip(inference.infer(map), map->getResultTypes())) {
    Sizes &sizes = results.emplace_back(fact.sizes);
    for (auto [size, stated] : llvm::zip(sizes, cast<ShapedType>(type).getShape()))
      if (ShapedType::isDynamic(size))
        size = std::max<int64_t>(stated, 0);
  }
  return results;
}
