#include "Compiler/Export/Export.h"

#include "Compiler/CodeGen.h"
#include "Compiler/Export/Entries.h"
#include "Compiler/Export/Manifest.h"
#include "Compiler/Export/ShaderSource.h"
#include "Compiler/FlatProgram.h"
#include "Conversion/ToLLVM/Functions.h"
#include "Conversion/ToLLVM/ToLLVM.h"
#include "Dialect/Analysis/Holds.h"
#include "Sarek/IR/Types.h"
#include "Values/Schema.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

using Binding = runtime::SpirvKernel::Binding;
using Parameter = runtime::SpirvKernel::Parameter;

/// What nearly every device that runs the language has.
static Target targetFor(Language language) {
  if (language == Language::Ptx)
    return Target::cuda(/*computeCapability=*/75);
  Target target = Target::vulkan();
  target.subgroupSize = 1;
  // Metal has 31 buffers, one of which holds the parameters; Direct3D has 64.
  if (language == Language::Msl || language == Language::Hlsl) {
    target.shader.maxBuffers = language == Language::Msl ? 30 : 64;
    target.shader.pushConstantBytes = 4096;
  }
  // HLSL has no type for a vector of 64-bit indices.
  if (language == Language::Hlsl)
    target.vectorBytes = 4;
  return target;
}

/// Each argument of a user's kernel, once aggregates are split.
static SmallVector<SourceName> splitArgumentsOf(KernelOp kernel) {
  SmallVector<SourceName> parts;
  for (Value argument : kernel.getArguments()) {
    SourceName whole = SourceName::of(argument);
    for (auto &[name, type] : scalarsOf(argument.getType(), whole.name))
      parts.push_back({name, type});
  }
  return parts;
}

/// Gives the arguments and shared arrays of a flat kernel names that differ, and returns them.
static SmallVector<SourceName> settleNames(gpu::GPUFuncOp kernel) {
  NameSet taken;
  SmallVector<SourceName> names;
  for (Value argument : kernel.front().getArguments()) {
    SourceName &source = names.emplace_back(SourceName::of(argument));
    source.name = taken.claim(source.name.empty() ? "shared_array" : source.name);
    source.giveTo(argument);
  }
  return names;
}

static std::string firstBlockRole(unsigned axis) {
  return std::string("first_block_") + "xyz"[axis];
}

namespace {

class Exporter {
public:
  Exporter(ModuleOp module, Language language, const CompileOptions &options)
      : module(module), language(language), settings(settingsFor(targetFor(language), options)) {
    settings.oneVersion = true;
  }

  FailureOr<std::vector<ExportedFile>> run(llvm::MemoryBufferRef text) {
    recoverNames(module, text);
    settings.options.entry = chooseEntries(module, settings.options.entry);
    if (failed(lower()))
      return failure();

    std::vector<Json> functions, kernels, checks;
    for (auto function : module.getOps<func::FuncOp>()) {
      const Signature &source = signatures[function.getName()];
      functions.push_back(
          describeFunction(function, source.arguments, source.results, writtenKernels));
    }
    Numbering numbering(module);
    DenseSet<int32_t> sites;
    for (auto holder : module.getOps<gpu::GPUModuleOp>()) {
      holder.walk([&](AssertOp check) { sites.insert(numbering.siteOf(check)); });
      FailureOr<Json> kernel = exportKernel(*holder.getOps<gpu::GPUFuncOp>().begin(), numbering);
      if (failed(kernel))
        return failure();
      kernels.push_back(*kernel);
    }
    if (kernels.empty())
      return emitError(module.getLoc(), "there is nothing to export: the program runs no kernel");

    for (auto [number, site] : llvm::enumerate(numbering.sites()))
      if (sites.contains(static_cast<int32_t>(number)))
        checks.push_back(Json::object(
            {{"number", number + 1}, {"location", site.location}, {"message", site.message}}));
    Json manifest = Json::object({{"version", manifestVersion},
                                  {"language", StringRef(namesOf(language).flag)},
                                  {"kernels", Json::array(kernels)},
                                  {"functions", Json::array(functions)},
                                  {"checks", Json::array(checks)}});
    files.push_back({"manifest.json", manifest.str() + "\n"});
    return std::move(files);
  }

private:
  struct Signature {
    SmallVector<SourceName> arguments;
    SmallVector<Type> results;
  };

  /// To flat kernels. Between the stages, it notes what the next one would lose.
  LogicalResult lower() {
    if (failed(runStages(module, Stage::Resolved, Stage::Resolved, settings)))
      return failure();
    shapeLaunches(module);
    // Schedules need no subgroups, and so run anywhere. A user who asks for them gets the usual
    // size.
    if (holds<LaneIdOp, SubgroupSizeOp, ShuffleOp, BallotOp>(module))
      settings.target.subgroupSize = 32;

    for (auto function : module.getOps<func::FuncOp>()) {
      if (!function.isPublic())
        continue;
      if (!llvm::all_of(function.getArgumentTypes(), isHostType) ||
          !llvm::all_of(function.getResultTypes(), isHostType))
        return function.emitError() << "@" << exportedName(function) << " must take and return "
                                    << "scalars, aggregates, and ranked tensors or memrefs of them";
      signatures[function.getName()] = {
          llvm::map_to_vector(function.getArguments(), SourceName::of),
          llvm::to_vector(function.getResultTypes())};
    }
    DenseMap<StringAttr, SmallVector<SourceName>> kernelArguments;
    for (auto kernel : module.getOps<KernelOp>()) {
      kernelArguments[kernel.getSymNameAttr()] = splitArgumentsOf(kernel);
      writtenKernels.insert(kernel.getLoc());
    }

    if (failed(runStages(module, Stage::Nests, Stage::Nests, settings)))
      return failure();
    for (auto kernel : module.getOps<KernelOp>())
      for (auto [source, argument] :
           llvm::zip(kernelArguments[kernel.getSymNameAttr()], kernel.getArguments()))
        source.giveTo(argument);
    return runStages(module, Stage::Kernels, Stage::Flat, settings);
  }

  /// One that differs from the others on any file system.
  std::string fileNameFor(StringRef kernel) {
    constexpr size_t longest = 200;
    std::string stem = llvm::json::fixUTF8(kernel.take_front(longest));
    llvm::transform(stem, stem.begin(),
                    [](char c) { return llvm::isAlnum(c) || !llvm::isASCII(c) ? c : '_'; });
    std::string unique = fileNames.claim(StringRef(stem).lower());
    StringRef name = unique.size() == stem.size() ? stem : unique;
    return (name + namesOf(language).extension).str();
  }

  FailureOr<Json> exportKernel(gpu::GPUFuncOp kernel, const Numbering &numbering) {
    std::vector<Json::Member> members = {{"name", kernel.getName()}};
    files.push_back({fileNameFor(kernel.getName())});
    members.emplace_back("file", files.back().name);

    SmallVector<SourceName> names = settleNames(kernel);
    std::vector<Json> arguments;
    for (auto [source, type] : llvm::zip(names, kernel.getArgumentTypes()))
      arguments.push_back(Json::object({{"name", source.name},
                                        {isa<MemRefType>(type) ? "array_of" : "type",
                                         getElementTypeOrSelf(source.type ? source.type : type)}}));
    members.emplace_back("arguments", Json::array(arguments));

    if (failed(language == Language::Ptx ? addPtx(kernel, numbering, members)
                                         : addShader(kernel, numbering, members)))
      return failure();
    return Json::object(members);
  }

  static Json describeBlock(auto block) { return Json::array({block[0], block[1], block[2]}); }

  LogicalResult addPtx(gpu::GPUFuncOp kernel, const Numbering &numbering,
                       std::vector<Json::Member> &members) {
    Location location = kernel.getLoc();
    members.emplace_back("entry", symbolFor(kernel.getName()));
    members.emplace_back("block", describeBlock(*kernel.getKnownBlockSize()));
    OwningOpRef<ModuleOp> alone = ModuleOp::create(location);
    kernel->moveBefore(alone->getBody(), alone->end());
    if (failed(convertToLLVM(*alone, settings.target, numbering)))
      return failure();

    llvm::Expected<std::string> ptx = generateCode(*alone, settings.target, Effort::Full);
    if (!ptx)
      return emitError(location, llvm::toString(ptx.takeError()));
    files.back().contents = std::move(*ptx);
    return success();
  }

  LogicalResult addShader(gpu::GPUFuncOp kernel, const Numbering &numbering,
                          std::vector<Json::Member> &members) {
    if (holds(kernel, [&](Operation *op) {
          return isa<PrintfOp>(op) &&
                 failed(emitError(op->getLoc())
                        << namesOf(language).title << " export cannot express printing");
        }))
      return failure();
    FailureOr<ExportedShader> shader = exportShader(kernel, language, settings.target, numbering);
    if (failed(shader))
      return failure();
    files.back().contents = std::move(shader->contents);

    const runtime::SpirvKernel &code = shader->code;
    members.emplace_back("entry", code.entry);
    members.emplace_back("block", describeBlock(code.block));
    if (code.subgroupSize)
      members.emplace_back("subgroup_size", code.subgroupSize);

    std::vector<Json> buffers, parameters;
    for (auto [number, binding] : llvm::enumerate(code.bindings)) {
      Json::Member source = {"argument", binding.slot};
      if (binding.kind == Binding::Kind::Parameters)
        source = {"role", "parameters"};
      else if (binding.kind != Binding::Kind::Argument)
        source = {"role", binding.kind == Binding::Kind::ErrorWord ? "error_word" : "failure"};
      buffers.push_back(Json::object({{"binding", number}, source}));
    }
    for (const Parameter &parameter : code.parameters) {
      Json::Member source = {"argument", parameter.slot};
      if (parameter.kind == Parameter::Kind::FirstBlock)
        source = {"role", firstBlockRole(parameter.slot)};
      parameters.push_back(
          Json::object({{"offset", parameter.offset}, {"bytes", parameter.bytes}, source}));
    }
    members.emplace_back("buffers", Json::array(buffers));
    members.emplace_back("parameters", Json::array(parameters));
    return success();
  }

  ModuleOp module;
  Language language;
  Settings settings;
  llvm::StringMap<Signature> signatures;
  /// Where the user's own kernels are.
  DenseSet<Location> writtenKernels;
  NameSet fileNames;
  std::vector<ExportedFile> files;
};

} // namespace

FailureOr<std::vector<ExportedFile>> sarek::exportKernels(ModuleOp module,
                                                          llvm::MemoryBufferRef text,
                                                          Language language,
                                                          const CompileOptions &options) {
  return Exporter(module, language, options).run(text);
}
