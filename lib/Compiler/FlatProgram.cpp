#include "Compiler/FlatProgram.h"

#include "Compiler/CodeGen.h"
#include "Compiler/Explain.h"
#include "Compiler/Spirv.h"
#include "Conversion/ToLLVM/Functions.h"
#include "Conversion/ToLLVM/ToLLVM.h"
#include "Dialect/Analysis/Holds.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/Dialect.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace sarek;

OwningOpRef<ModuleOp> sarek::lowerTo(Stage stage, ModuleOp source, const Settings &settings) {
  DialectRegistry registry;
  registerDialects(registry);
  source.getContext()->appendDialectRegistry(registry);
  for (StringRef dialect : registry.getDialectNames())
    source.getContext()->getOrLoadDialect(dialect);

  if (settings.options.explain && stage != Stage::Resolved && failed(explain(source, settings)))
    return nullptr;
  OwningOpRef<ModuleOp> module = source.clone();
  if (failed(runStages(*module, Stage::Resolved, stage, settings)))
    return nullptr;
  return module;
}

Target sarek::targetFor(const runtime::DeviceInfo &device) {
  if (device.kind == runtime::DeviceKind::Vulkan)
    return vulkanTarget(device);
  if (device.kind == runtime::DeviceKind::Cuda)
    return Target::cuda(device.computeCapability, device.processorCount);
  return Target::host();
}

Settings sarek::settingsFor(Target target, const CompileOptions &options) {
  return {std::move(target), options, std::getenv("SAREK_VERIFY_STEPS") != nullptr};
}

FlatProgram::FlatProgram(OwningOpRef<ModuleOp> flat, Settings settings, Target cpu,
                         std::string prefix)
    : settings(std::move(settings)), cpu(std::move(cpu)), prefix(std::move(prefix)),
      numbering(*flat), host(std::move(flat)) {
  for (Operation &op : llvm::make_early_inc_range(*host->getBody())) {
    if (!isa<KernelOp, gpu::GPUModuleOp>(op))
      continue;
    ModuleOp alone = *kernels.emplace_back(ModuleOp::create(op.getLoc()));
    Operation *kernel = isa<KernelOp>(op) ? &op : &op.getRegion(0).front().front();
    kernel->moveBefore(alone.getBody(), alone.end());
    if (kernel != &op)
      op.erase();
  }
}

std::string FlatProgram::exportFunction(ModuleOp lowered, StringRef name) const {
  std::string symbol = prefix + symbolFor(name);
  SymbolTable::setSymbolName(lowered.lookupSymbol(symbolFor(name)), symbol);
  return symbol;
}

/// Whether an op has `Effect` on `buffer` or on a view of it.
template <typename Effect>
static bool isAccessed(Value buffer) {
  return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
    if (isa<RegionBranchOpInterface>(user) || user->hasTrait<OpTrait::IsTerminator>())
      return true;
    if (!isMemoryEffectFree(user))
      // An atomic op does not name the buffer that it reads and writes.
      return hasEffect<Effect>(user, buffer) || (!hasEffect<MemoryEffects::Read>(user, buffer) &&
                                                 !hasEffect<MemoryEffects::Write>(user, buffer));
    return llvm::any_of(user->getResults(), [](Value view) {
      return isa<MemRefType>(view.getType()) && isAccessed<Effect>(view);
    });
  });
}

static runtime::KernelOrigin originOf(Operation &kernel) {
  auto function = cast<FunctionOpInterface>(kernel);
  runtime::KernelOrigin origin = {describe(kernel.getLoc()),
                                  ("the kernel @" + function.getName()).str()};
  // The launcher notes the schedule in the kernel's location.
  if (auto noted = dyn_cast<FusedLocWith<StringAttr>>(kernel.getLoc()))
    origin.schedule = noted.getMetadata().str();
  for (BlockArgument argument : function.getArguments().take_front(function.getNumArguments())) {
    if (!isa<MemRefType>(argument.getType()))
      continue;
    if (isAccessed<MemoryEffects::Read>(argument))
      origin.reads.push_back(argument.getArgNumber());
    if (isAccessed<MemoryEffects::Write>(argument))
      origin.writes.push_back(argument.getArgNumber());
  }
  return origin;
}

llvm::Expected<HostImage> FlatProgram::compileHost() {
  OwningOpRef<ModuleOp> module = std::move(host);
  bool hasLoop = holds<LoopLikeOpInterface>(*module);
  if (failed(convertToLLVMWithHost(*module, settings.target, cpu, numbering)))
    return llvm::createStringError("internal error: cannot lower the host code");
  std::string symbol = exportFunction(*module, settings.options.entry);
  llvm::Expected<std::string> object =
      generateCode(*module, cpu, hasLoop ? Effort::Full : Effort::Quick);
  if (!object)
    return object.takeError();

  HostImage image{.code = {std::move(*object), symbol}};
  for (const OwningOpRef<ModuleOp> &kernel : kernels)
    image.origins.push_back(originOf(kernel.get().getBody()->front()));
  for (const Numbering::Site &site : numbering.sites())
    image.sites.push_back({site.location, site.message, site.detailCount});
  return image;
}

static bool failsOrPrints(Operation *kernel) {
  return holds(kernel, [](Operation *op) {
    // An assertion with no message only ends its thread.
    auto assertion = dyn_cast<AssertOp>(op);
    return assertion ? !assertion.getMessage().empty() : isa<PrintfOp>(op);
  });
}

llvm::Expected<KernelImage> FlatProgram::compileKernel(size_t number) const {
  // The source stays whole, so that a run after a failure here fails in the same way.
  ModuleOp source = *kernels[number];
  OwningOpRef<ModuleOp> module = source.clone();
  if (settings.target.isVulkan())
    return compileShader(*module, settings.target, numbering);

  std::string cause;
  ScopedDiagnosticHandler handler(source.getContext(), [&](Diagnostic &diagnostic) {
    if (cause.empty())
      cause = diagnostic.str();
  });
  auto withCause = [&](const std::string &what) {
    return llvm::createStringError(cause.empty() ? what : what + ": " + cause);
  };
  if (failed(runStages(*module, Stage::Vectors, Stage::Vectors, settings)))
    return llvm::createStringError(cause);
  if (failed(convertToLLVMWithHost(*module, settings.target, cpu, numbering)))
    return withCause("internal error: cannot lower this kernel");
  Operation &kernel = source.getBody()->front();
  std::string symbol = exportFunction(*module, SymbolTable::getSymbolName(&kernel));
  llvm::Expected<std::string> code = generateCode(*module, settings.target, Effort::Full);
  if (!code)
    return withCause(llvm::toString(code.takeError()));

  auto function = dyn_cast<gpu::GPUFuncOp>(kernel);
  if (!function)
    return ObjectCode{std::move(*code), symbol};
  runtime::PtxKernel ptx = {std::move(*code), symbol};
  llvm::copy(*function.getKnownBlockSize(), ptx.block.begin());
  ptx.mustBeAwaited = failsOrPrints(function);
  return ptx;
}
