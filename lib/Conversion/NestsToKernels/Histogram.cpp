#include "Conversion/NestsToKernels/Histogram.h"

#include "Conversion/NestsToKernels/GridMap.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Builder/Nests.h"
#include "Dialect/Builder/Views.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

using Kind = arith::AtomicRMWKind;

static MemRefType rowOf(Type element) { return MemRefType::get(ShapedType::kDynamic, element); }

/// The one op that combines the two values of `array` in `body`, if nothing else touches them.
static Operation *soleOpOf(Block &body, unsigned array) {
  Value left = body.getArgument(array),
        right = body.getArgument(body.getNumArguments() / 2 + array);
  Operation *op = body.getTerminator()->getOperand(array).getDefiningOp();
  bool isSole = left.hasOneUse() && right.hasOneUse() && *left.user_begin() == op &&
                *right.user_begin() == op && op->hasOneUse();
  return isSole ? op : nullptr;
}

/// Turns the bits of an `f32` into a signed integer of the same order, and back.
static Scalar flipNegative(Emitter &e, Scalar bits) {
  return e.select(bits < 0, bits ^ INT32_MAX, bits);
}

Histogram::Histogram(Emitter &e, EmitOp emit)
    : emit(emit), sizes(e.dims(emit.getInto().front())), count(e.product(sizes)) {
  combine.append(emit.getRegion().front(), emit.getNeutral(), /*commutative=*/true);
  for (Value buffer : emit.getInto())
    bins.push_back(asOneRow(e, buffer, count));
  findParts();
  for (const Part &part : parts)
    if (part.arrays.size() == 1 && part.bits >= 32)
      binsAsWords.push_back(e.fold<ReinterpretOp>(rowOf(part.word), bins[part.arrays.front()]));
}

void Histogram::findParts() {
  Block &body = emit.getRegion().front();
  unsigned arrays = bins.size();
  llvm::IntEqClasses classes(arrays);
  // For each value, one of the arrays that it depends on.
  DenseMap<Value, unsigned> source;
  for (BlockArgument argument : body.getArguments())
    source[argument] = argument.getArgNumber() % arrays;
  for (Operation &op : body.without_terminator()) {
    std::optional<unsigned> joined;
    for (Value used : valuesUsedBy(&op))
      if (auto found = source.find(used); found != source.end())
        joined = classes.join(joined.value_or(found->second), found->second);
    for (Value result : op.getResults())
      if (joined)
        source[result] = *joined;
  }
  for (auto [array, yielded] : llvm::enumerate(body.getTerminator()->getOperands()))
    classes.join(array, source.lookup_or(yielded, array));

  classes.compress();
  parts.resize(classes.getNumClasses());
  for (auto [array, type] : llvm::enumerate(combine.types())) {
    Part &part = parts[classes[array]];
    part.arrays.push_back(array);
    part.bits += 8 * scalarBytes(type);
    part.word =
        part.bits > 64 ? Type() : IntegerType::get(type.getContext(), llvm::alignTo(part.bits, 32));
    if (part.arrays.size() == 1 && (type.isF32() || type.isF64()))
      part.word = type;
  }

  for (Part &part : parts) {
    Operation *op = soleOpOf(body, part.arrays.front());
    if (!isa_and_present<arith::MaximumFOp, arith::MaxNumFOp, arith::MinimumFOp, arith::MinNumFOp>(
            op) ||
        part.arrays.size() != 1 || !part.word.isF32())
      continue;
    part.ordered = isa<arith::MaximumFOp, arith::MaxNumFOp>(op) ? Kind::maxs : Kind::mins;
    part.orderedNan = isa<arith::MaximumFOp, arith::MinNumFOp>(op) ? INT32_MAX : INT32_MIN;
  }
}

Scalar Histogram::binAt(Emitter &e, ValueRange at) const {
  return e.select(isInside(e, at, sizes), positionOf(e, at, sizes), -1);
}

bool Histogram::fitsWords(bool allowsWide) const {
  return llvm::all_of(parts, [&](const Part &part) { return part.bits <= (allowsWide ? 64 : 32); });
}

bool Histogram::allowsAtomics(const Target &target) const {
  return fitsWords(!target.isVulkan() || target.shader.int64Atomics) &&
         binsAsWords.size() == parts.size();
}

SmallVector<Type> Histogram::wordTypes() const {
  return llvm::map_to_vector(parts, [](const Part &part) -> Type {
    return part.ordered ? IntegerType::get(part.word.getContext(), 32) : part.word;
  });
}

Value Histogram::pack(Emitter &e, const Part &part, ValueRange values) const {
  if (isa<FloatType>(part.word))
    return values[part.arrays.front()];
  Scalar word = e.constant(0, part.word);
  unsigned shift = 0;
  for (unsigned array : part.arrays) {
    word = word | e.toBits(values[array]).unsignedTo(part.word) << shift;
    shift += 8 * scalarBytes(values[array].getType());
  }
  return word;
}

void Histogram::unpack(Emitter &e, const Part &part, Value word, Values &values) const {
  unsigned shift = 0;
  for (unsigned array : part.arrays) {
    Type type = combine.types()[array];
    values[array] = isa<FloatType>(part.word) ? word : e.fromBits(e(word) >> shift, type);
    shift += 8 * scalarBytes(type);
  }
}

Value Histogram::packOrdered(Emitter &e, const Part &part, ValueRange values) const {
  Value number = values[part.arrays.front()];
  return e.select(e.fold<arith::CmpFOp>(arith::CmpFPredicate::ORD, number, number),
                  flipNegative(e, e.toBits(number)), part.orderedNan);
}

Values Histogram::pack(Emitter &e, ValueRange values) const {
  return llvm::map_to_vector(parts, [&](const Part &part) {
    return part.ordered ? packOrdered(e, part, values) : pack(e, part, values);
  });
}

Values Histogram::unpack(Emitter &e, ValueRange words) const {
  Values values(bins.size());
  for (auto [part, word] : llvm::zip_equal(parts, words))
    unpack(e, part, part.ordered ? e.fromBits(flipNegative(e, e(word)), part.word) : word, values);
  return values;
}

/// The atomic update of a word that does to `array` what `body` does, if there is one.
static std::optional<Kind> atomicKindOf(Block &body, unsigned array) {
  Operation *op = soleOpOf(body, array);
  if (!op)
    return std::nullopt;
  // A narrow value is extended with zeros.
  auto ifWide = [&](Kind kind) {
    return scalarBytes(op->getResult(0).getType()) >= 4 ? std::optional(kind) : std::nullopt;
  };
  return TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case([](arith::AddIOp) { return Kind::addi; })
      .Case([](arith::AndIOp) { return Kind::andi; })
      .Case([](arith::OrIOp) { return Kind::ori; })
      .Case([](arith::XOrIOp) { return Kind::xori; })
      .Case([](arith::MaxUIOp) { return Kind::maxu; })
      .Case([](arith::MinUIOp) { return Kind::minu; })
      .Case([&](arith::MaxSIOp) { return ifWide(Kind::maxs); })
      .Case([&](arith::MinSIOp) { return ifWide(Kind::mins); })
      .Case([&](arith::AddFOp) { return ifWide(Kind::addf); })
      .Default(std::nullopt);
}

void Histogram::updateWord(Emitter &e, const Part &part, Value buffer, Value at,
                           ValueRange values) const {
  Value operand = pack(e, part, values);
  Block &body = emit->getRegion(0).front();
  if (auto kind = atomicKindOf(body, part.arrays.front()); kind && part.arrays.size() == 1) {
    e.make<memref::AtomicRMWOp>(*kind, operand, buffer, at);
    return;
  }

  auto attempt = [&](Values state) {
    // The other parts combine neutral values, which is then dead code.
    Value expected = state.front();
    Values left = combine.neutral(), right = left;
    unpack(e, part, expected, left);
    for (unsigned array : part.arrays)
      right[array] = values[array];
    Value desired = pack(e, part, combine(e, left, right));
    auto differs = [&](Value word) { return e.toBits(word).ne(e.toBits(expected)); };
    // A minimum or a maximum seldom changes, and then costs only a load.
    Values found = e.choose(
        differs(desired),
        [&] { return Values{e.make<AtomicCasOp>(part.word, expected, desired, buffer, at)}; },
        [&] { return Values{expected}; });
    return Values{found.front(), differs(found.front())};
  };
  e.loopWhile(
      Values{e.make<AtomicLoadOp>(part.word, buffer, at), e.constant(1, e.getI1Type())},
      [](Values state) { return state.back(); }, attempt);
}

void Histogram::updateWords(Emitter &e, ValueRange buffers, Value at, ValueRange values) const {
  for (auto [part, buffer] : llvm::zip_equal(parts, buffers))
    if (part.ordered)
      e.make<memref::AtomicRMWOp>(*part.ordered, packOrdered(e, part, values), buffer, at);
    else
      updateWord(e, part, buffer, at, values);
}

void Histogram::updateAtomically(Emitter &e, Value bin, ValueRange values) const {
  for (auto [part, buffer] : llvm::zip_equal(parts, binsAsWords))
    updateWord(e, part, buffer, bin, values);
}

void Histogram::update(Emitter &e, ValueRange buffers, Term bin, ValueRange values) const {
  e.storeEach(combine(e, e.loadEach(buffers, bin), values), buffers, bin);
}

void Histogram::mergeCopies(Launcher &launcher, Scalar copies,
                            function_ref<Values(Scalar, Scalar)> valuesOf) const {
  Emitter &e = launcher.e;
  launcher.as("a merge of the copies of the bins").range(e.select(copies > 0, count, 0), [&] {
    Scalar bin = e.fold<GlobalIdOp>(Axis::X);
    Values all = e.loop(0, copies, 1, combine.neutral(), [&](Scalar copy, const Values &before) {
      return combine(e, before, valuesOf(copy, bin));
    });
    update(e, bins, bin, all);
  });
}

bool HistLoop::matches(FusedOp loop) {
  return loop.getOps<PrefixOp>().empty() && loop.getOps<TotalOp>().empty() &&
         !Cost(*loop.getBody()).holdsArrays &&
         llvm::all_of(loop.getYielded().getTypes(), isScalar) &&
         llvm::all_of(loop.getOps<EmitOp>(), [](EmitOp emit) { return emit.hasOperator(); });
}

HistLoop::HistLoop(Emitter &e, FusedOp loop, ValueRange destinations)
    : loop(loop), cost(*loop.getBody()), points(e.product(loop.getSizes())), bins(e.index(1)) {
  for (Value destination : destinations)
    this->destinations.push_back(asOneRow(e, destination, points));
  for (EmitOp emit : loop.getOps<EmitOp>())
    bins = bins.max(histograms.emplace_back(e, emit).count);
}

void HistLoop::rewrite(Emitter &e, Update update, function_ref<void(const FlatLoop &)> use) const {
  FusedOp original = loop;
  FusedOp copy = emitFused(e, points, ValueRange(destinations).getTypes(), [&](Values point) {
    IRMapping mapping;
    auto mapped = [&](ValueRange values) {
      return llvm::map_to_vector(values,
                                 [&](Value value) { return mapping.lookupOrDefault(value); });
    };
    mapping.map(original.getIndices(), reshapeIndex(e, point, points, original.getSizes()));
    unsigned number = 0;
    for (Operation &op : original.getBody()->without_terminator())
      if (auto emit = dyn_cast<EmitOp>(op)) {
        Scalar bin = histograms[number].binAt(e, mapped(emit.getAt()));
        update(number++, e(point.front()), bin, mapped(emit.getInputs()));
      } else {
        e.clone(op, mapping);
      }
    return mapped(original.getYielded());
  });
  FlatLoop flat(copy, destinations);
  flat.cost = cost;
  use(flat);
  copy.erase();
}
