// The cache holds an entry for each program, and one for each kernel that has ever been launched.
// A program's entry has its flat form as bytecode, from which a later process compiles the kernels
// that it is the first to launch. A kernel's key is made from that bytecode, so it can only ever
// meet host code that numbers kernels and sites as it does.
#include "Compiler/Build.h"

#include "Compiler/Cache/ProgramEntry.h"
#include "Compiler/DescribeEntry.h"
#include "Compiler/Installation.h"
#include "Compiler/Jit.h"
#include "Compiler/Source.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Parser/Parser.h"

#include <atomic>
#include <chrono>
#include <mutex>

using namespace mlir;
using namespace sarek;

using Clock = std::chrono::steady_clock;

namespace {

/// All that decides what a program is compiled to, beside its source.
Digest digestOfCompiler(const Settings &settings) {
  static const Digest host = digestOf(encode(compilerIdentity(), Target::host()));
  if (settings.target.kind != Target::Kind::Cuda)
    return digestOf(encode(host, settings));
  static const Digest libdevice = [] {
    auto file = llvm::MemoryBuffer::getFile(llvm::expectedToOptional(findLibdevice()).value_or(""));
    return digestOf(file ? (*file)->getBuffer() : "");
  }();
  return digestOf(encode(host, settings, libdevice));
}

class CachingCompiler {
public:
  CachingCompiler(const BuildRequest &request, const runtime::DeviceInfo &device)
      : settings(settingsFor(targetFor(device), request.options)) {
    if (request.useCache && !request.options.explain)
      cache = DiskCache::fromEnvironment();
  }

  /// Returns null once `result` says what went wrong.
  const ProgramEntry *prepare(const BuildRequest &request, BuildResult &result) {
    if (!cache)
      return compile(request, result) ? &entry : nullptr;
    Digest key = digestOf(encode(digestOfCompiler(settings), request.source, request.libraries));
    if (std::optional<ProgramEntry> found = cache->load<ProgramEntry>(key)) {
      entry = std::move(*found);
      result.messages = entry.messages;
      result.log = entry.log;
      return &entry;
    }
    if (!compile(request, result))
      return nullptr;
    entry.flatDigest = digestOf(encode(digestOfCompiler(settings), entry.flatBytecode));
    entry.messages = result.messages;
    entry.log = result.log;
    cache->store(key, entry);
    entry.flatBytecode = {};
    return &entry;
  }

  llvm::Expected<KernelImage> kernel(size_t number) {
    if (!cache)
      return flat->compileKernel(number);
    Digest key = digestOf(encode(entry.flatDigest, number));
    if (std::optional<KernelImage> found = cache->load<KernelImage>(key))
      return std::move(*found);
    if (!flat)
      if (llvm::Error error = readFlatProgram())
        return error;
    llvm::Expected<KernelImage> image = flat->compileKernel(number);
    if (image)
      cache->store(key, *image);
    return image;
  }

  bool isCached() const { return !hasCompiled; }

private:
  void startCompiler() {
    hasCompiled = true;
    if (!context)
      context = createContext();
  }

  bool compile(const BuildRequest &request, BuildResult &result) {
    startCompiler();
    llvm::raw_string_ostream log(result.log);
    SourceParser parser(*context, log, &result.messages);
    OwningOpRef<ModuleOp> source = parser.parseProgram(request);
    if (!source)
      return false;
    if (llvm::Error error =
            checkHasFunction(*source, settings.options.entry, request.source.name)) {
      result.lacksEntry = true;
      parser.report({.text = llvm::toString(std::move(error))});
      return false;
    }

    FailureOr<Signature> signature = describeEntry(*source, settings.options.entry);
    if (failed(signature))
      return false;
    entry.signature = std::move(*signature);
    OwningOpRef<ModuleOp> module = lowerTo(Stage::Flat, *source, settings);
    if (!module)
      return false;
    if (llvm::raw_string_ostream out(entry.flatBytecode);
        cache && failed(writeBytecodeToFile(*module, out)))
      return false;
    flat.emplace(std::move(module), settings);
    if (llvm::Error error = flat->compileHost().moveInto(entry.host)) {
      emitError(source->getLoc(), llvm::toString(std::move(error)));
      return false;
    }
    return true;
  }

  llvm::Error readFlatProgram() {
    startCompiler();
    // A kernel for the CPU may call LLVM's intrinsics.
    context->loadDialect<LLVM::LLVMDialect>();
    std::string cause;
    ScopedDiagnosticHandler handler(context.get(), [&](Diagnostic &error) { cause = error.str(); });
    auto module = parseSourceString<ModuleOp>(
        entry.flatBytecode, ParserConfig(context.get(), /*verifyAfterParse=*/false));
    if (!module)
      return llvm::createStringError("internal error: cannot read a cached program: " + cause);
    flat.emplace(std::move(module), settings);
    return llvm::Error::success();
  }

  Settings settings;
  std::optional<DiskCache> cache;
  ProgramEntry entry;
  std::atomic<bool> hasCompiled = false;
  // These exist only once something has been compiled.
  std::unique_ptr<MLIRContext> context;
  std::optional<FlatProgram> flat;
};

/// Loads the host function at once, and each kernel when the runtime first launches it, so that
/// versions which never run cost little.
class CompiledProgram final : public BuiltProgram {
public:
  CompiledProgram(const BuildRequest &request, const runtime::DeviceInfo &device)
      : compiler(request, device) {}

  /// Returns false once `result` says what went wrong.
  bool build(const BuildRequest &request, BuildResult &result) {
    Clock::time_point start = Clock::now();
    entry = compiler.prepare(request, result);
    if (!entry)
      return false;
    if (llvm::Error error = loadHost(entry->host)) {
      result.messages.push_back({.text = llvm::toString(std::move(error))});
      result.log += "error: " + result.messages.back().text + "\n";
      return false;
    }
    milliseconds = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    return true;
  }

  const Signature &signature() const final { return entry->signature; }
  const runtime::Program &program() const final { return description; }
  double buildMilliseconds() const final { return milliseconds; }
  bool isCached() const final { return compiler.isCached(); }

private:
  llvm::Error loadHost(const HostImage &host) {
    if (llvm::Error error = Jit::create().moveInto(jit))
      return error;
    llvm::Expected<void *> function = jit->load(host.code.bytes, host.code.symbol);
    if (!function)
      return function.takeError();
    description.entry = reinterpret_cast<SarekEntry>(*function);
    description.sites = host.sites;
    description.origins = host.origins;
    kernels.resize(host.origins.size());
    for (size_t number = 0; number < kernels.size(); ++number)
      description.kernels.emplace_back([this, number] { return kernel(number); });
    return llvm::Error::success();
  }

  runtime::Result<runtime::KernelCode> kernel(size_t number) {
    runtime::Result<runtime::KernelCode> code;
    runCompiler([&] {
      std::scoped_lock alone(mutex);
      if (!kernels[number])
        if (llvm::Error error = loadKernel(number).moveInto(kernels[number])) {
          code = runtime::Error{llvm::toString(std::move(error))};
          return;
        }
      code = *kernels[number];
    });
    return code;
  }

  llvm::Expected<runtime::KernelCode> loadKernel(size_t number) {
    llvm::Expected<KernelImage> image = compiler.kernel(number);
    if (!image)
      return image.takeError();
    if (auto *ptx = std::get_if<runtime::PtxKernel>(&*image))
      return std::move(*ptx);
    if (auto *spirv = std::get_if<runtime::SpirvKernel>(&*image))
      return std::move(*spirv);
    const auto &object = std::get<ObjectCode>(*image);
    llvm::Expected<void *> task = jit->load(object.bytes, object.symbol);
    if (!task)
      return task.takeError();
    return reinterpret_cast<SarekTask>(*task);
  }

  const ProgramEntry *entry = nullptr;
  runtime::Program description;
  double milliseconds = 0;

  std::mutex mutex;
  CachingCompiler compiler;
  std::unique_ptr<Jit> jit;
  std::vector<std::optional<runtime::KernelCode>> kernels;
};

} // namespace

BuildResult sarek::buildProgram(const BuildRequest &request, const runtime::DeviceInfo &device) {
  BuildResult result;
  runCompiler([&] {
    auto program = std::make_unique<CompiledProgram>(request, device);
    if (program->build(request, result))
      result.program = std::move(program);
  });
  return result;
}
