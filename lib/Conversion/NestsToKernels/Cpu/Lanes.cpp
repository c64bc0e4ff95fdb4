#include "Conversion/NestsToKernels/Cpu/Lanes.h"

#include "Conversion/NestsToKernels/Tuning.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

unsigned Lanes::widthFor(const FlatLoop &loop, const Target &target) {
  // Each step of a loop waits for the one before, so two registers' worth go as fast as one.
  if (loop.cost.hasLoop)
    return target.vectorBytes / 2;
  // Short of AVX-512, shuffles across a register's halves cost more than the lanes they would add.
  if (loop.kind == FlatLoop::Kind::Scan && target.vectorBytes < CpuTuning::lineBytes &&
      loop.combine.bytes() >= 8 && loop.cost.arithmetic < CpuTuning::longChain)
    return target.vectorBytes / 8;
  unsigned widest = 0;
  for (Value value : concatenate(loop.streams, loop.outputs, loop.combine.neutral()))
    widest = std::max(widest, scalarBytes(getElementTypeOrSelf(value)));
  unsigned bytes = target.vectorBytes;
  if (loop.kind == FlatLoop::Kind::Scan || loop.cost.arithmetic >= CpuTuning::longChain)
    bytes = std::max(bytes, CpuTuning::lineBytes);
  return bytes / (widest == 0 ? 4 : std::min(widest, 4U));
}

Values Lanes::run(Value active, ValueRange inputs, function_ref<Values(Scalar, Values)> body) {
  auto block = std::make_unique<Block>();
  Scalar lane = e(block->addArgument(e.getIndexType(), e.getLoc()));
  Values elements;
  for (Value input : inputs)
    elements.push_back(block->addArgument(getElementTypeOrSelf(input), e.getLoc()));

  // The body is emitted inside an op from the start, where folding can look at its parents.
  auto untyped = e.make<LanesOp>(TypeRange(), width, active, inputs);
  untyped.getRegion().push_back(block.release());
  SmallVector<Type> types;
  {
    OpBuilder::InsertionGuard guard(e);
    e.setInsertionPointToEnd(untyped.getBody());
    for (Type type : e.make<YieldOp>(body(lane, elements)).getOperandTypes())
      types.push_back(VectorType::get(width, type));
  }
  auto lanes = e.make<LanesOp>(types, width, active, inputs);
  lanes.getRegion().takeBody(untyped.getRegion());
  untyped.erase();
  return lanes.getResults();
}

Values Lanes::combine(const Operator &scalar, ValueRange left, ValueRange right) {
  return run(nullptr, concatenate(left, right), [&](Scalar, const Values &both) {
    return scalar(e, ValueRange(both).take_front(left.size()),
                  ValueRange(both).drop_front(left.size()));
  });
}

// Scans within halves, then quarters, and so on, as Sklansky's adder does. The early steps stay
// inside the 16-byte pieces of a register, where shuffles are cheap.
Values Lanes::scan(const Operator &scalar, Values vectors) {
  Values neutral = splat(scalar.neutral());
  for (unsigned half = 1; half < width; half *= 2) {
    Values before = shuffle(vectors, neutral, [&](unsigned lane) {
      return (lane & half) != 0 ? (lane & ~(half - 1)) - 1 : width + lane;
    });
    vectors = combine(scalar, before, vectors);
  }
  return vectors;
}

Values Lanes::halve(const Operator &scalar, ValueRange left, ValueRange right) {
  Values even = shuffle(left, right, [](unsigned lane) { return 2 * lane; });
  Values odd = shuffle(left, right, [](unsigned lane) { return 2 * lane + 1; });
  return combine(scalar, even, odd);
}

Values Lanes::merge(const Operator &scalar, ValueRange left, ValueRange right) {
  return scalar.isCommutative() ? combine(scalar, left, right) : halve(scalar, left, right);
}

Values Lanes::forEachVector(Term from, Scalar to, ValueRange initial,
                            function_ref<Values(Scalar, Value, Values)> body) {
  Scalar left = to.mod(width), wholeEnd = to - left;
  Values state = e.loop(from, wholeEnd, width, initial, [&](Scalar offset, const Values &before) {
    return body(offset, nullptr, before);
  });
  return e.choose(left.ne(0), [&] { return body(wholeEnd, left, state); }, [&] { return state; });
}

Values Lanes::splat(ValueRange scalars) {
  Values vectors;
  for (Value scalar : scalars)
    vectors.push_back(
        e.fold<vector::BroadcastOp>(VectorType::get(width, scalar.getType()), scalar));
  return vectors;
}

Values Lanes::pad(ValueRange vectors, Value active, ValueRange scalars) {
  if (!active)
    return vectors;
  Type word = e.getI32Type();
  return run(nullptr, vectors, [&](Scalar lane, const Values &elements) {
    return e.select(lane.signedTo(word) < e(active).signedTo(word), elements, scalars);
  });
}

Values Lanes::shuffle(ValueRange low, ValueRange high, function_ref<unsigned(unsigned)> source) {
  SmallVector<int64_t> sources;
  for (unsigned lane = 0; lane < width; ++lane)
    sources.push_back(source(lane));
  Values shuffled;
  for (auto [a, b] : llvm::zip_equal(low, high))
    shuffled.push_back(e.make<vector::ShuffleOp>(a, b, sources));
  return shuffled;
}

Values Lanes::scratch(TypeRange elements, int64_t count) {
  Values arrays;
  for (Type element : elements)
    arrays.push_back(e.make<memref::AllocaOp>(MemRefType::get(count, element),
                                              e.getI64IntegerAttr(CpuTuning::lineBytes)));
  return arrays;
}

Values Lanes::load(ValueRange buffers, Term first) {
  Values vectors;
  for (Value buffer : buffers)
    vectors.push_back(e.make<vector::LoadOp>(VectorType::get(width, getElementTypeOrSelf(buffer)),
                                             buffer, Values{e.index(first)}));
  return vectors;
}

void Lanes::store(ValueRange vectors, ValueRange buffers, Term first) {
  for (auto [vector, buffer] : llvm::zip_equal(vectors, buffers))
    e.make<vector::StoreOp>(vector, buffer, Values{e.index(first)});
}

void Lanes::storeTransposed(ValueRange buffers, Scalar first, int64_t pitch, Value active,
                            function_ref<Values(unsigned, Scalar)> element) {
  Values all = run(active, {}, [&](Scalar lane, const Values &) {
    Values elements;
    for (unsigned vector = 0; vector < width; ++vector)
      elements.append(element(vector, lane));
    return elements;
  });
  // Each round interleaves the first half of the vectors with the second.
  size_t count = buffers.size(), half = all.size() / 2;
  for (unsigned round = 1; round < width; round *= 2) {
    Values next;
    for (size_t low = 0; low < half; low += count)
      for (unsigned start : {0U, width / 2})
        next.append(shuffle(ValueRange(all).slice(low, count),
                            ValueRange(all).slice(half + low, count),
                            [&](unsigned lane) { return start + lane / 2 + lane % 2 * width; }));
    all = next;
  }
  for (unsigned lane = 0; lane < width; ++lane)
    store(ValueRange(all).slice(lane * count, count), buffers, first + lane * pitch);
}

void Lanes::write(ValueRange outputs, Scalar first, Value active, ValueRange inputs,
                  bool bypassCache, function_ref<Values(Scalar, Values)> element) {
  if (active) {
    run(active, inputs, [&](Scalar lane, const Values &elements) {
      e.storeEach(element(lane, elements), outputs, first + lane);
      return Values();
    });
    return;
  }
  for (auto [vector, output] : llvm::zip_equal(run(nullptr, inputs, element), outputs)) {
    llvm::Align alignment(
        std::min(width * scalarBytes(getElementTypeOrSelf(output)), CpuTuning::lineBytes));
    e.make<vector::StoreOp>(vector, output, Values{first}, bypassCache, alignment);
  }
}
