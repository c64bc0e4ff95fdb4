#include "Conversion/Flatten/Flatten.h"

#include "Conversion/Flatten/View.h"
#include "Dialect/Builder/Views.h"
#include "Sarek/IR/BufferOps.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static bool isMemRef(Type type) { return isa<MemRefType>(type); }

static MemRefType withDynamicSizes(Type type) {
  auto buffer = cast<MemRefType>(type);
  return MemRefType::get(SmallVector<int64_t>(buffer.getRank(), ShapedType::kDynamic),
                         buffer.getElementType());
}

/// `type`, or its vector, with `i8` for `i1`.
static Type storedType(Type type) {
  if (!getElementTypeOrSelf(type).isInteger(1))
    return type;
  Type byte = IntegerType::get(type.getContext(), 8);
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(byte) : byte;
}

/// The update of a byte that holds 0 or 1 which does what `kind` does to one bit.
static arith::AtomicRMWKind onStoredBit(arith::AtomicRMWKind kind) {
  using Kind = arith::AtomicRMWKind;
  if (kind == Kind::addi)
    return Kind::xori;
  if (kind == Kind::maxs)
    return Kind::andi;
  return kind == Kind::mins ? Kind::ori : kind;
}

/// Exported source calls the parts of an argument `x`, `x_len` and so on.
static void passOnNames(ValueRange old, ValueRange flat) {
  for (Value value : old) {
    auto type = dyn_cast<MemRefType>(value.getType());
    auto named = dyn_cast<NameLoc>(value.getLoc());
    for (StringRef suffix : type ? View::partSuffixes(type) : SmallVector<std::string>(1)) {
      if (named && suffix.empty())
        flat.front().setLoc(named);
      else if (named)
        flat.front().setLoc(
            NameLoc::get(StringAttr::get(value.getContext(), named.getName().strref() + suffix)));
      flat = flat.drop_front();
    }
  }
}

namespace {

/// Rewrites one function or kernel from top to bottom. Old memref values stay until the end.
class Flattener {
public:
  void run(FunctionOpInterface function) {
    Block &body = function.front();
    bool isHost = isa<func::FuncOp>(function);
    SmallVector<DictionaryAttr> attributes;
    for (BlockArgument argument : body.getArguments()) {
      attributes.push_back(function.getArgAttrDict(argument.getArgNumber()));
      attributes.append(flatTypes(argument.getType(), isHost).size() - 1, nullptr);
    }
    flattenBlock(body, isHost);
    for (Operation *op : llvm::reverse(replaced)) {
      op->dropAllUses();
      op->erase();
    }
    for (auto [block, count] : oldArguments)
      block->eraseArguments(0, count);
    function.removeArgAttrsAttr();
    function.removeResAttrsAttr();
    function.setType(FunctionType::get(function.getContext(), body.getArgumentTypes(),
                                       body.getTerminator()->getOperandTypes()));
    if (!isHost)
      function.setAllArgAttrs(attributes);
  }

private:
  static SmallVector<Type> flatTypes(TypeRange types, bool allSizes = false) {
    SmallVector<Type> flat;
    for (Type type : types)
      if (isMemRef(type))
        flat.append(View::partTypes(allSizes ? withDynamicSizes(type) : cast<MemRefType>(type)));
      else
        flat.push_back(type);
    return flat;
  }

  Values flatValues(Emitter &e, ValueRange values, bool allSizes = false) {
    Values flat;
    for (Value value : values)
      if (auto type = dyn_cast<MemRefType>(value.getType()))
        flat.append(views.at(value).parts(e, allSizes ? withDynamicSizes(type) : type));
      else
        flat.push_back(value);
    return flat;
  }

  /// Lets `flat` stand for `old` from here on.
  void bind(Emitter &e, ValueRange old, ValueRange flat, bool allSizes = false) {
    for (Value value : old) {
      size_t count = flatTypes(value.getType(), allSizes).size();
      auto type = dyn_cast<MemRefType>(value.getType());
      if (!type)
        value.replaceAllUsesWith(flat.front());
      else if (allSizes)
        views[value] = View::dense(e, flat.front(), sizesOf(e, type, flat.slice(1, count - 1)));
      else
        views[value] = View::fromParts(e, type, flat.take_front(count));
      flat = flat.drop_front(count);
    }
  }

  /// `sizes`, with constants where `type` has them.
  static Values sizesOf(Emitter &e, MemRefType type, ValueRange sizes) {
    Values known = sizes;
    for (auto [size, constant] : llvm::zip(known, type.getShape()))
      if (ShapedType::isStatic(constant))
        size = e.index(constant);
    return known;
  }

  void flattenBlock(Block &block, bool allSizes = false) {
    auto ops = llvm::to_vector(llvm::make_pointer_range(block));
    if (llvm::any_of(block.getArgumentTypes(), isMemRef)) {
      Values old = concatenate(block.getArguments()), flat;
      Emitter e(ops.front());
      for (Type type : flatTypes(ValueRange(old).getTypes(), allSizes))
        flat.push_back(block.addArgument(type, e.getLoc()));
      if (!allSizes)
        passOnNames(old, flat);
      bind(e, old, flat, allSizes);
      oldArguments.emplace_back(&block, old.size());
    }
    for (Operation *op : ops)
      flattenOp(op);
  }

  void flattenOp(Operation *op) {
    Emitter e(op);
    if (llvm::none_of(op->getOperandTypes(), isMemRef) &&
        llvm::none_of(op->getResultTypes(), isMemRef)) {
      flattenRegions(op);
    } else if (std::optional<View> view = viewMadeBy(e, op)) {
      views[op->getResult(0)] = *view;
      replaced.push_back(op);
    } else {
      TypeSwitch<Operation *>(op)
          .Case<memref::LoadOp, AtomicLoadOp, vector::LoadOp, memref::StoreOp, AtomicStoreOp,
                vector::StoreOp, memref::AtomicRMWOp, AtomicCasOp>(
              [&](auto access) { flattenAccess(e, access); })
          .Case([&](memref::DimOp dim) {
            dim.replaceAllUsesWith(views.at(dim.getSource()).sizes[*dim.getConstantIndex()]);
            replaced.push_back(dim);
          })
          .Case([&](memref::ExtractStridedMetadataOp metadata) {
            metadata.getOffset().replaceAllUsesWith(views.at(metadata.getSource()).offset);
            replaced.push_back(metadata);
          })
          .Case<RetainOp, ReleaseOp, IsSharedOp>(
              [&](auto) { op->setOperand(0, views.at(op->getOperand(0)).buffer); })
          .Case([&](LaunchOp launch) {
            launch.getArgumentsMutable().assign(flatValues(e, launch.getArguments()));
          })
          .Case([&](func::ReturnOp) { op->setOperands(flatValues(e, op->getOperands(), true)); })
          .Default([&](Operation *) { flattenControlFlow(e, op); });
    }
  }

  void flattenRegions(Operation *op) {
    for (Region &region : op->getRegions())
      for (Block &block : region)
        flattenBlock(block);
  }

  /// An `scf` op or its terminator passes the parts of a memref as it passed the memref.
  void flattenControlFlow(Emitter &e, Operation *op) {
    op->setOperands(flatValues(e, op->getOperands()));
    if (op->getNumRegions() == 0)
      return;
    Operation *flat = e.insert(Operation::create(
        op->getLoc(), op->getName(), flatTypes(op->getResultTypes()), op->getOperands(),
        op->getRawDictionaryAttrs(), op->getPropertiesStorage(), {}, op->getNumRegions()));
    for (auto [to, from] : llvm::zip(flat->getRegions(), op->getRegions()))
      to.takeBody(from);
    bind(e, op->getResults(), flat->getResults());
    replaced.push_back(op);
    flattenRegions(flat);
  }

  /// The operands of every access are its values, then its memref, then its indices.
  template <typename AccessOp>
  void flattenAccess(Emitter &e, AccessOp op) {
    size_t valueCount = op->getNumOperands() - op.getIndices().size() - 1;
    View view = views.at(op->getOperand(valueCount));
    if (view.buffer.getDefiningOp<ub::PoisonOp>()) {
      for (Value result : op->getResults())
        result.replaceAllUsesWith(e.constant(0, result.getType()));
      return replaced.push_back(op);
    }
    Values operands;
    for (Value value : op->getOperands().take_front(valueCount))
      operands.push_back(e(value).unsignedTo(storedType(value.getType())));
    operands.append({view.buffer, view.position(e, op.getIndices())});
    op->setOperands(operands);

    if (op->getNumResults() == 0)
      return;
    Value result = op->getResult(0);
    Type type = result.getType();
    if (type == storedType(type))
      return;
    if constexpr (std::is_same_v<AccessOp, memref::AtomicRMWOp>)
      op.setKind(onStoredBit(op.getKind()));
    result.setType(storedType(type));
    e.setInsertionPointAfter(op);
    Value bit = e(result).ne(0);
    result.replaceAllUsesExcept(bit, bit.getDefiningOp());
  }

  std::optional<View> viewMadeBy(Emitter &e, Operation *op) {
    return TypeSwitch<Operation *, std::optional<View>>(op)
        .Case([&](AllocOp allocation) { return allocate(e, allocation); })
        .Case<memref::AllocaOp, SharedOp>([&](auto array) {
          MemRefType type = array.getType();
          Value buffer = e.clone(*array)->getResult(0);
          buffer.setType(View::bufferType(type).clone(type.getNumElements()));
          if (auto alloca = buffer.getDefiningOp<memref::AllocaOp>())
            alloca.getSymbolOperandsMutable().clear();
          MemRefType dense = MemRefType::Builder(type).setLayout({});
          return narrow(e, View::fromParts(e, dense, buffer), dense, type);
        })
        .Case([&](ub::PoisonOp unused) {
          auto type = cast<MemRefType>(unused.getType());
          Values parts(View::partTypes(type).size(), e.index(0));
          parts.front() = e.make<ub::PoisonOp>(View::bufferType(type));
          return View::fromParts(e, type, parts);
        })
        .Case([&](TakeOp take) { return views.at(take.getBuffer()); })
        .Case([&](memref::CastOp cast) {
          return narrow(e, views.at(cast.getSource()),
                        llvm::cast<MemRefType>(cast.getSource().getType()),
                        llvm::cast<MemRefType>(cast.getType()));
        })
        .Case(
            [&](memref::SubViewOp slice) { return sliceOf(e, views.at(slice.getSource()), slice); })
        .Case([&](memref::ReinterpretCastOp cast) {
          return View{views.at(cast.getSource()).buffer,
                      valuesOf(e, cast.getMixedOffsets()).front(),
                      valuesOf(e, cast.getMixedSizes()), valuesOf(e, cast.getMixedStrides())};
        })
        .Case([&](ReinterpretOp cast) { return reinterpret(e, views.at(cast.getSource()), cast); })
        .Case([&](arith::SelectOp select) {
          Values parts = e.select(select.getCondition(), flatValues(e, select.getTrueValue()),
                                  flatValues(e, select.getFalseValue()));
          return View::fromParts(e, cast<MemRefType>(select.getType()), parts);
        })
        .Default(std::nullopt);
  }

  static Values valuesOf(Emitter &e, ArrayRef<OpFoldResult> numbers) {
    return getValueOrCreateConstantIndexOp(e, e.getLoc(), numbers);
  }

  static View allocate(Emitter &e, AllocOp allocation) {
    MemRefType type = allocation.getType(), flat = View::bufferType(type);
    View view =
        View::fromParts(e, type, concatenate(Values{nullptr}, allocation.getDynamicSizes()));
    Values count;
    if (!allocation.getContents())
      count.push_back(multiplySizes(e, view.sizes));
    auto buffer = cast<AllocOp>(e.clone(*allocation));
    buffer->setOperands(count);
    buffer.getResult().setType(count.empty() ? cast<MemRefType>(flat.clone(type.getNumElements()))
                                             : flat);
    view.buffer = buffer;
    return view;
  }

  /// A type may claim an offset and strides that the source's left open. Those that place no
  /// element do not matter.
  static View narrow(Emitter &e, View source, MemRefType from, MemRefType to) {
    View claimed = View::fromParts(e, to, source.parts(e, to));
    if (from.getLayout() != to.getLayout()) {
      Scalar isEmpty = e.constant(0, e.getI1Type());
      for (Value size : source.sizes)
        isEmpty = e(size).eq(0) | isEmpty;
      auto expect = [&](StringRef what, Value actual, Value expected, Scalar isMoot) {
        e.make<AssertOp>(isMoot | e(actual).eq(expected),
                         ("the memref has " + what + " {}, not {}").str(),
                         ValueRange{actual, expected});
      };
      expect("offset", source.offset, claimed.offset, isEmpty);
      for (auto [actual, expected, size] : llvm::zip(source.strides, claimed.strides, source.sizes))
        expect("stride", actual, expected, e(size).eq(1) | isEmpty);
    }
    claimed.buffer = source.buffer;
    return claimed;
  }

  static View sliceOf(Emitter &e, View source, memref::SubViewOp slice) {
    View view = {source.buffer, source.position(e, valuesOf(e, slice.getMixedOffsets()))};
    Values sizes = valuesOf(e, slice.getMixedSizes()), steps = valuesOf(e, slice.getMixedStrides());
    llvm::SmallBitVector dropped = slice.getDroppedDims();
    for (unsigned dimension = 0; dimension < sizes.size(); ++dimension)
      if (!dropped[dimension]) {
        view.sizes.push_back(sizes[dimension]);
        view.strides.push_back(e(source.strides[dimension]) * steps[dimension]);
      }
    return view;
  }

  static View reinterpret(Emitter &e, View source, ReinterpretOp cast) {
    auto type = llvm::cast<MemRefType>(cast.getType());
    unsigned from = scalarBytes(getElementTypeOrSelf(source.buffer));
    unsigned to = scalarBytes(type.getElementType());
    auto rescale = [&](Value count) -> Value {
      return from >= to ? e(count) * (from / to) : e(count) / (to / from);
    };
    auto whole = llvm::cast<MemRefType>(cast.getSource().getType());
    View view = source;
    view.buffer = e.fold<ReinterpretOp>(View::bufferType(type), source.parts(e, whole).front());
    view.sizes.back() = rescale(view.sizes.back());
    if (type.getLayout().isIdentity())
      return View::dense(e, view.buffer, view.sizes);
    view.offset = rescale(view.offset);
    for (Value &stride : MutableArrayRef(view.strides).drop_back())
      stride = rescale(stride);
    return View::fromParts(e, type, view.parts(e, type));
  }

  DenseMap<Value, View> views;
  SmallVector<Operation *> replaced;
  SmallVector<std::pair<Block *, unsigned>> oldArguments;
};

} // namespace

void sarek::flatten(ModuleOp module) {
  for (auto function : module.getOps<FunctionOpInterface>())
    Flattener().run(function);
}
