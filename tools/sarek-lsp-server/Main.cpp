#include "Compiler/Source.h"
#include "Conversion/LinalgToArrays/LinalgToArrays.h"
#include "Conversion/ToSPIRV/ToSPIRV.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

using namespace mlir;

extern "C" int sarek_lsp_server_main(int argc, char **argv) {
  DialectRegistry registry;
  sarek::registerDialects(registry);
  sarek::registerLinalgDialect(registry);
  // What sarek-opt prints is read in editors too.
  registry.insert<LLVM::LLVMDialect, NVVM::NVVMDialect>();
  sarek::registerSpirvDialect(registry);
  return sarek::callWithDeepStack(
      [&] { return failed(MlirLspServerMain(argc, argv, registry)) ? 1 : 0; });
}
