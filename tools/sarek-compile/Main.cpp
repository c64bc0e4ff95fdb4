#include "Compiler/Export/Export.h"
#include "Compiler/Library/Library.h"
#include "Compiler/Library/Targets.h"
#include "Support/Flags.h"
#include "Support/Outputs.h"
#include "Support/Tool.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace sarek;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

namespace {

struct CommandLine {
  std::string program, device, emit, folder, cpu, name;
  std::vector<std::string> libraries;
  CompileOptions options = {.entry = ""};
  bool help = false;
};

std::vector<Flag> flagsOf(CommandLine &line) {
  return {
      {"--emit", "WHAT", "library, ptx, spirv, glsl, msl or hlsl", storeIn(line.emit)},
      {"-o", "FOLDER", "where the files go; it is created if need be", storeIn(line.folder)},
      {"--device", "NAME", "for a library: cpu (the default), cuda or vulkan",
       storeIn(line.device)},
      {"--cpu", "TYPE", "the processor that a library is for: native, x86-64-v3, znver4, ...",
       storeIn(line.cpu)},
      {"--name", "NAME", "of a library; that of the program's file by default", storeIn(line.name)},
      {"--entry", "NAME", "export only this function, or this kernel", storeIn(line.options.entry)},
      {"--library", "FILE.mlir...", "modules whose functions sarek.intrinsic may name",
       appendTo(line.libraries)},
      {"--unchecked", "", "drop the checks on each element, such as those of bounds",
       setTo(line.options.unchecked, true)},
      {"--help", "", "print this page", setTo(line.help, true)},
  };
}

void printHelp(ArrayRef<Flag> flags) {
  llvm::outs()
      << R"(Compiles a Sarek program to a shared library and a C header, or to a file for each kernel and a
manifest of how to launch them.

Usage: sarek-compile PROGRAM.mlir --emit WHAT -o FOLDER [OPTION]...

Options:
)";
  printFlags(flags, llvm::outs());
  llvm::outs() << R"(
Examples:
  sarek-compile smooth.mlir --emit library --cpu x86-64-v3 -o out
  sarek-compile block_sums.mlir --emit glsl -o shaders

The exit status is 0 on success, 1 for an error in the program, and 2 for a wrong command line.
)";
}

Expected<Language> chooseLanguage(const CommandLine &line) {
  constexpr StringLiteral offered = "library, ptx, spirv, glsl, msl or hlsl";
  if (line.emit.empty())
    return createStringError("--emit is needed, with " + offered);
  const auto *names =
      llvm::find_if(languages, [&](auto &names) { return names.flag == line.emit; });
  if (names == std::end(languages))
    return createStringError("--emit: expected " + offered + ", but found '" + line.emit + "'");

  if (!line.cpu.empty() || !line.name.empty())
    return createStringError("--cpu and --name are only for --emit library");
  StringRef device = names->language == Language::Ptx ? "cuda" : "vulkan";
  if (!line.device.empty() && line.device != device)
    return createStringError("--emit " + line.emit + " needs --device " + device + ", not '" +
                             line.device + "'");
  return names->language;
}

Expected<LibraryRequest> describeLibrary(const CommandLine &line) {
  LibraryRequest request{.name = line.name,
                         .device = line.device.empty() ? "cpu" : line.device,
                         .options = line.options};
  if (!llvm::is_contained({"cpu", "cuda", "vulkan"}, request.device))
    return createStringError("--device: expected cpu, cuda or vulkan, but found '" + line.device +
                             "'");
  if (Error error = library::cpuNamed(line.cpu, request.device).moveInto(request.cpu))
    return createStringError("--cpu: " + toString(std::move(error)));
  if (request.name.empty() && line.program != "-")
    request.name = llvm::sys::path::stem(line.program);
  if (request.name.empty())
    return createStringError("--name is needed, since the program's file gives none");
  if (StringRef(request.name).contains('/'))
    return createStringError("--name: expected a name without '/', but found '" + line.name + "'");
  return request;
}

Error checkEntry(ModuleOp module, const CommandLine &line) {
  if (line.emit == "library" && !line.options.entry.empty())
    return checkHasFunction(module, line.options.entry, line.program);
  SmallVector<StringRef> names;
  for (auto function : module.getOps<FunctionOpInterface>())
    if (!function.isExternal())
      names.push_back(function.getName());
  if (line.options.entry.empty() || llvm::is_contained(names, line.options.entry))
    return Error::success();
  return createStringError("'" + line.program + "' has no function or kernel @" +
                           line.options.entry +
                           (names.empty() ? "" : "; --entry may name " + llvm::join(names, ", ")));
}

Error write(StringRef folder, ArrayRef<ExportedFile> files) {
  if (std::error_code error = llvm::sys::fs::create_directories(folder))
    return createStringError("cannot create the folder '" + folder + "': " + error.message());
  if (!llvm::sys::fs::is_directory(folder))
    return createStringError("'" + folder + "' is not a folder");
  Expected<std::vector<Destination>> destinations = findDestinations(llvm::map_to_vector(
      files, [&](const ExportedFile &file) { return (folder + "/" + file.name).str(); }));
  if (!destinations)
    return destinations.takeError();
  return writeAll(*destinations,
                  [&](size_t number, raw_ostream &out) { out << files[number].contents; });
}

ExitStatus exportProgram(const CommandLine &line) {
  if (line.program.empty())
    return fail(UsageError, createStringError("no program is given; see --help"));
  std::optional<Language> language;
  LibraryRequest library;
  if (Error error = line.emit == "library" ? describeLibrary(line).moveInto(library)
                                           : chooseLanguage(line).moveInto(language))
    return fail(UsageError, std::move(error));
  if (line.folder.empty())
    return fail(UsageError, createStringError("-o is needed, with the folder to write to"));

  Expected<BuildRequest> sources = readSources(line.program, line.libraries);
  if (!sources)
    return fail(UsageError, sources.takeError());
  SourceProgram program(*sources);
  if (!program.module)
    return ProgramError;
  if (Error error = checkEntry(*program.module, line))
    return fail(UsageError, std::move(error));
  llvm::MemoryBufferRef text(sources->source.bytes, sources->source.name);
  FailureOr<std::vector<ExportedFile>> files =
      language ? exportKernels(*program.module, text, *language, line.options)
               : compileLibrary(*program.module, text, library);
  if (failed(files))
    return ProgramError;
  if (Error error = write(line.folder, *files))
    return fail(UsageError, std::move(error));
  return Success;
}

} // namespace

extern "C" int sarek_compile_main(int argc, char **argv) {
  toolName = "sarek-compile";
  CommandLine line;
  std::vector<Flag> flags = flagsOf(line);
  if (Error error = parseFlags(flags, ArrayRef<const char *>(argv + 1, argv + argc),
                               "only one is compiled at a time")
                        .moveInto(line.program))
    return fail(UsageError, std::move(error));
  if (!line.help)
    return callWithDeepStack([&] { return exportProgram(line); });
  printHelp(flags);
  return Success;
}
