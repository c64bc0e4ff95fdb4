#include "Conversion/ArraysToNests/SortsToNests.h"

#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/ArrayOps.h"

using namespace mlir;
using namespace sarek;

static Value identity(Emitter &e, Value length) {
  return tabulate(e, RankedTensorType::get(ShapedType::kDynamic, e.getIndexType()), length,
                  [](Values at) { return at.front(); });
}

static Values narrow(Emitter &e, SortOp sort) {
  // Moving more arrays than this in every pass costs more than gathering them once.
  constexpr unsigned mostMoved = 4;
  Values moved;
  for (auto [input, result] : llvm::zip(sort.getInputs(), sort.getResults()))
    if (moved.empty() || (!result.use_empty() && cast<ShapedType>(input.getType()).getRank() == 1))
      moved.push_back(input);
  if (moved.size() > mostMoved)
    moved.truncate(1);
  auto isGathered = [&](OpResult result) {
    return !result.use_empty() &&
           !llvm::is_contained(moved, sort.getInputs()[result.getResultNumber()]);
  };
  if (llvm::any_of(sort.getResults(), isGathered))
    moved.push_back(identity(e, e.dim(moved.front(), 0)));

  auto narrowed = e.make<SortOp>(ValueRange(moved).getTypes(), moved, sort.getDescending(),
                                 sort.getIsUnsigned());
  Values results;
  for (auto [input, result] : llvm::zip(sort.getInputs(), sort.getResults()))
    if (isGathered(result))
      results.push_back(reorder(e, input, narrowed.getResults().back()));
    else if (result.use_empty())
      results.push_back(input);
    else
      results.push_back(narrowed.getResult(llvm::find(moved, input) - moved.begin()));
  return results;
}

void sarek::sortsToNests(ModuleOp module) {
  module.walk([](SortOp sort) {
    Emitter e(sort);
    commonLength(e, sort.getInputs());
    sort->replaceAllUsesWith(narrow(e, sort));
    sort.erase();
  });
}
