#include "Compiler/CompiledProgram.h"

#include "Compiler/Spirv.h"
#include "Conversion/ToLLVM/Functions.h"
#include "Conversion/ToLLVM/ToLLVM.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace sarek;

using Effort = CodeGenerator::Effort;

CompiledProgram::CompiledProgram(ModuleOp flat, Settings settings, CodeGenerator forHost,
                                 CodeGenerator forDevice, std::unique_ptr<Jit> jit)
    : settings(std::move(settings)), numbering(flat), forHost(std::move(forHost)),
      forDevice(std::move(forDevice)), jit(std::move(jit)) {
  for (const Numbering::Site &site : numbering.sites())
    description.sites.push_back({site.location, site.message, site.detailCount});

  for (Operation &op : llvm::make_early_inc_range(*flat.getBody())) {
    if (!isa<KernelOp, gpu::GPUModuleOp>(op))
      continue;
    ModuleOp alone = *kernels.emplace_back(ModuleOp::create(op.getLoc()));
    Operation *kernel = isa<KernelOp>(op) ? &op : &op.getRegion(0).front().front();
    kernel->moveBefore(alone.getBody(), alone.end());
    if (kernel != &op)
      op.erase();
    description.kernels.emplace_back([this, alone]() -> runtime::Result<runtime::KernelCode> {
      llvm::Expected<runtime::KernelCode> code = compileKernel(alone);
      if (!code)
        return runtime::Error{llvm::toString(code.takeError())};
      return std::move(*code);
    });
  }
}

llvm::Expected<std::unique_ptr<CompiledProgram>> CompiledProgram::create(OwningOpRef<ModuleOp> flat,
                                                                         const Settings &settings) {
  llvm::Expected<CodeGenerator> forHost = CodeGenerator::create(Target::host());
  if (!forHost)
    return forHost.takeError();
  llvm::Expected<CodeGenerator> forDevice =
      CodeGenerator::create(settings.target.isVulkan() ? Target::host() : settings.target);
  if (!forDevice)
    return forDevice.takeError();
  llvm::Expected<std::unique_ptr<Jit>> jit = Jit::create();
  if (!jit)
    return jit.takeError();

  std::unique_ptr<CompiledProgram> compiled(new CompiledProgram(
      *flat, settings, std::move(*forHost), std::move(*forDevice), std::move(*jit)));
  if (llvm::Error error = compiled->compileHost(*flat))
    return error;
  return compiled;
}

llvm::Error CompiledProgram::compileHost(ModuleOp host) {
  bool hasLoop =
      host.walk([](LoopLikeOpInterface) { return WalkResult::interrupt(); }).wasInterrupted();
  if (failed(convertToLLVM(host, settings.target, numbering)))
    return llvm::createStringError("internal error: cannot lower the host code");
  auto object = forHost.generate(host, hasLoop ? Effort::Full : Effort::Quick);
  if (!object)
    return object.takeError();
  llvm::Expected<void *> entry = jit->load(std::move(*object), symbolFor(settings.options.entry));
  if (!entry)
    return entry.takeError();
  description.entry = reinterpret_cast<SarekEntry>(*entry);
  return llvm::Error::success();
}

llvm::Expected<runtime::KernelCode> CompiledProgram::compileKernel(ModuleOp source) {
  // The source stays whole, so that a run after a failure here fails in the same way.
  OwningOpRef<ModuleOp> module = source.clone();
  if (settings.target.isVulkan())
    return compileShader(*module, settings.target, numbering);
  Operation &kernel = source.getBody()->front();
  std::string symbol = symbolFor(SymbolTable::getSymbolName(&kernel));
  if (failed(runStages(*module, Stage::Vectors, Stage::Vectors, settings)) ||
      failed(convertToLLVM(*module, settings.target, numbering)))
    return llvm::createStringError("internal error: cannot lower this kernel");
  auto code = forDevice.generate(*module, Effort::Full);
  if (!code)
    return code.takeError();

  if (auto function = dyn_cast<gpu::GPUFuncOp>(kernel)) {
    runtime::PtxKernel ptx = {(*code)->getBuffer().str(), symbol};
    llvm::copy(*function.getKnownBlockSize(), ptx.block.begin());
    return ptx;
  }
  llvm::Expected<void *> task = jit->load(std::move(*code), symbol);
  if (!task)
    return task.takeError();
  return reinterpret_cast<SarekTask>(*task);
}
