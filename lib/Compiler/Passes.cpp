#include "Compiler/Passes.h"

#include "Compiler/Steps.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace sarek;

namespace {

struct StepPass : PassWrapper<StepPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StepPass)
  StepPass() = default;
  StepPass(const StepPass &other) : PassWrapper(other) {}

  StringRef getArgument() const final { return "sarek-step"; }
  StringRef getDescription() const final {
    return "Run steps of the pipeline alone, to test Sarek itself; their names may change";
  }
  void getDependentDialects(DialectRegistry &registry) const final {
    registerDialects(registry);
    registry.insert<LLVM::LLVMDialect, NVVM::NVVMDialect>();
  }

  void runOnOperation() final {
    Target target = gpu ? Target::cuda() : Target::host();
    for (const std::string &name : names) {
      const Step *step = llvm::find_if(allSteps(), [&](const Step &s) { return s.name == name; });
      if (step == allSteps().end()) {
        getOperation().emitError() << "there is no step named '" << name << "'";
        return signalPassFailure();
      }
      if (failed(step->run(getOperation(), target)))
        return signalPassFailure();
    }
  }

  ListOption<std::string> names{*this, "run", llvm::cl::desc("The steps, in order")};
  Option<bool> gpu{*this, "gpu", llvm::cl::desc("Compile for CUDA rather than the CPU")};
};

} // namespace

void sarek::registerPasses() { PassRegistration<StepPass>(); }
