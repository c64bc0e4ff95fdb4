#include "Compiler/Interpret.h"

#include "Compiler/DescribeEntry.h"
#include "Compiler/FlatProgram.h"
#include "Dialect/Transforms/Derivatives/Differentiate.h"
#include "Interpreter/Interpreter.h"
#include "Values/Reinterpret.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace sarek;

static FunctionType signatureOf(ModuleOp module, const CompileOptions &options) {
  return module.lookupSymbol<func::FuncOp>(options.entry).getFunctionType();
}

/// For a module whose entry takes aggregates as words.
static std::unique_ptr<Executable> interpretLowered(OwningOpRef<ModuleOp> module, ModuleOp source,
                                                    const CompileOptions &options) {
  FunctionType lowered = signatureOf(*module, options);
  std::unique_ptr<Executable> inner = interpret(std::move(module), options.entry);
  return inner ? reinterpret(std::move(inner), lowered, signatureOf(source, options)) : nullptr;
}

std::unique_ptr<Executable> sarek::interpretSource(ModuleOp source, const CompileOptions &options) {
  if (failed(describeEntry(source, options.entry)))
    return nullptr;
  Settings settings = settingsFor(Target::host(), options);
  OwningOpRef<ModuleOp> module = lowerTo(Stage::Resolved, source, settings);
  if (!module)
    return nullptr;
  if (!takesDerivatives(*module))
    return interpret(std::move(module), options.entry);
  settings.options.unchecked = false;
  if (failed(takeDerivatives(*module, settings)))
    return nullptr;
  return interpretLowered(std::move(module), source, options);
}

std::unique_ptr<Executable> sarek::interpretCudaKernels(ModuleOp source,
                                                        const CompileOptions &options) {
  if (failed(describeEntry(source, options.entry)))
    return nullptr;
  // A GPU this small has to loop at sizes that the interpreter can run.
  Target small = Target::cuda(/*computeCapability=*/80, /*processors=*/1);
  OwningOpRef<ModuleOp> module = lowerTo(Stage::Kernels, source, settingsFor(small, options));
  return module ? interpretLowered(std::move(module), source, options) : nullptr;
}
