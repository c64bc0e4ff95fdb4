#include "Compiler/LoweredDialects.h"
#include "Compiler/Source.h"
#include "Conversion/LinalgToArrays/LinalgToArrays.h"
#include "Sarek/Embedding.h"
#include "Sarek/IR/Dialect.h"
#include "Sarek/Registry.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/ToolOutputFile.h"

using namespace mlir;

using Sources = std::vector<std::unique_ptr<llvm::MemoryBuffer>>;

static llvm::cl::list<std::string>
    libraryPaths("library", llvm::cl::value_desc("FILE.mlir"),
                 llvm::cl::desc("Modules whose functions sarek.intrinsic may name"));
static llvm::cl::opt<bool>
    listRegistry("list-registry", llvm::cl::desc("List the types, intrinsics and library items"));

static LogicalResult addLibraries(MLIRContext &context, const Sources &sources) {
  for (const std::unique_ptr<llvm::MemoryBuffer> &source : sources) {
    sarek::SourceParser parser(context);
    OwningOpRef<ModuleOp> library = parser.parse(llvm::MemoryBuffer::getMemBuffer(*source));
    if (!library || failed(sarek::Registry::of(context).addLibrary(*library)))
      return failure();
  }
  return success();
}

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

  Sources libraries;
  for (const std::string &path : libraryPaths)
    if (llvm::Error error = sarek::readSource(path).moveInto(libraries.emplace_back()))
      return fail(2, "sarek-opt: error: " + toString(std::move(error)));
  if (listRegistry) {
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    if (failed(addLibraries(context, libraries)))
      return 1;
    sarek::Registry::of(context).print(llvm::outs());
    return 0;
  }
  // This is the only hook that sees the context which MlirOptMain makes.
  config.setPassPipelineSetupFn([&libraries, usual = config](PassManager &passes) {
    return failure(failed(addLibraries(*passes.getContext(), libraries)) ||
                   failed(usual.setupPassPipeline(passes)));
  });

  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> source = sarek::readSource(inputPath);
  if (!source)
    return fail(2, "sarek-opt: error: " + toString(source.takeError()));
  if (llvm::Error error = sarek::checkTextLimits(**source))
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

extern "C" int sarek_opt_main(int argc, char **argv) {
  DialectRegistry registry;
  sarek::registerDialects(registry);
  sarek::registerLinalgDialect(registry);
  sarek::registerLoweredDialects(registry);
  sarek::registerPasses();
  registerTransformsPasses();
  auto [input, output] = registerAndParseCLIOptions(argc, argv, "Sarek optimiser\n", registry);
  return sarek::callWithDeepStack([&] { return optimize(input, output, registry); });
}
