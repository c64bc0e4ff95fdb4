#include "Conversion/Vectorize/Vectorizer.h"

using namespace mlir;
using namespace sarek;

/// The lane that `lane` reads from, for numbers or for vectors of them.
template <typename Number>
static Number sourceOf(ShuffleMode mode, Number lane, Number operand) {
  if (mode == ShuffleMode::Index)
    return operand;
  if (mode == ShuffleMode::Xor)
    return lane ^ operand;
  return mode == ShuffleMode::Up ? lane - operand : lane + operand;
}

/// All lanes move alike: by one fixed permutation for each bit that is set in the distance.
Value Vectorizer::shuffleInStep(ShuffleMode mode, Value all, Scalar operand) {
  if (mode == ShuffleMode::Index)
    return splat(e.fold<vector::ExtractOp>(all, getAsOpFoldResult(operand & (width - 1))));
  for (int64_t bit = 1; bit < width; bit *= 2) {
    SmallVector<int64_t> sources;
    for (int64_t lane = 0; lane < width; ++lane)
      sources.push_back(sourceOf(mode, lane, bit) & (width - 1));
    all = e.select((operand & bit).ne(0), e.fold<vector::ShuffleOp>(all, all, sources), all);
  }
  return all;
}

Value Vectorizer::permute(Value all, Scalar sources) {
  Value narrow = sources.signedTo(vectorType(e.getI32Type())) & (width - 1);
  Values picked;
  for (int64_t lane = 0; lane < width; ++lane) {
    Value from = e.fold<vector::ExtractOp>(narrow, lane).unsignedTo(e.getIndexType());
    picked.push_back(e.fold<vector::ExtractOp>(all, getAsOpFoldResult(from)));
  }
  return e.make<vector::FromElementsOp>(all.getType(), picked);
}

void Vectorizer::emitShuffle(ShuffleOp shuffle) {
  Value value = shuffle.getValue(), operand = shuffle.getOperand();
  if (isUniform(value))
    return define(shuffle.getResult(), scalar(value));
  if (isUniform(shuffle))
    return define(shuffle.getResult(), inLane(value, scalar(operand)));

  Value own = vector(value);
  Scalar sources = sourceOf(shuffle.getMode(), e(steps(e.getIndexType())), e(vector(operand)));
  Value theirs = isUniform(operand) ? shuffleInStep(shuffle.getMode(), own, e(scalar(operand)))
                                    : permute(own, sources);
  Value present = lanes.getActive() ? e(lanes.getActive()).min(width) : e.index(width);
  define(shuffle.getResult(), Values{e.select(sources.isBelow(splat(present)), theirs, own)});
}
