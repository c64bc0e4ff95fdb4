#include "Sarek/Embedding.h"

#include "Dialect/Registry/ResolveIntrinsics.h"
#include "Dialect/Transforms/Inline.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace sarek;

static Platform platformOf(StringRef device) {
  if (device.contains("cuda"))
    return Platform::Cuda;
  return device.contains("vulkan") ? Platform::Vulkan : Platform::Cpu;
}

static void report(SarekError *error, ModuleOp module) {
  Location place = module.getLoc();
  if (sarekErrorLine(error) != 0)
    place = FileLineColLoc::get(module.getContext(), sarekErrorFile(error), sarekErrorLine(error),
                                sarekErrorColumn(error));
  emitError(place, sarekErrorMessage(error));
  sarekReleaseError(error);
}

// Once its intrinsics are resolved, a module needs nothing of its context, and its bytes are a
// sound key for the disk cache.
SarekProgram *sarek::compileModule(SarekDevice *device, ModuleOp module, StringRef entry,
                                   uint32_t flags) {
  if (!device) {
    emitError(module.getLoc(), "the device is null");
    return nullptr;
  }
  if (failed(verify(module)))
    return nullptr;
  OwningOpRef<ModuleOp> resolved = module.clone();
  keepEntries(*resolved, entry);
  std::string bytecode;
  llvm::raw_string_ostream stream(bytecode);
  if (failed(resolveIntrinsics(*resolved, platformOf(sarekDeviceName(device)))) ||
      failed(verify(*resolved)) || failed(writeBytecodeToFile(*resolved, stream)))
    return nullptr;

  SarekSource source = {"module", bytecode.data(), bytecode.size()};
  SarekProgram *program = nullptr;
  if (SarekError *error =
          sarekCompile(device, &source, nullptr, 0, entry.str().c_str(), flags, &program)) {
    report(error, module);
    return nullptr;
  }
  return program;
}
