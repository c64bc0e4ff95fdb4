#include "Dialect/Transforms/SplitAggregates.h"

#include "Dialect/Transforms/ClarifySubviews.h"
#include "Dialect/Transforms/PackedArrays.h"
#include "Dialect/Transforms/VerifyLimits.h"
#include "Sarek/IR/AggregateOps.h"
#include "Sarek/IR/ArrayOps.h"
#include "Sarek/IR/DerivativeOps.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static bool holdsAggregates(Type type) { return isAggregate(getElementTypeOrSelf(type)); }

/// The types of an op's operands and results, and of the arguments of its bodies.
static SmallVector<Type> typesAround(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(types, block.getArgumentTypes());
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    llvm::append_range(types, function.getResultTypes());
  return types;
}

static LogicalResult verifySplittable(Operation *op, TypeRange types) {
  // Only there does each definition come before its uses.
  if (!op->getParentRegion()->hasOneBlock())
    return mlir::emitError(op->getLoc(), "expected aggregates to be in a body of one block");
  for (Type type : llvm::make_filter_range(types, holdsAggregates)) {
    auto buffer = dyn_cast<MemRefType>(type);
    if (!isAggregate(type) && !isArray(type) && !(buffer && buffer.isStrided()))
      return mlir::emitError(op->getLoc())
             << "expected aggregates to be in a ranked tensor or a strided memref, but they are in "
             << type;
  }
  return success();
}

namespace {

/// Visits ops in order, so that the parts of each operand are known, and builds each new op beside
/// the old one. The old ops and arguments go at the end.
class Splitter {
public:
  LogicalResult verifyGrowth(ArrayRef<Operation *> ops);
  LogicalResult rewrite(Operation *op);
  void eraseReplaced();

private:
  void rewriteFunction(func::FuncOp function);
  void rewriteReturn(Emitter &e, func::ReturnOp op);
  void rewriteKernel(KernelOp kernel);
  Values rewriteMatch(Emitter &e, MatchOp match);
  Value rewriteSubview(Emitter &e, memref::SubViewOp view);
  Values widen(Emitter &e, Operation *op);
  Values repeatForEachPart(Emitter &e, Operation *op);
  std::optional<Values> emitReplacement(Emitter &e, Operation *op);
  void splitArguments(Block &block);

  SmallVector<Type> partTypes(TypeRange types);
  Values partsOf(ValueRange values);
  /// Deals `newParts` out to `values`, in order.
  void define(ValueRange values, ValueRange newParts);

  ScalarForms forms;
  DenseMap<Value, Values> parts;
  SmallVector<Operation *> replacedOps;
  /// Each block, and how many of its first arguments are replaced.
  SmallVector<std::pair<Block *, unsigned>> replacedArguments;
};

} // namespace

SmallVector<Type> Splitter::partTypes(TypeRange types) {
  SmallVector<Type> all;
  for (Type type : types) {
    if (!holdsAggregates(type))
      all.push_back(type);
    else if (isa<MemRefType>(type))
      all.push_back(packedType(type));
    else if (auto array = dyn_cast<RankedTensorType>(type))
      for (Type scalar : forms.typesOf(array.getElementType()))
        all.push_back(array.clone(scalar));
    else
      llvm::append_range(all, forms.typesOf(type));
  }
  return all;
}

Values Splitter::partsOf(ValueRange values) {
  Values all;
  for (Value value : values) {
    if (holdsAggregates(value.getType()))
      llvm::append_range(all, parts.at(value));
    else
      all.push_back(value);
  }
  return all;
}

void Splitter::define(ValueRange values, ValueRange newParts) {
  for (Value value : values) {
    size_t count = partTypes(value.getType()).size();
    if (holdsAggregates(value.getType()))
      parts[value] = newParts.take_front(count);
    else
      value.replaceAllUsesWith(newParts.front());
    newParts = newParts.drop_front(count);
  }
}

void Splitter::splitArguments(Block &block) {
  Values old = concatenate(block.getArguments());
  for (Value argument : old)
    for (Type type : partTypes(argument.getType()))
      block.addArgument(type, argument.getLoc());
  define(old, block.getArguments().drop_front(old.size()));
  replacedArguments.emplace_back(&block, old.size());
}

void Splitter::rewriteFunction(func::FuncOp function) {
  auto packAll = [](TypeRange types) {
    return llvm::map_to_vector(
        types, [](Type type) { return holdsAggregates(type) ? Type(packedType(type)) : type; });
  };
  function.setType(FunctionType::get(function.getContext(), packAll(function.getArgumentTypes()),
                                     packAll(function.getResultTypes())));
  if (function.isExternal())
    return;
  Block &entry = function.front();
  Emitter e(&entry.front());
  Values old = concatenate(entry.getArguments());
  for (auto [argument, type] : llvm::zip_equal(old, function.getArgumentTypes())) {
    e.setLoc(argument.getLoc());
    Value packed = entry.addArgument(type, argument.getLoc());
    if (holdsAggregates(argument.getType()) && !isa<MemRefType>(type))
      define(argument, unpackTensor(e, forms, argument.getType(), packed));
    else
      define(argument, packed);
  }
  replacedArguments.emplace_back(&entry, old.size());
}

void Splitter::rewriteReturn(Emitter &e, func::ReturnOp op) {
  for (OpOperand &result : op->getOpOperands()) {
    Type type = result.get().getType();
    Values split = partsOf(result.get());
    bool needsPacking = holdsAggregates(type) && !isa<MemRefType>(type);
    result.set(needsPacking ? packTensor(e, forms, type, split) : split.front());
  }
}

void Splitter::rewriteKernel(KernelOp kernel) {
  SmallVector<DictionaryAttr> old, attributes;
  kernel.getAllArgAttrs(old);
  for (auto [type, attribute] : llvm::zip_equal(kernel.getArgumentTypes(), old))
    attributes.append(partTypes(type).size(), attribute);
  kernel.setFunctionType(
      FunctionType::get(kernel.getContext(), partTypes(kernel.getArgumentTypes()), {}));
  kernel.setAllArgAttrs(attributes);
  splitArguments(kernel.front());
}

/// The last body takes every tag that the others do not, so a tag read from uninitialised memory
/// still runs one of them.
Values Splitter::rewriteMatch(Emitter &e, MatchOp match) {
  Values scalars = partsOf(match.getVariant());
  for (auto [tag, body] : llvm::zip(match.getTags(), match.getBodies())) {
    define(body.getArguments(), forms.payload(match.getVariant().getType(), tag, scalars));
    replacedArguments.emplace_back(&body.front(), body.getNumArguments());
  }

  MutableArrayRef<Region> bodies = match.getBodies();
  SmallVector<int64_t> tested(match.getTags().take_front(bodies.size() - 1));
  SmallVector<Type> types = partTypes(match.getResultTypes());
  Scalar tag = e(scalars.front());
  if (tested.size() == 1) {
    auto branch = e.make<scf::IfOp>(types, tag.eq(tested.front()), false, false);
    branch.getThenRegion().takeBody(bodies.front());
    branch.getElseRegion().takeBody(bodies.back());
    return branch.getResults();
  }
  Scalar selector = tested.empty() ? e.index(0) : tag.unsignedTo(e.getIndexType());
  auto branch = e.make<scf::IndexSwitchOp>(types, selector, tested, tested.size());
  for (auto [region, body] : llvm::zip(branch.getCaseRegions(), bodies))
    region.takeBody(body);
  branch.getDefaultRegion().takeBody(bodies.back());
  return branch.getResults();
}

Value Splitter::rewriteSubview(Emitter &e, memref::SubViewOp view) {
  auto append = [&](SmallVector<OpFoldResult> list, int64_t last) {
    list.push_back(e.getIndexAttr(last));
    return list;
  };
  return clarifySubview(e.make<memref::SubViewOp>(
      cast<MemRefType>(packedType(view.getType())), partsOf(view.getSource()).front(),
      append(view.getMixedOffsets(), 0),
      append(view.getMixedSizes(), wordCount(view.getType().getElementType())),
      append(view.getMixedStrides(), 1)));
}

/// The same op, with parts in the place of each operand, result and argument.
Values Splitter::widen(Emitter &e, Operation *op) {
  Operation *wide = e.insert(Operation::create(
      op->getLoc(), op->getName(), partTypes(op->getResultTypes()), partsOf(op->getOperands()),
      op->getDiscardableAttrDictionary(), op->getPropertiesStorage(), {}, op->getNumRegions()));

  constexpr StringLiteral segmentsName = "operandSegmentSizes";
  if (auto segments = op->getAttrOfType<DenseI32ArrayAttr>(segmentsName)) {
    SmallVector<int32_t> sizes(segments.asArrayRef());
    ValueRange rest = op->getOperands();
    for (int32_t &size : sizes) {
      ValueRange segment = rest.take_front(size);
      rest = rest.drop_front(size);
      size = static_cast<int32_t>(partTypes(segment).size());
    }
    wide->setAttr(segmentsName, e.getDenseI32ArrayAttr(sizes));
  }
  for (auto [region, old] : llvm::zip_equal(wide->getRegions(), op->getRegions())) {
    region.takeBody(old);
    for (Block &block : region)
      splitArguments(block);
  }
  return wide->getResults();
}

/// For an op that only moves elements: one copy of it for each part of its result.
Values Splitter::repeatForEachPart(Emitter &e, Operation *op) {
  Values results;
  for (auto [part, type] : llvm::enumerate(partTypes(op->getResultTypes()))) {
    Operation *copy = e.clone(*op);
    for (OpOperand &operand : copy->getOpOperands())
      if (holdsAggregates(operand.get().getType()))
        operand.set(parts.at(operand.get())[part]);
    copy->getResult(0).setType(type);
    results.push_back(copy->getResult(0));
  }
  return results;
}

std::optional<Values> Splitter::emitReplacement(Emitter &e, Operation *op) {
  return TypeSwitch<Operation *, std::optional<Values>>(op)
      .Case([&](MakeOp make) { return partsOf(make.getFields()); })
      .Case([&](GetOp get) {
        return concatenate(
            forms.field(get.getRecord().getType(), get.getField(), parts[get.getRecord()]));
      })
      .Case([&](WithOp with) {
        Values scalars = partsOf(with.getRecord());
        llvm::copy(partsOf(with.getValue()),
                   forms.field(with.getType(), with.getField(), scalars).begin());
        return scalars;
      })
      .Case([&](ConstructOp construct) {
        return forms.construct(e, construct.getType(), construct.getTag(),
                               partsOf(construct.getPayload()));
      })
      .Case([&](MatchOp match) { return rewriteMatch(e, match); })
      .Case([&](memref::LoadOp load) {
        return readPacked(e, forms, load.getType(), partsOf(load.getMemRef()).front(),
                          load.getIndices());
      })
      .Case([&](memref::StoreOp store) {
        writePacked(e, forms, store.getValue().getType(), partsOf(store.getValue()),
                    partsOf(store.getMemRef()).front(), store.getIndices());
        return Values();
      })
      .Case([&](memref::SubViewOp view) { return Values{rewriteSubview(e, view)}; })
      .Case([&](bufferization::ToBufferOp copy) {
        Value tensor = copy.getTensor();
        return Values{e.make<bufferization::ToBufferOp>(
            packedType(copy.getType()), packTensor(e, forms, tensor.getType(), partsOf(tensor)),
            copy.getReadOnly())};
      })
      .Case([&](bufferization::ToTensorOp copy) {
        Value packed = e.make<bufferization::ToTensorOp>(packedType(copy.getType()),
                                                         partsOf(copy.getBuffer()).front(),
                                                         copy.getRestrict(), copy.getWritable());
        return unpackTensor(e, forms, copy.getType(), packed);
      })
      .Case([&](tensor::DimOp dim) {
        return Values{e.make<tensor::DimOp>(partsOf(dim.getSource()).front(), dim.getIndex())};
      })
      .Case([&](ub::PoisonOp poison) {
        if (isa<ShapedType>(poison.getType()))
          return repeatForEachPart(e, op);
        return e.zeros(partTypes(poison.getType()));
      })
      .Case<arith::SelectOp, ReplicateOp, ReshapeOp, StopGradientOp, TransposeOp, tensor::CastOp,
            tensor::CollapseShapeOp, tensor::ConcatOp, tensor::EmptyOp, tensor::ExpandShapeOp,
            tensor::ExtractOp, tensor::ExtractSliceOp, tensor::FromElementsOp, tensor::InsertOp,
            tensor::InsertSliceOp, tensor::SplatOp>(
          [&](Operation *) { return repeatForEachPart(e, op); })
      .Case<MapOp, ReduceOp, ScanOp, FilterOp, ScatterOp, HistOp, SortOp, StreamOp, FusedOp,
            PrefixOp, TotalOp, DeriveOp, CustomOp, YieldOp, LaunchOp, SharedOp, scf::ConditionOp,
            scf::ExecuteRegionOp, scf::ForOp, scf::IfOp, scf::IndexSwitchOp, scf::WhileOp,
            scf::YieldOp, memref::AllocOp, memref::AllocaOp, memref::CastOp, memref::CopyOp,
            memref::DeallocOp, memref::DimOp>([&](Operation *) { return widen(e, op); })
      .Default([](Operation *) { return std::nullopt; });
}

/// One op on a large aggregate becomes thousands.
LogicalResult Splitter::verifyGrowth(ArrayRef<Operation *> ops) {
  size_t scalars = 0;
  for (Operation *op : ops) {
    Type type = isa<memref::StoreOp>(op) ? op->getOperand(0).getType() : nullptr;
    size_t count = 0;
    for (Type made : type ? TypeRange(type) : TypeRange(op->getResults()))
      if (holdsAggregates(made) && !isa<MemRefType>(made))
        count += forms.typesOf(getElementTypeOrSelf(made)).size();
    // These make no ops, but only lists of values.
    constexpr size_t valuesInAnOp = 32;
    scalars += isa<MakeOp, GetOp, WithOp>(op) ? count / valuesInAnOp : count;
    if (scalars > opLimit)
      return mlir::emitError(op->getLoc()) << "the program has more than " << opLimit
                                           << " ops once its aggregates are taken apart";
  }
  return success();
}

LogicalResult Splitter::rewrite(Operation *op) {
  Emitter e(op);
  // The body of a match has moved into an scf op by the time its end is reached.
  if (isa<YieldOp>(op) && isa<scf::IfOp, scf::IndexSwitchOp>(op->getParentOp())) {
    e.make<scf::YieldOp>(partsOf(op->getOperands()));
    replacedOps.push_back(op);
    return success();
  }

  SmallVector<Type> types = typesAround(op);
  if (llvm::none_of(types, holdsAggregates))
    return success();
  if (failed(verifySplittable(op, types)))
    return failure();

  if (auto function = dyn_cast<func::FuncOp>(op)) {
    rewriteFunction(function);
  } else if (auto exit = dyn_cast<func::ReturnOp>(op)) {
    rewriteReturn(e, exit);
  } else if (auto kernel = dyn_cast<KernelOp>(op)) {
    rewriteKernel(kernel);
  } else if (std::optional<Values> results = emitReplacement(e, op)) {
    define(op->getResults(), *results);
    replacedOps.push_back(op);
  } else {
    return mlir::emitError(op->getLoc())
           << "'" << op->getName() << "' cannot work on records, tuples or variants";
  }
  return success();
}

void Splitter::eraseReplaced() {
  for (Operation *op : llvm::reverse(replacedOps))
    op->erase();
  for (auto [block, count] : replacedArguments)
    block->eraseArguments(0, count);
}

LogicalResult sarek::splitAggregates(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  Splitter splitter;
  if (failed(splitter.verifyGrowth(ops)))
    return failure();
  for (Operation *op : ops)
    if (failed(splitter.rewrite(op)))
      return failure();
  splitter.eraseReplaced();
  return success();
}
