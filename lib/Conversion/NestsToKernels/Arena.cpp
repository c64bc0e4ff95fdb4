#include "Conversion/NestsToKernels/Arena.h"

#include "Conversion/NestsToKernels/Bufferize.h"
#include "Conversion/NestsToKernels/Sequential.h"
#include "Conversion/NestsToKernels/SoleOwners.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Builder/DynamicSizes.h"
#include "Dialect/Builder/Nests.h"
#include "Dialect/Builder/Views.h"
#include "Dialect/Transforms/CountReferences.h"
#include "Sarek/IR/BufferOps.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static bool isBuffer(Value value) { return isa<MemRefType>(value.getType()); }

bool sarek::fitsStack(MemRefType array) {
  constexpr int64_t mostElements = 64;
  return array.hasStaticShape() && array.getNumElements() <= mostElements;
}

static void moveToStack(FusedOp loop) {
  loop.getBody()->walk([&](AllocOp allocation) {
    if (allocation.getContents()) {
      allocation->moveBefore(loop);
    } else if (fitsStack(allocation.getType()) && isOnlyAccessed(allocation)) {
      Value onStack = Emitter(allocation).make<memref::AllocaOp>(allocation.getType());
      inheritUnspecified(onStack, allocation);
      allocation.replaceAllUsesWith(onStack);
      allocation.erase();
    }
  });
}

bool sarek::needsArena(FusedOp loop) {
  moveToStack(loop);
  bool needs = false;
  loop.getBody()->walk([&](Operation *op) {
    needs |= !isView(op) && !isa<memref::AllocaOp, EmitOp, FusedOp>(op) &&
             llvm::any_of(op->getResults(), isBuffer);
  });
  return needs;
}

/// Whether `buffer`, which `scope` uses, lives in the arena.
static bool isInArena(Value buffer, Operation *scope) {
  while (isView(buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  return !isDefinedOutside(buffer, scope) && !buffer.getDefiningOp<memref::AllocaOp>();
}

/// Copies in the outer arrays that flow through control flow or are updated, so that all such
/// values are views of one buffer.
static void copyIn(FusedOp loop) {
  SmallVector<OpOperand *> flows;
  loop.getBody()->walk([&](Operation *op) {
    if (isa<scf::SCFDialect>(op->getDialect()) || isa<arith::SelectOp, TakeOp>(op))
      for (OpOperand &operand : op->getOpOperands())
        if (isBuffer(operand.get()) && !isInArena(operand.get(), loop))
          flows.push_back(&operand);
  });
  for (OpOperand *flow : flows) {
    Emitter e(flow->getOwner());
    Value source = flow->get();
    auto type = cast<MemRefType>(source.getType());
    Values sizes = e.dims(source);
    Value copy = e.make<AllocOp>(MemRefType::get(type.getShape(), type.getElementType()),
                                 dynamicSizesOf(type, sizes));
    runInSequence(emitFused(e, sizes, {}, [&](const Values &at) {
      e.make<memref::StoreOp>(e.make<memref::LoadOp>(source, at), copy, at);
      return Values();
    }));
    flow->set(copy);
  }
}

namespace {

/// A thread's slice, in 8-byte words. The first holds the end of what is in use. Each block after
/// it starts with its size in words and its number of references.
class Arena {
public:
  static constexpr int64_t header = 2, wordBytes = 8;
  /// More than any device has, and small enough to add up.
  static constexpr int64_t mostWords = int64_t{1} << 56;

  void clear(Emitter &e) const { e.store(e(base) + header, words, base); }

  /// The words that an array takes, with its header.
  static Scalar wordsFor(Emitter &e, ValueRange sizes, Type element) {
    Value bytes = multiplySizes(e, concatenate(Values{e.index(scalarBytes(element))}, sizes));
    return e(bytes).min(mostWords).ceilDiv(header * wordBytes) * header + header;
  }

  /// Lowers the ops that own memory in `scope`, in which references are counted.
  void lower(Operation *scope) const {
    SmallVector<Operation *> ops;
    scope->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (op != scope)
        ops.push_back(op);
    });
    for (Operation *op : ops) {
      Emitter e(op);
      if (isa<RetainOp, ReleaseOp>(op)) {
        if (isInArena(op->getOperand(0), scope))
          addReferences(e, op->getOperand(0), isa<RetainOp>(op) ? 1 : -1);
        op->erase();
      } else if (llvm::any_of(op->getResults(), isBuffer) || op->getNumRegions() != 0) {
        retype(op, scope);
      }
    }
    // An allocation is replaced last, since until then it is what marks its views.
    scope->walk([&](Operation *op) {
      Emitter e(op);
      if (Value replacement = replacementFor(e, op)) {
        op->getResult(0).replaceAllUsesWith(replacement);
        op->erase();
      }
    });
  }

  Value words, needed, base, size;
  /// Where a type has an entry, its arrays are there, at the places that they would have in
  /// `words`.
  DenseMap<Type, Value> bufferOf;

private:
  /// An array in the arena is dense, but may start anywhere.
  static MemRefType anywhere(Type type) {
    auto buffer = cast<MemRefType>(type);
    SmallVector<int64_t> strides(buffer.getRank(), ShapedType::kDynamic);
    if (!strides.empty())
      strides.back() = 1;
    return MemRefType::get(
        buffer.getShape(), buffer.getElementType(),
        StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, strides));
  }

  static void retype(Operation *op, Operation *scope) {
    Values values = concatenate(op->getResults());
    for (Region &region : op->getRegions())
      llvm::append_range(values, region.getArguments());
    for (Value value : values)
      if (isBuffer(value) && isInArena(value, scope))
        value.setType(anywhere(value.getType()));
  }

  static Scalar offsetOf(Emitter &e, Value array) {
    return e(e.make<memref::ExtractStridedMetadataOp>(array).getOffset());
  }

  static Scalar countOf(Emitter &e, Value array) {
    return offsetOf(e, array).floorDiv(wordBytes / scalarBytes(getElementTypeOrSelf(array))) - 1;
  }

  void addReferences(Emitter &e, Value array, int change) const {
    Scalar count = countOf(e, array);
    e.store(e.load(words, count) + change, words, count);
  }

  static Value denseView(Emitter &e, MemRefType type, Value buffer, Value offset,
                         ValueRange sizes) {
    SmallVector<OpFoldResult> shape, strides(sizes.size(), e.getIndexAttr(1));
    for (auto [dimension, size] : llvm::enumerate(sizes)) {
      shape.push_back(type.isDynamicDim(dimension) ? OpFoldResult(size)
                                                   : e.getIndexAttr(type.getDimSize(dimension)));
      if (dimension + 1 < sizes.size())
        strides[dimension] = Value(e.product(sizes.drop_front(dimension + 1)));
    }
    return e.make<memref::ReinterpretCastOp>(type, buffer, offset, shape, strides);
  }

  /// Gives the first word after the header of a new block.
  Scalar allocate(Emitter &e, Scalar wanted) const {
    Scalar first = e(base) + header, top = e.load(words, base);
    // The state is a run of free blocks: where it starts, and where it ends.
    Values run = e.loopWhile(
        Values{first, first},
        [&](Values now) { return (e(now[1]) < top) & (e(now[1]) - now[0] < wanted); },
        [&](Values now) {
          Scalar next = e.load(words, now[1]) + now[1];
          return Values{e.select(e.load(words, e(now[1]) + 1).eq(0), now[0], next), next};
        });
    Scalar start = e(run[0]), end = start + wanted, fits = end - base <= size;
    e.when(~fits, [&] { e.make<AtomicStoreOp>(end - base, needed, Values{e.index(0)}); });
    e.make<AssertOp>(fits, "", ValueRange());

    e.when(end < run[1], [&] {
      e.store(e(run[1]) - end, words, end);
      e.store(e.index(0), words, end + 1);
    });
    e.store(top.max(end), words, base);
    e.store(wanted, words, start);
    e.store(e.index(1), words, start + 1);
    return start + header;
  }

  Value replacementFor(Emitter &e, Operation *op) const {
    return TypeSwitch<Operation *, Value>(op)
        .Case([&](AllocOp allocation) {
          MemRefType type = allocation.getType();
          Values sizes = allSizesOf(e, type, allocation.getDynamicSizes());
          Type element = type.getElementType();
          Scalar start = allocate(e, wordsFor(e, sizes, element));
          Value buffer = bufferOf.lookup(element);
          if (!buffer)
            buffer = e.fold<ReinterpretOp>(MemRefType::get(ShapedType::kDynamic, element), words);
          return denseView(e, type, buffer, start * (wordBytes / scalarBytes(element)), sizes);
        })
        .Case([&](memref::ReinterpretCastOp reshape) -> Value {
          if (reshape.getType().getLayout().isIdentity() ||
              ShapedType::isDynamic(reshape.getStaticOffset(0)))
            return nullptr;
          return denseView(e, reshape.getType(), reshape.getSource(),
                           offsetOf(e, reshape.getSource()),
                           getValueOrCreateConstantIndexOp(e, e.getLoc(), reshape.getMixedSizes()));
        })
        .Case([&](TakeOp take) { return take.getBuffer(); })
        .Case([&](IsSharedOp shared) { return e.load(words, countOf(e, shared.getBuffer())) > 1; })
        .Default(nullptr);
  }
};

/// Arrays that each point makes once, that stay in one place, and whose sizes the host knows. The
/// lanes of a group interleave theirs, so that one element of each is one stretch of memory.
class Scratch {
public:
  Scratch(Emitter &e, FusedOp loop) : words(e.index(0)) {
    for (AllocOp array : loop.getOps<AllocOp>()) {
      auto dimensions = llvm::seq(array.getType().getRank());
      auto isKnown = [&](int64_t dimension) {
        Size size = Size::of(array, dimension);
        return size.isConstant() || isDefinedOutside(size.value, loop);
      };
      if (!isOnlyAccessed(array) || !llvm::all_of(dimensions, isKnown))
        continue;
      Values sizes = llvm::map_to_vector(dimensions, [&](int64_t dimension) -> Value {
        return e(tracedSize(e, array, dimension)).max(0);
      });
      Type element = array.getType().getElementType();
      Scalar own = Arena::wordsFor(e, sizes, element);
      Value &length = pools.try_emplace(element, Pool{e.index(0)}).first->second.length;
      starts.emplace_back(array, length);
      length = own * (Arena::wordBytes / scalarBytes(element)) + length;
      words = e(words) + own;
    }
  }

  void allocate(Launcher &launcher, Scalar threads) {
    for (auto &[element, pool] : pools)
      pool.buffer = launcher.allocate(element, threads * pool.length).front();
    for (Value array : llvm::make_first_range(starts))
      inheritUnspecified(pools[getElementTypeOrSelf(array)].buffer, array.getDefiningOp());
  }

  /// `copies` has the arrays of the body that one thread runs.
  void lower(const IRMapping &copies, Value group, Value lane, Value lanes) const {
    for (auto [array, start] : starts) {
      auto copy = copies.lookup(array).getDefiningOp<AllocOp>();
      Emitter before(copy);
      Pool pool = pools.lookup(copy.getType().getElementType());
      Values sizes = allSizesOf(before, copy.getType(), copy.getDynamicSizes());
      redirect(copy, sizes, pool.buffer, [&](Emitter &e, Scalar element) {
        return (e(group) * pool.length + start + element) * lanes + lane;
      });
    }
  }

  bool holds(Value array) const {
    return llvm::is_contained(llvm::make_first_range(starts), array);
  }

  /// For each thread.
  Value words;

private:
  /// The arrays of one type of element, end to end.
  struct Pool {
    Value length, buffer;
  };

  /// Erases `array`, which is dense and has these sizes, and its views.
  static void redirect(Value array, const Values &sizes, Value buffer,
                       function_ref<Value(Emitter &, Scalar)> placeOf) {
    for (Operation *user : llvm::to_vector(array.getUsers())) {
      Emitter e(user);
      if (auto reshape = dyn_cast<memref::ReinterpretCastOp>(user)) {
        redirect(reshape, getValueOrCreateConstantIndexOp(e, e.getLoc(), reshape.getMixedSizes()),
                 buffer, placeOf);
      } else if (isView(user)) {
        redirect(user->getResult(0), sizes, buffer, placeOf);
      } else if (auto dim = dyn_cast<memref::DimOp>(user)) {
        Value size = sizes.front();
        for (size_t dimension = 1; dimension < sizes.size(); ++dimension)
          size = e.select(e(dim.getIndex()).eq(dimension), sizes[dimension], size);
        dim.replaceAllUsesWith(size);
        dim.erase();
      } else {
        Values operands = user->getOperands().drop_back(1 + sizes.size());
        Scalar element = positionOf(e, user->getOperands().take_back(sizes.size()), sizes);
        user->setOperands(concatenate(operands, Values{buffer, placeOf(e, element)}));
      }
    }
    array.getDefiningOp()->erase();
  }

  llvm::MapVector<Type, Pool> pools;
  SmallVector<std::pair<Value, Value>> starts;
};

} // namespace

/// Room for each array whose size the host knows, and a little for the others.
static Scalar firstGuess(Emitter &e, FusedOp loop, const Scratch &scratch) {
  constexpr int64_t unknownWords = 32;
  Scalar words = e.index(Arena::header);
  loop.walk([&](AllocOp allocation) {
    if (scratch.holds(allocation))
      return;
    Values sizes;
    for (int64_t dimension = 0; dimension < allocation.getType().getRank(); ++dimension)
      if (!allocation.getType().isDynamicDim(dimension))
        sizes.push_back(e.index(allocation.getType().getDimSize(dimension)));
    // One that is not always made may have a size that means nothing.
    bool isKnown = allocation->getParentOp() == loop &&
                   llvm::all_of(allocation.getDynamicSizes(),
                                [&](Value size) { return isDefinedOutside(size, loop); });
    if (isKnown)
      for (Value size : allocation.getDynamicSizes())
        sizes.push_back(e(size).max(0));
    words = words + (isKnown ? Arena::wordsFor(e, sizes, allocation.getType().getElementType())
                             : e.index(unknownWords));
  });
  return words;
}

void sarek::scheduleWithArena(Launcher &launcher, FusedOp loop) {
  Emitter &e = launcher.e;
  // All slices together stay within this, unless one alone is larger.
  constexpr int64_t budgetWords = (int64_t{64} << 20) / Arena::wordBytes, lanesInGroup = 32;
  int64_t mostThreads = launcher.target.isGpu() ? launcher.gpu.residentThreads / 4 : 2048;

  launcher.as("a thread for each point, with an arena for its arrays");
  copyIn(loop);
  keepSoleOwnersInPlace(loop);
  moveToStack(loop);
  Scratch scratch(e, loop);
  Scalar points = e.product(loop.getSizes());
  Value guess = e.select(points.ne(0), firstGuess(e, loop, scratch).min(budgetWords), 0);
  e.loopWhile(
      guess, [&](Values slice) { return e(slice[0]).ne(0); },
      [&](Values slice) {
        Scalar most =
            e.index(budgetWords).floorDiv(e(slice[0]) + scratch.words).min(mostThreads).max(1);
        // A core runs few threads at a time, whose arrays should be near each other.
        bool hasGroups = !launcher.target.isGpu();
        Scalar lanes = most.min(points).min(hasGroups ? lanesInGroup : mostThreads);
        Scalar groups = hasGroups ? most.floorDiv(lanes).min(points.ceilDiv(lanes)) : e.index(1);
        Scalar threads = lanes * groups;
        scratch.allocate(launcher, threads);
        Arena arena;
        arena.size = slice[0];
        arena.words = launcher.allocate(e.getIndexType(), threads * slice[0]).front();
        inheritUnspecified(arena.words, loop);
        // On Vulkan, one buffer seen as several types is several bindings, which a driver must then
        // take care to keep in order. A buffer for each type asks less of it.
        if (launcher.target.isVulkan())
          loop.walk([&](AllocOp allocation) {
            Type element = allocation.getType().getElementType();
            Value &buffer = arena.bufferOf[element];
            if (!buffer && !scratch.holds(allocation))
              buffer = launcher
                           .allocate(element,
                                     threads * slice[0] * (Arena::wordBytes / scalarBytes(element)))
                           .front();
          });
        arena.needed = launcher.allocateZeros(e.getIndexType(), 1);
        launcher.range(hasGroups ? Values{lanes, groups} : Values{lanes}, [&] {
          Scalar lane = e.fold<GlobalIdOp>(Axis::X);
          Scalar group = hasGroups ? e.fold<GlobalIdOp>(Axis::Y) : e.index(0);
          Scalar thread = group * lanes + lane;
          arena.base = thread * slice[0];
          Operation *scope = nullptr;
          IRMapping copies;
          e.loop(thread, points, threads, [&](Scalar point) {
            scope = e.getInsertionBlock()->getParentOp();
            arena.clear(e);
            e.inlineBlock(*loop.getBody(), delinearize(e, point, loop.getSizes()), copies);
          });
          scratch.lower(copies, group, lane, lanes);
          countReferencesWithin(scope);
          arena.lower(scope);
        });
        Scalar needed = e.load(arena.needed, 0);
        return Values{e.select(needed.ne(0), needed.max(e(slice[0]) * 2), 0)};
      });
}
