// Lanes that each write a record, or a short row, make one masked store for each field. This merges
// those into one store of all the fields, which needs no mask if every lane is active:
//
//   store <x0, _, x1, _> at p          =>    store <x0, y0, x1, y1> at p
//   store <y0, _, y1, _> at p + 1
#ifndef SAREK_COMPILER_INTERLEAVEDSTORES_H
#define SAREK_COMPILER_INTERLEAVEDSTORES_H

#include "llvm/IR/PassManager.h"

namespace sarek {

/// Asks for the unrolling of each loop that stores a short row, so that its stores lie side by
/// side.
struct UnrollShortRows : llvm::PassInfoMixin<UnrollShortRows> {
  static llvm::PreservedAnalyses run(llvm::Function &function,
                                     llvm::FunctionAnalysisManager &analyses);
};

struct InterleaveStores : llvm::PassInfoMixin<InterleaveStores> {
  static llvm::PreservedAnalyses run(llvm::Function &function,
                                     llvm::FunctionAnalysisManager &analyses);
};

} // namespace sarek

#endif // SAREK_COMPILER_INTERLEAVEDSTORES_H
