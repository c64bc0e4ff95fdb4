// What `mlir-opt --load-dialect-plugin` and `--load-pass-plugin` look for.
#include "Sarek/Embedding.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Sarek", SAREK_VERSION, [](mlir::DialectRegistry *registry) {
            sarek::registerDialects(*registry);
            sarek::registerPasses();
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Sarek", SAREK_VERSION, sarek::registerPasses};
}
