#include "Conversion/NestsToKernels/Gpu/Tile.h"

#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

TileShape TileShape::forLoop(const FlatLoop &loop, const Target &target, unsigned points) {
  // A loop in the body has work enough for one thread, and a long body is slow to compile often.
  constexpr unsigned mostUnrolledArithmetic = 2048;
  if (loop.cost.hasLoop)
    return {};
  unsigned arithmetic = std::max(loop.cost.arithmetic, 1U);
  // Lanes that keep their order meet in each round, by several shuffles and uses of the operator.
  if (!loop.combine.isCommutative())
    arithmetic = std::max(arithmetic, 5 * loop.combine.arithmetic() + loop.combine.bytes());
  points = llvm::bit_floor(std::clamp(mostUnrolledArithmetic / arithmetic, 1U, points));

  // The narrowest buffer gets full-width accesses, unless that spreads the widest over more than
  // two of them.
  unsigned narrowest = 8, widest = 1;
  Values buffers =
      concatenate(loop.streams, llvm::make_first_range(loop.shiftedStreams), loop.outputs);
  for (Value buffer : buffers) {
    narrowest = std::min(narrowest, scalarBytes(getElementTypeOrSelf(buffer)));
    widest = std::max(widest, scalarBytes(getElementTypeOrSelf(buffer)));
  }
  unsigned run = std::clamp(
      std::min(target.vectorBytes / narrowest, 2 * target.vectorBytes / widest), 1U, points);
  return {run, points / run};
}

Scalar Tile::countWhole(Emitter &e, const FlatLoop &loop, unsigned tileSize) {
  // A shifted stream is read up to a word past a tile's end.
  constexpr int64_t mostPerWord = 4;
  Scalar size = e(loop.size);
  return (loop.shiftedStreams.empty() ? size : (size - mostPerWord).max(0)).floorDiv(tileSize);
}

Tile Tile::whole(ThreadBlock &block, const FlatLoop &loop, TileShape shape, Scalar first) {
  return {block, loop, shape, first + block.lane * shape.run, /*guarded=*/false};
}

Tile Tile::remainder(ThreadBlock &block, const FlatLoop &loop, Scalar index) {
  return {block, loop, TileShape(), index, /*guarded=*/true};
}

static llvm::Align alignmentOf(VectorType run) {
  return llvm::Align(run.getNumElements() * scalarBytes(run.getElementType()));
}

/// Elements narrower than 32 bits travel in words: GPUs have no vectors of them, and LLVM's
/// emulation of those is slow, and for `i1` wrong.
static unsigned elementsPerWord(Value buffer, size_t count) {
  unsigned bytes = scalarBytes(getElementTypeOrSelf(buffer));
  return bytes < 4 && count * bytes >= 4 ? 4 / bytes : 1;
}

static Value asWords(Emitter &e, Value buffer) {
  return e.make<ReinterpretOp>(
      MemRefType::get(ShapedType::kDynamic, e.getI32Type()),
      e.fold<memref::CastOp>(MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(buffer)),
                             buffer));
}

static Values splitWords(Emitter &e, ValueRange words, Type element) {
  Values elements;
  for (Value word : words)
    for (unsigned bit = 0; bit < 32; bit += 8 * scalarBytes(element))
      elements.push_back(e.fromBits(e(word) >> bit, element));
  return elements;
}

static Values loadRun(Emitter &e, Value buffer, Scalar first, unsigned count) {
  Type element = getElementTypeOrSelf(buffer);
  Values elements;
  if (unsigned packed = elementsPerWord(buffer, count); packed > 1)
    return splitWords(e, loadRun(e, asWords(e, buffer), first.floorDiv(packed), count / packed),
                      element);
  if (count == 1 || scalarBytes(element) < 4) {
    for (unsigned i = 0; i < count; ++i)
      elements.push_back(e.load(buffer, first + i));
  } else {
    auto type = VectorType::get(count, element);
    Value run = e.make<vector::LoadOp>(type, buffer, Values{first}, false, alignmentOf(type));
    for (unsigned i = 0; i < count; ++i)
      elements.push_back(e.make<vector::ExtractOp>(run, i));
  }
  return elements;
}

/// The run that is `distance` further on, from the words that it overlaps.
static Values loadShiftedRun(Emitter &e, Value buffer, Scalar first, Scalar distance,
                             unsigned count) {
  unsigned packed = elementsPerWord(buffer, count);
  if (packed == 1)
    return loadRun(e, buffer, first + distance, count);
  Type word = e.getI32Type();
  Value all = asWords(e, buffer);
  Scalar start = first.floorDiv(packed) + distance.floorDiv(packed), low = e.load(all, start);
  Scalar bits = distance.mod(packed).unsignedTo(word) * (32 / packed);
  Values words;
  for (unsigned number = 1; number <= count / packed; ++number) {
    Scalar high = e.load(all, start + number);
    words.push_back(low >> bits | high << 1 << (bits ^ 31));
    low = high;
  }
  return splitWords(e, words, getElementTypeOrSelf(buffer));
}

static void storeRun(Emitter &e, ValueRange elements, Value buffer, Scalar first) {
  Type element = getElementTypeOrSelf(buffer);
  if (unsigned packed = elementsPerWord(buffer, elements.size()); packed > 1) {
    Values words(elements.size() / packed, e.constant(0, e.getI32Type()));
    for (auto [i, value] : llvm::enumerate(elements))
      words[i / packed] = e.toBits(value).unsignedTo(e.getI32Type()) << i % packed * (32 / packed) |
                          words[i / packed];
    storeRun(e, words, asWords(e, buffer), first.floorDiv(packed));
  } else if (elements.size() == 1 || scalarBytes(element) < 4) {
    for (auto [i, value] : llvm::enumerate(elements))
      e.store(value, buffer, first + i);
  } else {
    auto type = VectorType::get(std::ssize(elements), element);
    Value run = e.make<vector::FromElementsOp>(type, elements);
    e.make<vector::StoreOp>(run, buffer, Values{first}, false, alignmentOf(type));
  }
}

static Values column(ArrayRef<Values> rows, unsigned number) {
  return llvm::map_to_vector(rows, [&](const Values &row) { return row[number]; });
}

SmallVector<SmallVector<Values>> Tile::begin() {
  SmallVector<SmallVector<Values>> loaded(shape.rounds), contributions(shape.rounds);
  if (!guarded)
    for (unsigned round = 0; round < shape.rounds; ++round) {
      for (Value stream : loop.streams)
        loaded[round].push_back(loadRun(e, stream, runStart(round), shape.run));
      for (auto [stream, distance] : loop.shiftedStreams)
        loaded[round].push_back(loadShiftedRun(e, stream, runStart(round), e(distance), shape.run));
    }

  for (unsigned round = 0; round < shape.rounds; ++round)
    for (unsigned i = 0; i < shape.run; ++i) {
      FlatLoop::Begun point = guarded
                                  ? loop.beginIfInside(e, first)
                                  : loop.begin(e, runStart(round) + i, column(loaded[round], i));
      contributions[round].push_back(point.contribution);
      carried.push_back(point.carried);
    }
  return contributions;
}

void Tile::finish(unsigned round, ArrayRef<Values> prefixes) {
  auto finishRun = [&] {
    SmallVector<Values> written;
    for (unsigned i = 0; i < shape.run; ++i)
      written.push_back(loop.finish(e, runStart(round) + i, carried[round * shape.run + i],
                                    prefixes.empty() ? Values() : prefixes[i + 1],
                                    prefixes.empty() ? Values() : prefixes[i]));
    for (auto [number, output] : llvm::enumerate(loop.outputs))
      storeRun(e, column(written, number), output, runStart(round));
  };
  if (guarded)
    e.when(first < loop.size, finishRun);
  else
    finishRun();
}

void Tile::finishAll() {
  for (unsigned round = 0; round < shape.rounds; ++round)
    finish(round);
}
