#include "Backend.h"

#include "Compiler/DescribeEntry.h"
#include "Compiler/Interpret.h"
#include "Compiler/NativeExecutable.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sarek;

llvm::Expected<Backend> Backend::open(StringRef name, unsigned threads) {
  Backend backend;
  backend.chosen = name;
  if (name.starts_with("interp"))
    return backend;
  runtime::Result<std::unique_ptr<runtime::Device>> device = runtime::openDevice(name, threads);
  if (!device)
    return llvm::createStringError(device.error().message);
  backend.device = std::move(*device);
  backend.chosen = backend.device->info().name;
  return backend;
}

void Backend::printAll(raw_ostream &out) {
  auto print = [&](StringRef name, StringRef description) {
    out << llvm::formatv("{0,-13}{1}\n", name, description);
  };
  for (const runtime::DeviceInfo &device : runtime::listDevices())
    print(device.name, device.description);
  print("interp", "the interpreter, on the program as it is written");
  print("interp:cuda", "the interpreter, on the kernels that CUDA would run");
}

ExitStatus Backend::prepare(const BuildRequest &request, bool profiles, Runnable &runnable) {
  return device ? build(request, profiles, runnable) : interpret(request, runnable);
}

ExitStatus Backend::interpret(const BuildRequest &request, Runnable &runnable) {
  interpreted = std::make_unique<SourceProgram>(request);
  ModuleOp module = *interpreted->module;
  if (!module)
    return ProgramError;
  const CompileOptions &options = request.options;
  if (llvm::Error error = checkHasFunction(module, options.entry, request.source.name))
    return fail(UsageError, std::move(error));
  FailureOr<Signature> signature = describeEntry(module, options.entry);
  if (failed(signature))
    return ProgramError;
  runnable = {.signature = std::move(*signature),
              .type = module.lookupSymbol<func::FuncOp>(options.entry).getFunctionType(),
              .executable = chosen == "interp" ? interpretSource(module, options)
                                               : interpretCudaKernels(module, options)};
  return runnable.executable ? Success : ProgramError;
}

ExitStatus Backend::build(const BuildRequest &request, bool profiles, Runnable &runnable) {
  BuildResult result = buildProgram(request, device->info());
  if (result.lacksEntry)
    return fail(UsageError, llvm::createStringError(result.messages.back().text));
  llvm::errs() << result.log;
  if (!result.program)
    return ProgramError;
  runnable.built = std::move(result.program);
  runnable.signature = runnable.built->signature();

  // A program from the cache is never parsed, so its types are made from their spelling.
  DialectRegistry dialects;
  registerDialects(dialects);
  typeContext = std::make_unique<MLIRContext>(dialects, MLIRContext::Threading::DISABLED);
  auto typesOf = [&](ArrayRef<ValueLayout> values) {
    return llvm::map_to_vector(
        values, [&](const ValueLayout &value) { return parseType(value.type, typeContext.get()); });
  };
  runnable.type = FunctionType::get(typeContext.get(), typesOf(runnable.signature.arguments),
                                    typesOf(runnable.signature.results));
  if (profiles)
    runnable.profile.resize(runnable.built->program().kernels.size());
  runnable.executable =
      makeNativeExecutable(runnable.built, *device, runnable.type.getResults(), runnable.profile);
  return Success;
}
