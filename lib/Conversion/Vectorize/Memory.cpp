#include "Conversion/Vectorize/Vectorizer.h"

#include "Conversion/Vectorize/FixStrides.h"
#include "Sarek/IR/BufferOps.h"

using namespace mlir;
using namespace sarek;

/// Lane `l` accesses the element at `offset + indices[l]`.
struct Vectorizer::Gather {
  Value offset, indices;
};

/// Branches between an access along the index's line and a gather or scatter, if it takes a test to
/// know which applies.
Values Vectorizer::onLine(Value buffer, Value index, function_ref<Values(Line)> along,
                          function_ref<Values()> scattered) {
  constexpr int64_t mostBytes = 32;
  std::optional<Line> line = lineOf(index);
  int64_t distance = line ? std::abs(line->stride) : 0;
  if (!line || distance > longestFixedStride ||
      distance * scalarBytes(getElementTypeOrSelf(buffer)) > mostBytes)
    return scattered();
  if (line->always())
    return along(*line);
  return e.choose(line->holds, [&] { return along(*line); }, scattered);
}

/// Where a lane's element lies, counted from the lowest address.
static int64_t placeOf(int64_t lane, int64_t stride, int64_t width) {
  return stride < 0 ? (lane - (width - 1)) * stride : lane * stride;
}

/// Moves each lane to its place in memory, with zeros between them.
Value Vectorizer::spreadOut(Value vector, int64_t stride) {
  if (stride == 1)
    return vector;
  SmallVector<int64_t> sources(std::abs(stride) * width, width);
  for (int64_t lane = 0; lane < width; ++lane)
    sources[placeOf(lane, stride, width)] = lane;
  return e.fold<vector::ShuffleOp>(vector, e.constant(0, vector.getType()), sources);
}

Value Vectorizer::loadAlong(Value buffer, Line line) {
  if (!line.stride)
    return splat(e.load(buffer, line.base));
  Type element = getElementTypeOrSelf(buffer);
  int64_t length = std::abs(line.stride) * width;
  Scalar lowest = e(line.base) - placeOf(0, line.stride, width);
  auto read = [&](Value from, int64_t count) {
    return e.make<vector::LoadOp>(VectorType::get({count}, element), buffer, from);
  };
  SmallVector<int64_t> places;
  for (int64_t lane = 0; lane < width; ++lane)
    places.push_back(placeOf(lane, line.stride, width));

  if (mask || length == width) {
    auto type = VectorType::get({length}, element);
    Value all =
        mask ? Value(e.make<vector::MaskedLoadOp>(
                   type, buffer, Values{lowest}, spreadOut(mask, line.stride), e.constant(0, type)))
             : read(lowest, length);
    return e.fold<vector::ShuffleOp>(all, all, places);
  }
  // The two halves overlap, so that nothing past the last lane's element is read.
  int64_t half = length / 2, overlap = std::abs(line.stride) - 1;
  for (int64_t &place : places)
    place += place < half ? 0 : overlap;
  Value lower = read(lowest, half), upper = read(lowest + (half - overlap), half);
  return e.fold<vector::ShuffleOp>(lower, upper, places);
}

void Vectorizer::storeAlong(Value value, Value buffer, Line line) {
  // Of lanes that write one element, the last wins, as in a scatter.
  if (!line.stride)
    return e.store(inLane(value, lastActiveLane()), buffer, line.base);
  Value lowest = e(line.base) - placeOf(0, line.stride, width);
  Value spread = spreadOut(vector(value), line.stride);
  if (mask || std::abs(line.stride) > 1)
    e.make<vector::MaskedStoreOp>(buffer, lowest, spreadOut(maskOrAll(), line.stride), spread);
  else
    e.make<vector::StoreOp>(spread, buffer, lowest);
}

static bool isSmall(Value buffer) {
  while (isa_and_present<ReinterpretOp, memref::CastOp>(buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  return buffer.getDefiningOp<memref::AllocaOp>();
}

/// A gather takes a register of 32-bit indices for a register of data, and two of 64-bit ones.
Vectorizer::Gather Vectorizer::gatherIndices(Value buffer, Value index) {
  if (std::optional<Line> line = lineOf(index);
      line && line->always() && llvm::isInt<32>(line->stride * width))
    return {line->base, steps(e.getI32Type(), line->stride)};
  Scalar offset = e.index(0);
  if (isSmall(buffer))
    return {offset, narrowVector(index)};
  while (auto sum = index.getDefiningOp<arith::AddIOp>()) {
    Value shared = sum.getLhs(), rest = sum.getRhs();
    if (isUniform(rest))
      std::swap(shared, rest);
    if (!isUniform(shared))
      break;
    offset = offset + scalar(shared);
    index = rest;
  }
  return {offset, ranges.fitsInt32(index) ? narrowVector(index) : vector(index)};
}

void Vectorizer::emitLoad(memref::LoadOp load) {
  Value buffer = scalar(load.getMemref()), index = load.getIndices().front();
  Values loaded = onLine(
      buffer, index, [&](Line line) { return Values{loadAlong(buffer, line)}; },
      [&] {
        auto [offset, indices] = gatherIndices(buffer, index);
        return Values{e.make<vector::GatherOp>(vectorType(load.getType()), buffer, offset, indices,
                                               maskOrAll(), splat(0, load.getType()))};
      });
  define(load.getResult(), loaded);
}

void Vectorizer::emitStore(memref::StoreOp store) {
  Value buffer = scalar(store.getMemref()), index = store.getIndices().front();
  onLine(
      buffer, index,
      [&](Line line) {
        storeAlong(store.getValue(), buffer, line);
        return Values();
      },
      [&] {
        auto [offset, indices] = gatherIndices(buffer, index);
        e.make<vector::ScatterOp>(Type(), buffer, offset, indices, maskOrAll(),
                                  vector(store.getValue()));
        return Values();
      });
}
