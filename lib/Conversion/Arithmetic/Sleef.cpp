#include "Conversion/Arithmetic/Sleef.h"

#include "Conversion/Arithmetic/Stages.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sarek;

Sleef::Sleef(Emitter &e, const Target &target, Operation *symbolTable)
    : e(e), symbolTable(symbolTable) {
  auto has = [&](StringRef feature) {
    return llvm::is_contained(llvm::split(target.features, ','), feature);
  };
  fma = has("+avx2") && has("+fma");
  if (fma) {
    versions = {{0, "purecfma"}, {128, "avx2128"}, {256, "avx2"}};
    if (has("+avx512f"))
      versions.push_back({512, "avx512f"});
    return;
  }
  versions = {{0, "purec"}};
  if (has("+sse2"))
    versions.push_back({128, has("+sse4.1") ? "sse4" : "sse2"});
  if (has("+avx"))
    versions.push_back({256, "avx"});
}

static int64_t lanesOf(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 1;
}

/// `count` lanes from `first` on, starting over at the vector's end; one lane is a scalar.
static Value takeLanes(Emitter &e, Value value, int64_t first, int64_t count) {
  if (count == 1)
    return isa<VectorType>(value.getType()) ? e.make<vector::ExtractOp>(value, first) : value;
  if (count == lanesOf(value))
    return value;
  SmallVector<int64_t> lanes;
  for (int64_t lane = first; lane < first + count; ++lane)
    lanes.push_back(lane % lanesOf(value));
  return e.make<vector::ShuffleOp>(value, value, lanes);
}

/// A value of `type` from the first lanes of the pieces, which are all scalars or all vectors.
static Value joinLanes(Emitter &e, Values pieces, Type type) {
  if (pieces.front().getType() == type)
    return pieces.front();
  if (!isa<VectorType>(pieces.front().getType()))
    return e.make<vector::FromElementsOp>(type, pieces);
  while (pieces.size() > 1) {
    auto both = llvm::to_vector(llvm::seq<int64_t>(2 * lanesOf(pieces.front())));
    Values pairs;
    for (size_t i = 0; i < pieces.size(); i += 2)
      pairs.push_back(
          e.make<vector::ShuffleOp>(pieces[i], pieces[std::min(i + 1, pieces.size() - 1)], both));
    pieces = pairs;
  }
  return takeLanes(e, pieces.front(), 0, cast<VectorType>(type).getNumElements());
}

Real Sleef::call(StringRef function, StringRef accuracy, ValueRange arguments) const {
  Real first(e, arguments.front());
  int64_t lanes = lanesOf(first);
  auto lanesIn = [&](const Version &version) -> int64_t {
    return std::max(1U, version.bits / first.element().getWidth());
  };
  const Version &version = *llvm::find_if(versions, [&](const Version &candidate) {
    return lanesIn(candidate) >= lanes || &candidate == &versions.back();
  });
  int64_t width = lanesIn(version);
  std::string name =
      llvm::formatv("Sleef_{0}_{1}{2}{3}_{4}{5}", fma ? "finz" : "cinz", function,
                    first.element().isF32() ? 'f' : 'd', width, accuracy, version.suffix);

  Values pieces;
  for (int64_t lane = 0; lane < lanes; lane += width) {
    auto slice = [&](Value argument) { return takeLanes(e, argument, lane, width); };
    pieces.push_back(callPure(e, name, llvm::map_to_vector(arguments, slice), symbolTable));
  }
  return {e, joinLanes(e, pieces, first.getType())};
}
