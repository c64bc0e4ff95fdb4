#include "Compiler/LoweredDialects.h"
#include "Compiler/MixedModule.h"
#include "Compiler/Pipeline.h"
#include "Conversion/ToLLVM/ToLLVM.h"
#include "Conversion/ToSPIRV/ToSPIRV.h"
#include "Sarek/Embedding.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace sarek;

namespace {

template <typename Derived>
struct SarekPass : PassWrapper<Derived, OperationPass<ModuleOp>> {
  void getDependentDialects(DialectRegistry &registry) const final {
    registerDialects(registry);
    registerLoweredDialects(registry);
  }

  static Settings settingsFor(Target::Kind kind) {
    Target target = kind == Target::Kind::Cpu    ? Target::host()
                    : kind == Target::Kind::Cuda ? Target::cuda()
                                                 : Target::vulkan();
    return {target, {.entry = ""}, /*verifyEachStep=*/true};
  }
};

/// The pipeline from source to a stage, and perhaps on to LLVM or SPIR-V.
struct Route {
  StringLiteral flag, description;
  Target::Kind kind;
  Stage last;
  LogicalResult (*convert)(ModuleOp, const Target &, const Numbering &) = nullptr;
};

using enum Target::Kind;

constexpr Route routes[] = {
    {"sarek-optimize", "Make checks explicit, inline, and fuse array ops into loops", Cpu,
     Stage::Nests},
    {"sarek-to-gpu", "Compile to kernels in the gpu dialect", Cuda, Stage::Flat},
    {"sarek-to-llvm", "Compile for this CPU, to the llvm dialect", Cpu, Stage::Vectors,
     convertToLLVM},
    {"sarek-to-nvvm", "Compile for CUDA, to the llvm and nvvm dialects", Cuda, Stage::Flat,
     convertToLLVM},
    {"sarek-to-spirv", "Compile kernels for Vulkan, to the spirv dialect", Vulkan, Stage::Flat,
     convertToSpirv},
};

template <const Route *route>
struct RoutePass : SarekPass<RoutePass<route>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RoutePass)

  StringRef getArgument() const final { return route->flag; }
  StringRef getDescription() const final { return route->description; }

  void runOnOperation() final {
    Settings settings = this->settingsFor(route->kind);
    auto compile = [&](ModuleOp program) {
      if (failed(runStages(program, Stage::Resolved, route->last, settings)))
        return failure();
      return route->convert ? route->convert(program, settings.target, Numbering(program))
                            : success();
    };
    if (failed(transformOwnPart(this->getOperation(), compile)))
      this->signalPassFailure();
  }
};

struct StepPass : SarekPass<StepPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StepPass)
  StepPass() = default;
  StepPass(const StepPass &other) : SarekPass(other) {}

  StringRef getArgument() const final { return "sarek-step"; }
  StringRef getDescription() const final {
    return "Run steps of the pipeline alone, to test Sarek itself; their names may change";
  }

  void runOnOperation() final {
    for (const std::string &name : names)
      if (failed(runStep(getOperation(), name, settingsFor(vulkan ? Vulkan : (gpu ? Cuda : Cpu)))))
        return signalPassFailure();
  }

  ListOption<std::string> names{*this, "run", llvm::cl::desc("The steps, in order")};
  Option<bool> gpu{*this, "gpu", llvm::cl::desc("Compile for CUDA rather than the CPU")};
  Option<bool> vulkan{*this, "vulkan", llvm::cl::desc("Compile for Vulkan rather than the CPU")};
};

} // namespace

void sarek::registerPasses() {
  []<size_t... number>(std::index_sequence<number...>) {
    (PassRegistration<RoutePass<&routes[number]>>(), ...);
  }(std::make_index_sequence<std::size(routes)>());
  PassRegistration<StepPass>();
}
