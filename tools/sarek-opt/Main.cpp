#include "Compiler/Passes.h"
#include "Compiler/Source.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/ToolOutputFile.h"

using namespace mlir;

static int optimize(StringRef inputPath, StringRef outputPath, DialectRegistry &registry) {
  auto fail = [](int status, const Twine &message) {
    llvm::errs() << message << "\n";
    return status;
  };
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects()) {
    llvm::outs() << llvm::join(registry.getDialectNames(), "\n") << "\n";
    return 0;
  }

  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> source = sarek::readSource(inputPath);
  if (!source)
    return fail(2, "sarek-opt: error: " + toString(source.takeError()));
  if (llvm::Error error = sarek::checkNesting(**source))
    return fail(1, toString(std::move(error)));
  std::string problem;
  std::unique_ptr<llvm::ToolOutputFile> output = openOutputFile(outputPath, &problem);
  if (!output)
    return fail(2, "sarek-opt: error: " + problem);

  if (failed(MlirOptMain(output->os(), std::move(*source), registry, config)))
    return 1;
  output->keep();
  return 0;
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  sarek::registerDialects(registry);
  registry.insert<LLVM::LLVMDialect, NVVM::NVVMDialect>();
  sarek::registerPasses();
  registerTransformsPasses();
  auto [input, output] = registerAndParseCLIOptions(argc, argv, "Sarek optimiser\n", registry);
  return sarek::callWithDeepStack([&] { return optimize(input, output, registry); });
}
