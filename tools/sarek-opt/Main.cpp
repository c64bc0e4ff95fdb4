#include "Compiler/LoweredDialects.h"
#include "Conversion/LinalgToArrays/LinalgToArrays.h"
#include "Sarek/Embedding.h"
#include "Sarek/IR/Dialect.h"
#include "Sarek/Registry.h"
#include "Support/Outputs.h"
#include "Support/Tool.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace sarek;

using Sources = std::vector<std::unique_ptr<llvm::MemoryBuffer>>;

static llvm::cl::list<std::string>
    libraryPaths("library", llvm::cl::value_desc("FILE.mlir"),
                 llvm::cl::desc("Modules whose functions sarek.intrinsic may name"));
static llvm::cl::opt<bool>
    listRegistry("list-registry", llvm::cl::desc("List the types, intrinsics and library items"));

static LogicalResult addLibraries(MLIRContext &context, const Sources &sources) {
  for (const std::unique_ptr<llvm::MemoryBuffer> &source : sources) {
    SourceParser parser(context);
    OwningOpRef<ModuleOp> library = parser.parse(llvm::MemoryBuffer::getMemBuffer(*source));
    if (!library || failed(Registry::of(context).addLibrary(*library)))
      return failure();
  }
  return success();
}

static ExitStatus optimize(StringRef inputPath, StringRef outputPath, DialectRegistry &registry) {
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects()) {
    llvm::outs() << llvm::join(registry.getDialectNames(), "\n") << "\n";
    return Success;
  }

  Sources libraries;
  for (const std::string &path : libraryPaths)
    if (llvm::Error error = readSource(path).moveInto(libraries.emplace_back()))
      return fail(UsageError, std::move(error));
  if (listRegistry) {
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    if (failed(addLibraries(context, libraries)))
      return ProgramError;
    Registry::of(context).print(llvm::outs());
    return Success;
  }
  // This is the only hook that sees the context which MlirOptMain makes.
  config.setPassPipelineSetupFn([&libraries, usual = config](PassManager &passes) {
    return failure(failed(addLibraries(*passes.getContext(), libraries)) ||
                   failed(usual.setupPassPipeline(passes)));
  });

  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> source = readSource(inputPath);
  if (!source)
    return fail(UsageError, source.takeError());
  if (llvm::Error error = checkTextLimits(**source))
    return fail(ProgramError, std::move(error));
  if (outputPath == "-")
    return failed(MlirOptMain(llvm::outs(), std::move(*source), registry, config)) ? ProgramError
                                                                                   : Success;

  llvm::Expected<std::vector<Destination>> destination = findDestinations(outputPath.str());
  if (!destination)
    return fail(UsageError, destination.takeError());
  std::string output;
  llvm::raw_string_ostream stream(output);
  if (failed(MlirOptMain(stream, std::move(*source), registry, config)))
    return ProgramError;
  if (llvm::Error error = writeAll(*destination, [&](size_t, raw_ostream &out) { out << output; }))
    return fail(ProgramError, std::move(error));
  return Success;
}

extern "C" int sarek_opt_main(int argc, char **argv) {
  toolName = "sarek-opt";
  DialectRegistry registry;
  registerDialects(registry);
  registerLinalgDialect(registry);
  registerLoweredDialects(registry);
  registerPasses();
  registerTransformsPasses();
  auto [input, output] = registerAndParseCLIOptions(argc, argv, "Sarek optimiser\n", registry);
  return callWithDeepStack([&] { return optimize(input, output, registry); });
}
