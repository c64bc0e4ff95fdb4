#include "Compiler/Export/Export.h"
#include "Support/Flags.h"
#include "Support/Outputs.h"
#include "Support/Tool.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace sarek;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

namespace {

struct CommandLine {
  std::string program, device, emit, folder;
  std::vector<std::string> libraries;
  CompileOptions options = {.entry = ""};
  bool help = false;
};

std::vector<Flag> flagsOf(CommandLine &line) {
  return {
      {"--emit", "LANGUAGE", "ptx, spirv, glsl, msl or hlsl", storeIn(line.emit)},
      {"-o", "FOLDER", "where the files go; it is created if need be", storeIn(line.folder)},
      {"--device", "NAME", "cuda for ptx, vulkan for the others; that is the default",
       storeIn(line.device)},
      {"--entry", "NAME", "export only this function's kernels, or this kernel",
       storeIn(line.options.entry)},
      {"--library", "FILE.mlir...", "modules whose functions sarek.intrinsic may name",
       appendTo(line.libraries)},
      {"--unchecked", "", "drop the checks on each element, such as those of bounds",
       setTo(line.options.unchecked, true)},
      {"--help", "", "print this page", setTo(line.help, true)},
  };
}

void printHelp(ArrayRef<Flag> flags) {
  llvm::outs()
      << R"(Writes a file for each kernel of a Sarek program, and a manifest of how to launch them.

Usage: sarek-compile PROGRAM.mlir --emit LANGUAGE -o FOLDER [OPTION]...

Options:
)";
  printFlags(flags, llvm::outs());
  llvm::outs() << R"(
Example:
  sarek-compile block_sums.mlir --emit glsl -o shaders

The exit status is 0 on success, 1 for an error in the program, and 2 for a wrong command line.
)";
}

Expected<Language> chooseLanguage(const CommandLine &line) {
  constexpr StringLiteral offered = "ptx, spirv, glsl, msl or hlsl";
  if (line.emit.empty())
    return createStringError("--emit is needed, with " + offered);
  if (line.emit == "library")
    return createStringError("this build does not offer --emit library; it emits " + offered);
  const auto *names =
      llvm::find_if(languages, [&](auto &names) { return names.flag == line.emit; });
  if (names == std::end(languages))
    return createStringError("--emit: expected " + offered + ", but found '" + line.emit + "'");

  StringRef device = names->language == Language::Ptx ? "cuda" : "vulkan";
  if (!line.device.empty() && line.device != device)
    return createStringError("--emit " + line.emit + " needs --device " + device + ", not '" +
                             line.device + "'");
  return names->language;
}

Error checkEntry(ModuleOp module, const CommandLine &line) {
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
  Expected<Language> language = chooseLanguage(line);
  if (!language)
    return fail(UsageError, language.takeError());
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
  FailureOr<std::vector<ExportedFile>> files = exportKernels(
      *program.module, {sources->source.bytes, sources->source.name}, *language, line.options);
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
