#include "Conversion/ToLLVM/Numbering.h"

#include "Dialect/Analysis/Holds.h"
#include "Sarek/IR/BufferOps.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sarek;

std::string sarek::describe(Location location) {
  auto place = location->findInstanceOf<FileLineColRange>();
  if (!place)
    return "<unknown>:0:0";
  return llvm::formatv("{0}:{1}:{2}", place.getFilename().getValue(), place.getStartLine(),
                       place.getStartColumn());
}

Numbering::Key Numbering::keyOf(Operation *op) {
  auto assertion = dyn_cast<AssertOp>(op);
  if (isa<gpu::GPUFuncOp>(op))
    return {op->getLoc(), UnitAttr::get(op->getContext())};
  return {op->getLoc(), assertion ? assertion.getMessageAttr() : nullptr};
}

Numbering::Numbering(ModuleOp module) {
  // Site 0 is for a check that a later step has moved beyond recognition.
  siteList.push_back({describe(module.getLoc()), "a run-time check failed"});
  module.walk([&](Operation *op) {
    if (isa<KernelOp, gpu::GPUModuleOp>(op))
      kernels.try_emplace(SymbolTable::getSymbolName(op),
                          Kernel{static_cast<int32_t>(kernels.size()), holds<PollOp>(op)});
    if (!isa<AssertOp, AllocOp, LaunchOp, gpu::LaunchFuncOp>(op) ||
        !siteNumbers.try_emplace(keyOf(op), siteList.size()).second)
      return;
    Site &site = siteList.emplace_back(Site{describe(op->getLoc())});
    if (auto assertion = dyn_cast<AssertOp>(op)) {
      site.message = assertion.getMessage();
      site.detailCount = assertion.getDetails().size();
    }
  });
  module.walk([&](gpu::GPUFuncOp kernel) {
    if (siteNumbers.try_emplace(keyOf(kernel), siteList.size()).second)
      siteList.push_back(
          {describe(kernel.getLoc()),
           "a thread's loops run past this Vulkan driver's limit of {} iterations in all", 1});
  });
}

int32_t Numbering::siteOf(Operation *op) const { return siteNumbers.lookup(keyOf(op)); }
