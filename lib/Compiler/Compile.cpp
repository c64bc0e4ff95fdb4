#include "Compiler/Compile.h"

#include "Compiler/Explain.h"
#include "Compiler/NativeExecutable.h"
#include "Compiler/Spirv.h"
#include "Interpreter/Interpreter.h"
#include "Sarek/IR/Dialect.h"
#include "Values/Reinterpret.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <chrono>

using namespace mlir;
using namespace sarek;

static Target targetFor(const runtime::DeviceInfo &device) {
  if (device.kind == runtime::DeviceKind::Vulkan)
    return vulkanTarget(device);
  if (device.kind == runtime::DeviceKind::Cuda)
    return Target::cuda(device.computeCapability, device.processorCount);
  return Target::host();
}

static Settings settingsFor(ModuleOp source, Target target, const CompileOptions &options) {
  DialectRegistry registry;
  registerDialects(registry);
  source.getContext()->appendDialectRegistry(registry);
  for (StringRef dialect : registry.getDialectNames())
    source.getContext()->getOrLoadDialect(dialect);
  return {std::move(target), options, std::getenv("SAREK_VERIFY_STEPS") != nullptr};
}

/// A copy of `source` at `stage`, or null.
static OwningOpRef<ModuleOp> lowerTo(Stage stage, ModuleOp source, const Settings &settings) {
  auto entry = source.lookupSymbol<func::FuncOp>(settings.options.entry);
  if (!entry || entry.isExternal()) {
    emitError(source.getLoc()) << "there is no function @" << settings.options.entry;
    return nullptr;
  }
  if (settings.options.explain && stage != Stage::Resolved && failed(explain(source, settings)))
    return nullptr;
  OwningOpRef<ModuleOp> module = source.clone();
  if (failed(runStages(*module, Stage::Resolved, stage, settings)))
    return nullptr;
  return module;
}

static FunctionType signatureOf(ModuleOp module, const CompileOptions &options) {
  return module.lookupSymbol<func::FuncOp>(options.entry).getFunctionType();
}

std::unique_ptr<Executable> sarek::compile(ModuleOp source, const CompileOptions &options,
                                           runtime::Device &device) {
  auto start = std::chrono::steady_clock::now();
  Settings settings = settingsFor(source, targetFor(device.info()), options);
  OwningOpRef<ModuleOp> module = lowerTo(Stage::Nests, source, settings);
  if (!module)
    return nullptr;
  FunctionType lowered = signatureOf(*module, options);
  if (failed(runStages(*module, Stage::Kernels, Stage::Flat, settings)))
    return nullptr;

  auto program = CompiledProgram::create(std::move(module), settings);
  if (!program) {
    emitError(source.getLoc(), llvm::toString(program.takeError()));
    return nullptr;
  }
  std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  return reinterpret(makeNativeExecutable(std::move(*program), device, lowered, elapsed.count()),
                     lowered, signatureOf(source, options));
}

std::unique_ptr<Executable> sarek::interpretSource(ModuleOp source, const CompileOptions &options) {
  OwningOpRef<ModuleOp> module =
      lowerTo(Stage::Resolved, source, settingsFor(source, Target::host(), options));
  return module ? interpret(std::move(module), options.entry) : nullptr;
}

std::unique_ptr<Executable> sarek::interpretCudaKernels(ModuleOp source,
                                                        const CompileOptions &options) {
  // A GPU this small has to loop at sizes that the interpreter can run.
  Target small = Target::cuda(/*computeCapability=*/80, /*processors=*/1);
  OwningOpRef<ModuleOp> module =
      lowerTo(Stage::Kernels, source, settingsFor(source, small, options));
  if (!module)
    return nullptr;
  FunctionType lowered = signatureOf(*module, options);
  std::unique_ptr<Executable> kernels = interpret(std::move(module), options.entry);
  return kernels ? reinterpret(std::move(kernels), lowered, signatureOf(source, options)) : nullptr;
}
