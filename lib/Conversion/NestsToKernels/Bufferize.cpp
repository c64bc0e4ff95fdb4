#include "Conversion/NestsToKernels/Bufferize.h"

#include "Conversion/NestsToKernels/Launcher.h"
#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/Origins.h"
#include "Dialect/Analysis/SizeEqualities.h"
#include "Dialect/Builder/DynamicSizes.h"
#include "Dialect/Builder/Nests.h"
#include "Dialect/Builder/Views.h"
#include "Dialect/IR/Marks.h"
#include "Sarek/IR/BufferOps.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static MemRefType denseType(Value array) {
  auto type = cast<ShapedType>(array.getType());
  return MemRefType::get(type.getShape(), type.getElementType());
}

static Value holdScalar(Emitter &e, MemRefType type, Value scalar) {
  Value buffer = e.make<AllocOp>(type, ValueRange());
  e.make<memref::StoreOp>(scalar, buffer, ValueRange());
  return buffer;
}

/// A dense copy of `source`.
static Value duplicate(Emitter &e, Value source) {
  Values sizes = e.dims(source);
  if (sizes.empty())
    return holdScalar(e, denseType(source), e.make<memref::LoadOp>(source, ValueRange()));
  return emitFused(e, sizes, denseType(source),
                   [&](const Values &at) { return Values{e.make<memref::LoadOp>(source, at)}; })
      .getResult(0);
}

static Value allocateUnspecified(Emitter &e, Value like, ValueRange sizes) {
  MemRefType type = denseType(like);
  auto buffer = e.make<AllocOp>(type, dynamicSizesOf(type, sizes));
  buffer->setAttr(unspecifiedName, e.getUnitAttr());
  return buffer;
}

void sarek::inheritUnspecified(Value buffer, Operation *source) {
  if (holds(source, [](Operation *op) { return op->hasAttr(unspecifiedName); }))
    buffer.getDefiningOp()->setAttr(unspecifiedName, UnitAttr::get(source->getContext()));
}

/// A buffer with the contents of `array` that nothing else can read, for an op that is emitted next
/// to update. Where the compiler cannot tell, the reference count does.
static Value makePrivate(Emitter &e, Value array) {
  Operation *source = array.getDefiningOp();
  if (isa_and_present<AllocOp>(source) && source->hasAttr(unspecifiedName) &&
      llvm::none_of(array.getUsers(), llvm::IsaPred<memref::StoreOp>))
    return e.clone(*source)->getResult(0);
  if (isa_and_present<AllocOp, FusedOp>(source) && source->getBlock() == e.getInsertionBlock() &&
      llvm::count_if(array.getUsers(), std::not_fn(llvm::IsaPred<memref::DimOp, tensor::DimOp>)) ==
          1)
    return array;
  Value taken = e.make<TakeOp>(array.getType(), array);
  return e
      .choose(
          e.make<IsSharedOp>(e.getI1Type(), taken), [&] { return Values{duplicate(e, taken)}; },
          [&] { return Values{taken}; })
      .front();
}

/// Marks an insert whose array is private, because another insert made it for this one alone.
static constexpr StringLiteral followsInsertName = "sarek.follows_insert";

static void markIfFollowsInsert(tensor::InsertOp insert) {
  auto earlier = insert.getDest().getDefiningOp<tensor::InsertOp>();
  auto isDone = [&](Operation *user) {
    return user == insert || isa<tensor::DimOp>(user) ||
           (isa<tensor::ExtractOp>(user) && user->getBlock() == insert->getBlock() &&
            user->isBeforeInBlock(insert));
  };
  if (earlier && earlier->getBlock() == insert->getBlock() &&
      llvm::all_of(earlier->getUsers(), isDone))
    insert->setAttr(followsInsertName, UnitAttr::get(insert.getContext()));
}

/// A few zeros cost less to ask for than to launch a loop for.
static Value allocateZeros(Emitter &e, FusedOp loop) {
  Value result = loop.getResult(0);
  constexpr int64_t mostZeroed = 1024;
  auto type = dyn_cast<MemRefType>(result.getType());
  if (!type || !type.hasStaticShape() || type.getNumElements() > mostZeroed ||
      loop->getParentOfType<FusedOp>() || !isMemoryEffectFree(loop) ||
      !matchPattern(loop.getYielded().front(), m_Zero()))
    return nullptr;
  auto buffer = e.make<AllocOp>(type, ValueRange());
  buffer.setZeroed(true);
  return buffer;
}

static Value reshapeBuffer(Emitter &e, MemRefType type, Value source, ValueRange sizes) {
  SmallVector<OpFoldResult> shape, strides;
  for (auto [dimension, stride] : llvm::enumerate(type.getStridesAndOffset().first)) {
    shape.push_back(type.isDynamicDim(dimension) ? OpFoldResult(sizes[dimension])
                                                 : e.getIndexAttr(type.getDimSize(dimension)));
    strides.push_back(ShapedType::isDynamic(stride)
                          ? OpFoldResult(e.product(sizes.drop_front(dimension + 1)))
                          : e.getIndexAttr(stride));
  }
  return e.make<memref::ReinterpretCastOp>(type, source, e.getIndexAttr(0), shape, strides);
}

static Value underlyingBuffer(Value view) {
  while (
      isa_and_present<memref::SubViewOp, memref::CastOp, memref::ReinterpretCastOp, ReinterpretOp>(
          view.getDefiningOp()))
    view = view.getDefiningOp()->getOperand(0);
  return view;
}

static bool mayOverlap(Value a, Value b) {
  auto isOwnBuffer = [](Value buffer) {
    return buffer.getDefiningOp() ? isa<AllocOp, memref::AllocOp, FusedOp>(buffer.getDefiningOp())
                                  : isa<func::FuncOp>(buffer.getParentBlock()->getParentOp());
  };
  a = underlyingBuffer(a), b = underlyingBuffer(b);
  return a == b || !isOwnBuffer(a) || !isOwnBuffer(b) ||
         (isa<BlockArgument>(a) && isa<BlockArgument>(b));
}

static void copy(Emitter &e, Value source, Value target) {
  if (mayOverlap(source, target))
    source = duplicate(e, source);
  auto copyElement = [&](const Values &at) {
    e.make<memref::StoreOp>(e.make<memref::LoadOp>(source, at), target, at);
    return Values();
  };
  if (Values sizes = e.dims(source); sizes.empty())
    copyElement({});
  else
    emitFused(e, sizes, {}, copyElement);
}

static bool mayWrite(Operation *op, Value buffer) {
  if (isa<memref::LoadOp, memref::DimOp, memref::SubViewOp, memref::CastOp, memref::DeallocOp>(
          op) ||
      op->hasTrait<OpTrait::IsTerminator>())
    return false;
  return llvm::any_of(op->getOperands().drop_front(isa<memref::CopyOp>(op)), [&](Value operand) {
    return isa<MemRefType>(operand.getType()) && mayOverlap(operand, buffer);
  });
}

/// Whether an op of one block, from `first` to `last`, may write `buffer`.
static bool mayWriteBetween(Operation *first, Operation *last, Value buffer) {
  return std::any_of(first->getIterator(), std::next(last->getIterator()), [&](Operation &op) {
    return holds(&op, [&](Operation *inner) { return mayWrite(inner, buffer); });
  });
}

/// The last op of `block` that reads `tensor`, or null if something does more than read it.
static Operation *lastRead(Value tensor, Block &block, bool mayReshape) {
  Operation *last = block.findAncestorOpInBlock(*tensor.getDefiningOp());
  for (Operation *user : tensor.getUsers()) {
    Operation *read = nullptr;
    if (isa<tensor::ExtractOp>(user) ||
        (isa<tensor::DimOp>(user) && getConstantIntValue(user->getOperand(1))))
      read = block.findAncestorOpInBlock(*user);
    else if (mayReshape && isa<ReshapeOp>(user))
      read = lastRead(user->getResult(0), block, mayReshape);
    if (!read)
      return nullptr;
    last = last->isBeforeInBlock(read) ? read : last;
  }
  return last;
}

/// Makes the users of `tensor` read `buffer`, and erases its op.
static void readFrom(Value buffer, Value tensor, ValueRange sizes) {
  for (Operation *user : llvm::to_vector(tensor.getUsers())) {
    Emitter e(user);
    if (auto reshape = dyn_cast<ReshapeOp>(user)) {
      readFrom(reshapeBuffer(e, denseType(reshape), buffer, reshape.getSizes()), reshape,
               reshape.getSizes());
      continue;
    }
    Value read;
    if (auto dim = dyn_cast<tensor::DimOp>(user)) {
      read = sizes[*dim.getConstantIndex()];
    } else {
      read = e.make<memref::LoadOp>(buffer, user->getOperands().drop_front());
      read.getDefiningOp()->setDiscardableAttrs(user->getDiscardableAttrDictionary());
    }
    user->getResult(0).replaceAllUsesWith(read);
    user->erase();
  }
  tensor.getDefiningOp()->erase();
}

/// Drops a loop that copies a memref to a tensor, if the memref cannot change while that is read.
static void readInPlace(FusedOp loop) {
  auto load = dyn_cast<memref::LoadOp>(loop.getBody()->front());
  if (!load || load->getNextNode() != loop.getBody()->getTerminator() ||
      !llvm::equal(load.getIndices(), loop.getIndices()) ||
      !llvm::equal(loop.getYielded(), load->getResults()))
    return;
  Value buffer = load.getMemref(), tensor = loop.getResult(0);
  bool isWhole = load.getMemRefType().getLayout().isIdentity() &&
                 SizeEqualities().hasSizes(buffer, loop.getSizes());
  Operation *last = lastRead(tensor, *loop->getBlock(), isWhole);
  if (last && !mayWriteBetween(loop, last, buffer))
    readFrom(buffer, tensor, loop.getSizes());
}

/// A load from a memref can be left to the kernels that use it only if they would find the same.
static void loadEarlyIfOverwritten(memref::LoadOp load) {
  if (!load->hasAttr(totalLoadName))
    return;
  Operation *last = load;
  SetVector<Operation *> users(llvm::from_range, load->getUsers());
  for (size_t next = 0; next < users.size(); ++next) {
    if (isScalarArithmetic(users[next]))
      users.insert_range(users[next]->getUsers());
    Operation *user = load->getBlock()->findAncestorOpInBlock(*users[next]);
    last = last->isBeforeInBlock(user) ? user : last;
  }
  if (mayWriteBetween(load, last, load.getMemref()))
    load->removeAttr(totalLoadName);
}

/// A view with a stride of 0 has one element in many places.
static bool hasDistinctElements(Value view) {
  if (auto part = view.getDefiningOp<memref::SubViewOp>())
    return hasDistinctElements(part.getSource()) &&
           llvm::all_of(part.getStaticStrides(),
                        [](int64_t stride) { return stride != 0 && ShapedType::isStatic(stride); });
  return cast<MemRefType>(view.getType()).getLayout().isIdentity();
}

/// The store of the loop that fills the source of `transfer`, if nothing else uses that buffer.
static memref::StoreOp storeFeeding(memref::CopyOp transfer) {
  auto staging = transfer.getSource().getDefiningOp<memref::AllocOp>();
  if (!staging || staging->getBlock() != transfer->getBlock())
    return nullptr;
  auto others = llvm::filter_to_vector(staging->getUsers(), [&](Operation *user) {
    return user != transfer && !isa<memref::DimOp>(user);
  });
  auto store = others.size() == 1 ? dyn_cast<memref::StoreOp>(others.front()) : nullptr;
  auto loop = store ? dyn_cast<FusedOp>(store->getParentOp()) : nullptr;
  bool fills = loop && loop->getBlock() == transfer->getBlock() &&
               loop->isBeforeInBlock(transfer) && loop.getNumResults() == 0 &&
               store->getNextNode() == loop.getBody()->getTerminator() &&
               llvm::equal(store.getIndices(), loop.getIndices());
  return fills ? store : nullptr;
}

/// Lets the loop that fills a buffer write where that is then copied to, if no point reads what
/// another writes.
static void writeInPlace(memref::CopyOp transfer) {
  memref::StoreOp store = storeFeeding(transfer);
  Value target = transfer.getTarget();
  if (!store || target == transfer.getSource() || !hasDistinctElements(target))
    return;
  auto loop = cast<FusedOp>(store->getParentOp());
  for (Operation *op = loop->getNextNode(); op != transfer; op = op->getNextNode())
    if (!isMemoryEffectFree(op) && !isa<AssertOp>(op))
      return;
  auto isUnsafe = [&](Operation *op) {
    auto load = dyn_cast<memref::LoadOp>(op);
    if (!load)
      return op != store && op->getNumRegions() == 0 && !isMemoryEffectFree(op);
    return mayOverlap(load.getMemref(), target) &&
           (load.getMemref() != target || !llvm::equal(load.getIndices(), loop.getIndices()));
  };
  // A loop with arrays inside may be run again, with more room for them.
  if (Cost(*loop.getBody()).holdsArrays || holds(loop, isUnsafe))
    return;
  loop->moveBefore(transfer);
  store.getMemrefMutable().set(target);
  transfer.erase();
}

/// The replacement for the result of `op`, whose tensor types have already become memrefs.
static Value replacementFor(Emitter &e, Operation *op) {
  Type type = op->getResult(0).getType();
  auto operand = [&](unsigned number) { return op->getOperand(number); };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](tensor::ExtractOp) {
        auto load = e.make<memref::LoadOp>(operand(0), op->getOperands().drop_front());
        load->setDiscardableAttrs(op->getDiscardableAttrDictionary());
        return load;
      })
      .Case([&](tensor::DimOp) { return e.make<memref::DimOp>(operand(0), operand(1)); })
      .Case([&](tensor::InsertOp) {
        Value buffer = op->hasAttr(followsInsertName) ? operand(1) : makePrivate(e, operand(1));
        e.make<memref::StoreOp>(operand(0), buffer, op->getOperands().drop_front(2));
        return buffer;
      })
      .Case([&](ReshapeOp) {
        return reshapeBuffer(e, cast<MemRefType>(type), operand(0), op->getOperands().drop_front());
      })
      .Case([&](FusedOp loop) { return allocateZeros(e, loop); })
      .Case([&](tensor::CastOp) { return castTo(e, operand(0), type); })
      .Case(
          [&](tensor::FromElementsOp) { return holdScalar(e, cast<MemRefType>(type), operand(0)); })
      .Case([&](arith::ConstantOp constant) -> Value {
        if (!isa<MemRefType>(type))
          return nullptr;
        auto buffer = e.make<AllocOp>(cast<MemRefType>(type), ValueRange());
        buffer.setContentsAttr(cast<ElementsAttr>(constant.getValue()));
        return buffer;
      })
      .Case<memref::AllocOp, memref::AllocaOp>([&](auto allocation) {
        return castTo(e, e.make<AllocOp>(denseType(allocation), allocation.getDynamicSizes()),
                      type);
      })
      .Default(nullptr);
}

/// Entry functions take and return dense buffers, whatever layouts they were written with.
static void makeSignatureDense(func::FuncOp function) {
  Emitter e(function.getLoc(), &function.front().front());
  for (BlockArgument argument : function.getArguments())
    if (Type type = argument.getType(); isa<MemRefType>(type) && type != denseType(argument)) {
      argument.setType(denseType(argument));
      Value view = castTo(e, argument, type);
      argument.replaceAllUsesExcept(view, view.getDefiningOp());
    }
  Operation *end = function.front().getTerminator();
  e.setInsertionPoint(end);
  for (OpOperand &result : end->getOpOperands())
    if (Type type = result.get().getType();
        isa<MemRefType>(type) && type != denseType(result.get()))
      result.set(duplicate(e, result.get()));
  function.setType(e.getFunctionType(function.front().getArgumentTypes(), end->getOperandTypes()));
}

void sarek::bufferize(Operation *function) {
  SmallVector<FusedOp> loops;
  function->walk([&](FusedOp loop) { loops.push_back(loop); });
  llvm::for_each(loops, readInPlace);
  function->walk(writeInPlace);
  function->walk(loadEarlyIfOverwritten);
  function->walk(markIfFollowsInsert);

  auto retype = [](ValueRange values) {
    for (Value value : values)
      if (isa<RankedTensorType>(value.getType()))
        value.setType(denseType(value));
  };
  function->walk([&](Operation *op) {
    retype(op->getResults());
    for (Region &region : op->getRegions())
      retype(region.getArguments());
  });

  function->walk([](Operation *op) {
    Emitter e(op);
    if (auto transfer = dyn_cast<memref::CopyOp>(op)) {
      copy(e, transfer.getSource(), transfer.getTarget());
      op->erase();
    } else if (auto emit = dyn_cast<EmitOp>(op)) {
      e.setInsertionPoint(op->getParentOp());
      for (OpOperand &into : emit.getIntoMutable())
        into.set(makePrivate(e, into.get()));
    } else if (isa<FusedOp>(op) && op->hasAttr(unspecifiedName)) {
      for (Value result : op->getResults())
        result.replaceAllUsesWith(allocateUnspecified(e, result, op->getOperands()));
      op->erase();
    } else if (isa<memref::DeallocOp>(op)) {
      op->erase();
    } else if (Value replacement = op->getNumResults() == 1 ? replacementFor(e, op) : nullptr) {
      op->getResult(0).replaceAllUsesWith(replacement);
      op->erase();
    }
  });
  makeSignatureDense(cast<func::FuncOp>(function));
}
