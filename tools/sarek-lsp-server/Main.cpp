#include "LimitedInput.h"

#include "Compiler/LoweredDialects.h"
#include "Compiler/Source.h"
#include "Conversion/LinalgToArrays/LinalgToArrays.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

using namespace mlir;

extern "C" int sarek_lsp_server_main(int argc, char **argv) {
  DialectRegistry registry;
  sarek::registerDialects(registry);
  sarek::registerLinalgDialect(registry);
  // What sarek-opt prints is read in editors too.
  sarek::registerLoweredDialects(registry);
  stdin = sarek::withinTextLimits(stdin);
  return sarek::callWithDeepStack(
      [&] { return failed(MlirLspServerMain(argc, argv, registry)) ? 1 : 0; });
}
