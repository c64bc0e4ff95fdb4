// Rewrites accesses into those that a shader can make.
#include "Conversion/ToSPIRV/Shader.h"
#include "Dialect/Analysis/Roots.h"
#include "Sarek/IR/BufferOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace sarek;

//===----------------------------------------------------------------------===//
// Buffers that are chosen at run time
//===----------------------------------------------------------------------===//

/// Repeats `access` for whichever of `roots` has the number that is in its buffer's place.
static Values dispatch(Emitter &e, Access access, ArrayRef<Value> roots,
                       function_ref<Value(Emitter &, Value)> numberOf) {
  auto onFirst = [&] {
    Operation *copy = e.clone(*access.op);
    Access{copy}.root().set(roots.front());
    return Values(copy->getResults());
  };
  if (roots.empty())
    return access.reads() ? Values{e.constant(0, access.type())} : Values();
  if (roots.size() == 1)
    return onFirst();
  return e.choose(e(access.root().get()).eq(numberOf(e, roots.front())), onFirst,
                  [&] { return dispatch(e, access, roots.drop_front(), numberOf); });
}

LogicalResult sarek::resolveBuffers(Shader &shader) {
  shader.kernel.walk([](Operation *op) {
    if (isa<memref::CastOp, ReinterpretOp>(op))
      replaceOp(op, op->getOperands());
  });
  SmallVector<std::pair<Access, Values>> indirect;
  for (Access access : shader.accesses()) {
    Values roots = rootsOf(access.root().get());
    for (Value root : roots)
      if (memoryOf(root) != Memory::Buffer && scalarBytes(getElementTypeOrSelf(root)) !=
                                                  scalarBytes(getElementTypeOrSelf(access.type())))
        return emitError(access.op->getLoc())
               << "Vulkan cannot see a shared or per-thread array of " << getElementTypeOrSelf(root)
               << " as one of " << getElementTypeOrSelf(access.type());
    if (!isRoot(access.root().get()))
      indirect.emplace_back(access, std::move(roots));
  }

  DenseMap<Value, int64_t> numbers;
  auto numberOf = [&](Emitter &e, Value root) -> Value {
    return e.constant(numbers.try_emplace(root, numbers.size()).first->second, e.getI32Type());
  };
  Type word = IntegerType::get(shader.kernel.getContext(), 32);
  auto retype = [&](ValueRange values) {
    for (Value value : values)
      if (isa<MemRefType>(value.getType()) && !isRoot(value))
        value.setType(word);
  };
  shader.kernel.walk([&](Block *block) {
    retype(block->getArguments());
    for (Operation &op : *block) {
      retype(op.getResults());
      Emitter e(&op);
      for (OpOperand &operand : op.getOpOperands())
        if (isa<MemRefType>(operand.get().getType()) && isRoot(operand.get()) && !Access::of(&op))
          operand.set(numberOf(e, operand.get()));
    }
  });
  for (auto &[access, roots] : indirect) {
    Emitter e(access.op);
    replaceOp(access.op, dispatch(e, access, roots, numberOf));
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Vectors
//===----------------------------------------------------------------------===//

/// How many elements of a vector one access can move.
static unsigned elementsPerPiece(Access access, std::optional<uint64_t> alignment,
                                 uint64_t mostBytes) {
  auto type = cast<VectorType>(access.type());
  uint64_t elementBytes = scalarBytes(type.getElementType());
  if (access.memory() != Memory::Buffer || elementBytes < 4)
    return 1;
  uint64_t bytes = std::gcd(alignment.value_or(elementBytes), type.getNumElements() * elementBytes);
  return std::max<uint64_t>(std::min<uint64_t>(bytes, mostBytes) / elementBytes, 1);
}

static Values elementsOf(Emitter &e, Value vector) {
  Values elements;
  for (int64_t i = 0; i < cast<VectorType>(vector.getType()).getNumElements(); ++i)
    elements.push_back(e.fold<vector::ExtractOp>(vector, i));
  return elements;
}

static void narrowLoad(vector::LoadOp load, unsigned mostBytes) {
  Emitter e(load);
  VectorType type = load.getType();
  unsigned count = elementsPerPiece(Access{load}, load.getAlignment(), mostBytes);
  Scalar first = e(load.getIndices().front()).floorDiv(count);
  Values elements;
  for (unsigned piece = 0; piece < type.getNumElements() / count; ++piece) {
    Values at = {first + piece};
    if (count == 1)
      elements.push_back(e.make<memref::LoadOp>(type.getElementType(), load.getBase(), at));
    else
      elements.append(
          elementsOf(e, e.make<vector::LoadOp>(VectorType::get(count, type.getElementType()),
                                               load.getBase(), at)));
  }
  replaceOp(load, Values{e.make<vector::FromElementsOp>(type, elements)});
}

static void narrowStore(vector::StoreOp store, unsigned mostBytes) {
  Emitter e(store);
  unsigned count = elementsPerPiece(Access{store}, store.getAlignment(), mostBytes);
  Scalar first = e(store.getIndices().front()).floorDiv(count);
  Values elements = elementsOf(e, store.getValueToStore());
  auto type = VectorType::get(count, elements.front().getType());
  for (size_t piece = 0; piece < elements.size() / count; ++piece) {
    ValueRange some = ValueRange(elements).slice(piece * count, count);
    if (count == 1)
      e.store(some.front(), store.getBase(), first + piece);
    else
      e.make<vector::StoreOp>(e.make<vector::FromElementsOp>(type, some), store.getBase(),
                              Values{first + piece});
  }
  store.erase();
}

void sarek::narrowVectorAccesses(Shader &shader) {
  // The runtime may need four bindings for itself.
  unsigned mostBytes = shader.countViews() + 4 <= shader.target.shader.maxBuffers ? 16 : 0;

  for (Access access : shader.accesses()) {
    if (auto load = dyn_cast<vector::LoadOp>(access.op))
      narrowLoad(load, mostBytes);
    else if (auto store = dyn_cast<vector::StoreOp>(access.op))
      narrowStore(store, mostBytes);
  }
  // The wide vectors are dead once their elements are taken from where they were made.
  shader.kernel.walk([](vector::ExtractOp extract) {
    if (auto made = extract.getSource().getDefiningOp<vector::FromElementsOp>())
      replaceOp(extract, made.getElements()[extract.getStaticPosition().front()]);
  });
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

using UpdateKind = arith::AtomicRMWKind;

/// Whether the device can do an atomic op on the type that it has.
static bool isNative(Access access, const ShaderFeatures &has) {
  Type type = access.type();
  auto update = dyn_cast<memref::AtomicRMWOp>(access.op);
  if (scalarBytes(type) < 4 || (update && update.getKind() == UpdateKind::muli))
    return false;
  if (!isa<FloatType>(type))
    return true;
  if (!update || update.getKind() != UpdateKind::addf)
    return false;
  if (access.memory() == Memory::Shared)
    return type.isF32() ? has.sharedFloat32AtomicAdd : has.sharedFloat64AtomicAdd;
  return type.isF32() ? has.float32AtomicAdd : has.float64AtomicAdd;
}

/// What an atomic op leaves in memory that held `old`.
static Value updated(Emitter &e, Operation *op, Value old) {
  if (auto swap = dyn_cast<AtomicCasOp>(op))
    return e.select(e.toBits(old).eq(e.toBits(swap.getExpected())), swap.getDesired(), old);
  auto update = cast<memref::AtomicRMWOp>(op);
  return update.getKind() == UpdateKind::assign
             ? update.getValue()
             : arith::getReductionOp(update.getKind(), e, e.getLoc(), old, update.getValue());
}

static IntegerType wordFor(Type type) {
  return IntegerType::get(type.getContext(), std::max(32U, 8 * scalarBytes(type)));
}

/// Does an atomic op with those on integers of 32 or 64 bits.
static Value updateWord(Emitter &e, Access access) {
  Type type = access.type();
  IntegerType word = wordFor(type);
  Value root = access.root().get();
  unsigned bits = 8 * scalarBytes(type);
  unsigned perWord = access.memory() == Memory::Buffer ? word.getWidth() / bits : 1;
  Values at = {e(access.index().get()).floorDiv(perWord)};

  if (auto swap = dyn_cast<AtomicCasOp>(access.op))
    return e.fromBits(e.fold<AtomicCasOp>(word, e.toBits(swap.getExpected()),
                                          e.toBits(swap.getDesired()), root, at),
                      type);

  Scalar shift = e(access.index().get()).mod(perWord).unsignedTo(word) * bits;
  auto valueIn = [&](Value whole) { return e.fromBits(e(whole) >> shift, type); };
  Values state = e.loopWhile(
      Values{e.make<AtomicLoadOp>(word, root, at), e.constant(1, e.getI1Type())},
      [](Values now) { return now[1]; },
      [&](Values now) {
        Scalar desired = e.toBits(updated(e, access.op, valueIn(now[0]))).unsignedTo(word);
        if (perWord > 1)
          desired = (e(now[0]) & ~(e.constant((1 << bits) - 1, word) << shift)) | desired << shift;
        Scalar found = e.fold<AtomicCasOp>(word, now[0], desired, root, at);
        return Values{found, found.ne(now[0])};
      });
  return valueIn(state[0]);
}

void sarek::expandAtomics(Shader &shader) {
  SmallVector<Access> atomics = llvm::filter_to_vector(
      shader.accesses(), [](Access access) { return access.reads() && access.writes(); });

  // A shared array has only one type, so one that needs integer atomics holds a word an element.
  DenseSet<Value> holdsWords;
  for (Access access : atomics)
    if (Value root = access.root().get();
        access.memory() == Memory::Shared && !isNative(access, shader.target.shader)) {
      root.setType(cast<MemRefType>(root.getType()).clone(wordFor(access.type())));
      holdsWords.insert(root);
    }

  for (Access access : atomics) {
    Emitter e(access.op);
    Value root = access.root().get(), index = access.index().get();
    if (access.memory() == Memory::Private) {
      Value old = e.make<memref::LoadOp>(access.type(), root, index);
      e.store(updated(e, access.op, old), root, index);
      replaceOp(access.op, old);
    } else if (!isNative(access, shader.target.shader) ||
               (holdsWords.contains(root) && isa<FloatType>(access.type()))) {
      replaceOp(access.op, updateWord(e, access));
    }
  }
}
