#include "Conversion/Vectorize/Vectorize.h"

#include "Conversion/Vectorize/Counters.h"
#include "Conversion/Vectorize/Prepare.h"
#include "Conversion/Vectorize/SplitBlocks.h"
#include "Conversion/Vectorize/Vectorizer.h"
#include "Dialect/Transforms/Simplify.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace sarek;

/// One lane needs no vectors: its body runs as it is.
static Values emitOneLane(Emitter &e, LanesOp lanes) {
  Values arguments = {e.index(0)}, results;
  for (Value input : lanes.getInputs())
    arguments.push_back(e.fold<vector::ExtractOp>(input, 0));
  for (auto [scalar, type] :
       llvm::zip(e.inlineBlock(*lanes.getBody(), arguments), lanes.getResultTypes()))
    results.push_back(e.fold<vector::BroadcastOp>(type, scalar));
  return results;
}

static Values emitIfAnyLane(Emitter &e, LanesOp lanes, function_ref<Values()> emit) {
  Value any = lanes.getActive() ? e(lanes.getActive()) > 0 : Value();
  if (!any || matchPattern(any, m_One()))
    return emit();
  return e.choose(any, emit, [&] { return e.zeros(lanes.getResultTypes()); });
}

static void vectorizeFunction(FunctionOpInterface function) {
  SmallVector<LanesOp> regions;
  function.walk([&](LanesOp lanes) { regions.push_back(lanes); });
  if (regions.empty())
    return;
  for (LanesOp lanes : regions)
    prepareLanes(lanes);
  shareCounters(function);

  Uniformity uniformity = Uniformity::acrossLanes(function);
  Ranges ranges(function);
  SmallVector<Values> results;
  for (LanesOp lanes : regions) {
    Emitter e(lanes);
    results.push_back(emitIfAnyLane(e, lanes, [&] {
      return lanes.getWidth() == 1 ? emitOneLane(e, lanes)
                                   : Vectorizer(e, lanes, uniformity, ranges).emitRegion();
    }));
  }
  // The analyses know values by address, so nothing is erased while they are in use. Going
  // backwards also replaces a region's result where a later region merely passes it on.
  for (auto [lanes, vectors] : llvm::reverse(llvm::zip(regions, results))) {
    lanes.replaceAllUsesWith(vectors);
    lanes.erase();
  }
  // The vectoriser emits every form that a value might be needed in, and most go unused.
  eraseDeadOps(function.front());
}

LogicalResult sarek::vectorize(ModuleOp module, const Target &target) {
  if (failed(splitBlocks(module, target)))
    return failure();
  module.walk<WalkOrder::PreOrder>([](FunctionOpInterface function) {
    vectorizeFunction(function);
    return WalkResult::skip();
  });
  return success();
}
