#include "Conversion/Vectorize/Prepare.h"

#include "Conversion/Switches.h"
#include "Conversion/Vectorize/Vectorizer.h"
#include "Dialect/Analysis/Origins.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace sarek;

template <typename Op>
static SmallVector<Op> allIn(LanesOp lanes) {
  SmallVector<Op> ops;
  lanes.getRegion().walk([&](Op op) { ops.push_back(op); });
  return ops;
}

static bool isBuffer(Value value) { return isa<MemRefType>(value.getType()); }
static bool isView(Operation *op) { return isa_and_present<ReinterpretOp, memref::CastOp>(op); }

/// An op that reads or writes one element. Its last operands are the buffer and the index.
static bool isAccess(Operation *op) {
  return isa<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp, AtomicCasOp, AtomicLoadOp,
             AtomicStoreOp>(op);
}

static OpOperand &bufferOf(Operation *access) {
  return access->getOpOperand(access->getNumOperands() - 2);
}

static Value underViews(Value buffer) {
  while (isView(buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  return buffer;
}

/// A rank-1 buffer as one of any length, with the given elements.
static Value viewAs(Emitter &e, Value buffer, Type element) {
  auto type =
      MemRefType::Builder(cast<MemRefType>(buffer.getType())).setShape(ShapedType::kDynamic);
  buffer = e.fold<memref::CastOp>(MemRefType(type), buffer);
  return e.fold<ReinterpretOp>(MemRefType(type.setElementType(element)), buffer);
}

/// Runs `access` on whichever of the buffers has the given number.
static void branchOnBuffer(Operation *access, Value chosen, Type element,
                           ArrayRef<std::pair<int64_t, Value>> buffers) {
  Emitter e(access);
  Values results = e.zeros(access->getResultTypes());
  for (auto [number, buffer] : buffers)
    results = e.choose(
        e(chosen).eq(number),
        [&] {
          Value view = viewAs(e, buffer, element);
          Operation *copy = e.clone(*access);
          bufferOf(copy).set(view);
          return concatenate(copy->getResults());
        },
        [&] { return results; });
  access->replaceAllUsesWith(results);
  access->erase();
}

static void numberChosenBuffers(LanesOp lanes) {
  SetVector<Value> chosen;
  auto note = [&](ValueRange values) {
    for (Value value : values)
      if (isBuffer(value) && !choicesOf(value).empty())
        chosen.insert(value);
  };
  lanes.getRegion().walk([&](Block *block) {
    note(block->getArguments());
    for (Operation &op : *block)
      note(op.getResults());
  });
  if (chosen.empty())
    return;

  DenseMap<Value, int64_t> numbers;
  auto numberOf = [&](Value buffer) {
    return numbers.try_emplace(buffer, numbers.size()).first->second;
  };
  for (Operation *access : allIn<Operation *>(lanes)) {
    if (!isAccess(access))
      continue;
    Value buffer = bufferOf(access).get();
    if (!chosen.contains(underViews(buffer)))
      continue;
    SetVector<Value> reached;
    reached.insert(underViews(buffer));
    SmallVector<std::pair<int64_t, Value>> candidates;
    for (unsigned next = 0; next < reached.size(); ++next) {
      Value value = reached[next];
      if (chosen.contains(value))
        for (OpOperand *choice : choicesOf(value))
          reached.insert(underViews(choice->get()));
      else if (!value.getDefiningOp<ub::PoisonOp>())
        candidates.emplace_back(numberOf(value), value);
    }
    // The placeholder stands for the number, until the buffer has been given its new type.
    Emitter e(access);
    auto number = e.make<UnrealizedConversionCastOp>(e.getI32Type(), underViews(buffer));
    branchOnBuffer(access, number.getResult(0), getElementTypeOrSelf(buffer), candidates);
  }

  Emitter e(lanes);
  for (Value value : chosen)
    for (OpOperand *choice : choicesOf(value)) {
      Value source = underViews(choice->get());
      if (isBuffer(source))
        choice->set(chosen.contains(source) ? source
                                            : e.constant(numberOf(source), e.getI32Type()));
    }
  for (Value value : chosen)
    value.setType(e.getI32Type());
  SmallVector<Operation *> ops = allIn<Operation *>(lanes);
  for (Operation *op : llvm::reverse(ops)) {
    if (isa<UnrealizedConversionCastOp>(op) && chosen.contains(op->getOperand(0)))
      op->replaceAllUsesWith(op->getOperands());
    if (op->use_empty() && (isView(op) || isa<UnrealizedConversionCastOp, ub::PoisonOp>(op)))
      op->erase();
  }
}

static void giveEachLaneItsOwn(LanesOp lanes, memref::AllocaOp alloca) {
  SmallVector<Operation *> views = {alloca}, accesses;
  for (unsigned next = 0; next < views.size(); ++next)
    for (Operation *user : views[next]->getUsers())
      (isView(user) ? views : accesses).push_back(user);
  auto elementOf = [](Operation *access) { return getElementTypeOrSelf(bufferOf(access).get()); };

  // Lanes cannot be interleaved in an array that is seen as elements of several sizes.
  Type element = alloca.getType().getElementType();
  bool interleaved = llvm::all_of(accesses, [&](Operation *access) {
    return scalarBytes(elementOf(access)) == scalarBytes(elementOf(accesses.front()));
  });
  int64_t width = lanes.getWidth(), size = scalarBytes(element);
  int64_t bytes = llvm::alignTo(alloca.getType().getNumElements() * size, sizeof(int64_t));

  Emitter e(alloca);
  Value all = e.make<memref::AllocaOp>(MemRefType::get({bytes / size * width}, element),
                                       e.getI64IntegerAttr(64));
  Value lane = lanes.getBody()->getArgument(0);
  for (Operation *access : accesses) {
    e.setInsertionPoint(access);
    OpOperand &index = access->getOpOperands().back();
    int64_t length = bytes / scalarBytes(elementOf(access));
    index.set(interleaved ? e(index.get()) * width + lane : e(lane) * length + index.get());
    bufferOf(access).set(viewAs(e, all, elementOf(access)));
  }
  for (Operation *view : llvm::reverse(views))
    view->erase();
}

void sarek::prepareLanes(LanesOp lanes) {
  expandSwitches(lanes);

  // An alloca in a loop would take more stack each time round.
  Block &entry = lanes->getParentOfType<FunctionOpInterface>().front();
  SmallVector<memref::AllocaOp> allocas = allIn<memref::AllocaOp>(lanes);
  for (memref::AllocaOp alloca : allocas)
    alloca->moveBefore(&entry, entry.begin());
  numberChosenBuffers(lanes);
  for (memref::AllocaOp alloca : allocas)
    giveEachLaneItsOwn(lanes, alloca);
}
