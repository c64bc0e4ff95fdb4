#include "Conversion/NestsToKernels/Emits.h"

#include "Dialect/Builder/Views.h"
#include "Dialect/IR/Marks.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

FusedOp sarek::dropEmittedResults(FusedOp loop, Values &destinations) {
  BitVector emitted;
  Values others;
  for (auto [value, destination] : llvm::zip_equal(loop.getYielded(), destinations)) {
    emitted.push_back(isa_and_present<EmitOp>(value.getDefiningOp()));
    if (!emitted.back())
      others.push_back(destination);
  }
  destinations = others;
  loop.getBody()->getTerminator()->eraseOperands(emitted);
  return cast<FusedOp>(IRRewriter(loop).eraseOpResults(loop, emitted));
}

void sarek::emitsToStores(Launcher &launcher, FusedOp loop) {
  for (EmitOp emit : llvm::make_early_inc_range(loop.getOps<EmitOp>())) {
    Values sizes = launcher.e.dims(emit.getInto().front());
    Emitter e(emit);
    e.when(isInside(e, emit.getAt(), sizes), [&] {
      for (auto [value, buffer] : llvm::zip(emit.getInputs(), emit.getInto()))
        if (auto store = e.make<memref::StoreOp>(value, buffer, emit.getAt()); !emit.getUnique())
          store->setAttr(anyWinsName, e.getUnitAttr());
    });
    emit.erase();
  }
}
