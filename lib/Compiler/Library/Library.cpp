#include "Compiler/Library/Library.h"

#include "Compiler/DescribeEntry.h"
#include "Compiler/Export/Names.h"
#include "Compiler/Library/Link.h"
#include "Compiler/Library/Targets.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::library;

namespace {

/// Holds back the diagnostics of a context, until it is known whether they matter.
class HeldDiagnostics {
public:
  explicit HeldDiagnostics(MLIRContext *context)
      : handler(std::in_place, context,
                [this](Diagnostic &diagnostic) { held.push_back(std::move(diagnostic)); }) {}

  std::vector<Diagnostic> take() {
    handler.reset();
    return std::move(held);
  }

private:
  std::vector<Diagnostic> held;
  std::optional<ScopedDiagnosticHandler> handler;
};

/// The folder that `-I` or `-L` names is searched before the system's.
void warnIfHidingSystemFile(Location place, const std::string &name) {
  static constexpr StringLiteral headers =
      " alloca assert complex ctype dlfcn endian errno error fcntl features fenv float inttypes"
      " limits link locale malloc math memory poll pthread sched search setjmp signal stdarg"
      " stdatomic stdbool stddef stdint stdio stdlib string strings threads time unistd wchar ";
  static constexpr StringLiteral libraries = " c dl gcc gcc_s m pthread rt stdc++ ";
  std::string word = " " + name + " ";
  if (headers.contains(word) || libraries.contains(word))
    emitWarning(place)
        << (headers.contains(word) ? name + ".h" : "lib" + name + ".so")
        << " will hide the system's file of that name from a C compiler; --name chooses another";
}

class LibraryCompiler {
public:
  LibraryCompiler(ModuleOp module, const LibraryRequest &request)
      : module(module), request(request),
        image{request.device, request.cpu.chip, featuresToCheck(request.cpu)} {}

  FailureOr<std::vector<ExportedFile>> run(llvm::MemoryBufferRef text) {
    OwningOpRef<ModuleOp> named = module.clone();
    recoverNames(*named, text);
    std::vector<std::vector<std::string>> argumentNames;
    for (auto function : named->getOps<func::FuncOp>()) {
      const std::string &entry = request.options.entry;
      if (function.isExternal() ||
          !(entry.empty() ? function.isPublic() : function.getName() == entry))
        continue;
      if (failed(addFunction(function)))
        return failure();
      if (image.functions.size() == argumentNames.size())
        continue;
      argumentNames.emplace_back();
      for (Value argument : function.getArguments())
        argumentNames.back().push_back(SourceName::of(argument).name);
    }
    if (image.functions.empty())
      return emitError(module.getLoc(),
                       "there is nothing to export: the program has no public function");

    warnIfHidingSystemFile(module.getLoc(), request.name);
    Interface interface = writeInterface(request.name, image, argumentNames);
    llvm::Expected<std::vector<ExportedFile>> files = link(request.name, interface, image, code);
    if (!files)
      return emitError(UnknownLoc::get(module.getContext()), llvm::toString(files.takeError()));
    files->insert(files->begin(), {request.name + ".h", interface.header});
    return std::move(*files);
  }

private:
  /// A family that cannot run the function is left out. What is reported comes from the first that
  /// can, or else from the most capable.
  LogicalResult addFunction(func::FuncOp source) {
    Function function{.name = source.getName().str()};
    std::optional<std::vector<Diagnostic>> report;
    auto attempt = [&](const runtime::DeviceInfo &family, bool takesUnaligned) {
      HeldDiagnostics held(module.getContext());
      bool isAdded = succeeded(addVersion(function, family, takesUnaligned, source.getLoc()));
      if (!report || (isAdded && function.versions.size() == 1))
        report = held.take();
    };
    std::vector<runtime::DeviceInfo> families = familiesOf(request.device);
    for (const runtime::DeviceInfo &family : families)
      attempt(family, /*takesUnaligned=*/false);
    if (request.device == "cuda" && !function.versions.empty())
      attempt(families.back(), /*takesUnaligned=*/true);

    // A kernel's helper is often public only because that is the default.
    if (function.versions.empty() && request.options.entry.empty() && isCalledByAnother(source)) {
      emitWarning(source.getLoc())
          << "@" << function.name << " cannot run on its own, and is left out of "
          << "the library" << (report->empty() ? "" : ": " + report->front().str());
      return success();
    }
    for (Diagnostic &diagnostic : *report)
      module.getContext()->getDiagEngine().emit(std::move(diagnostic));
    if (function.versions.empty())
      return failure();
    image.functions.push_back(std::move(function));
    return success();
  }

  static bool isCalledByAnother(func::FuncOp function) {
    return llvm::any_of(*function->getBlock(), [&](Operation &other) {
      return &other != function && !SymbolTable::symbolKnownUseEmpty(function, &other);
    });
  }

  LogicalResult addVersion(Function &function, const runtime::DeviceInfo &family,
                           bool takesUnaligned, Location location) {
    FailureOr<Signature> signature = describeEntry(module, function.name);
    if (failed(signature))
      return failure();
    function.signature = std::move(*signature);
    Settings settings =
        settingsFor(request.device == "cpu" ? request.cpu : targetFor(family), request.options);
    settings.options.entry = function.name;
    settings.options.unalignedArguments = takesUnaligned;
    OwningOpRef<ModuleOp> lowered = lowerTo(Stage::Flat, module, settings);
    if (!lowered)
      return failure();

    FlatProgram flat(std::move(lowered), settings, request.cpu,
                     "sarek" + std::to_string(code.size()));
    llvm::Expected<HostImage> host = flat.compileHost();
    if (!host)
      return emitError(location, llvm::toString(host.takeError()));
    Version version{.computeCapability = family.computeCapability,
                    .vulkan = family.vulkan,
                    .takesUnaligned = takesUnaligned,
                    .entry = store(std::move(host->code)),
                    .sites = std::move(host->sites)};
    for (size_t number = 0; number < host->origins.size(); ++number) {
      llvm::Expected<KernelImage> kernel = flat.compileKernel(number);
      if (!kernel) {
        code.resize(version.entry);
        return emitError(flat.kernelLocation(number), llvm::toString(kernel.takeError()));
      }
      std::visit([&](auto &compiled) { version.kernels.emplace_back(store(std::move(compiled))); },
                 *kernel);
    }
    if (family.kind == runtime::DeviceKind::Vulkan)
      dropUnusedFeatures(version);
    function.versions.push_back(std::move(version));
    return success();
  }

  /// Machine code goes to the linker, and the rest into the image.
  CodeNumber store(ObjectCode object) {
    code.push_back(std::move(object));
    return code.size() - 1;
  }
  template <typename Shader>
  static Shader store(Shader shader) {
    return shader;
  }

  ModuleOp module;
  const LibraryRequest &request;
  Image image;
  std::vector<ObjectCode> code;
};

} // namespace

FailureOr<std::vector<ExportedFile>>
sarek::compileLibrary(ModuleOp module, llvm::MemoryBufferRef text, const LibraryRequest &request) {
  return LibraryCompiler(module, request).run(text);
}
