#include "Compiler/Library/Link.h"

#include "Compiler/Installation.h"
#include "Compiler/Records.h"
#include "Values/File.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <dlfcn.h>
#include <sleef.h>

using namespace llvm;
using namespace sarek;
using namespace sarek::library;

extern "C" int TBB_runtime_interface_version();

/// The shared library that this process has `function` from.
template <typename Function>
static std::string libraryOf(Function *function) {
  Dl_info info{};
  dladdr(reinterpret_cast<void *>(function), &info);
  return info.dli_fname;
}

/// The words of `$CC`, or else the first compiler on the path.
static Expected<std::vector<std::string>> findCompiler() {
  SmallVector<StringRef> words;
  std::string chosen = sys::Process::GetEnv("CC").value_or("");
  SplitString(chosen, words);
  for (StringRef name : words.empty() ? SmallVector<StringRef>{"cc", "gcc", "clang", "clang-22"}
                                      : SmallVector<StringRef>{words.front()})
    if (ErrorOr<std::string> path = sys::findProgramByName(name)) {
      std::vector<std::string> command = {*path};
      append_range(command, drop_begin(words, !words.empty()));
      return command;
    }
  return createStringError("linking a library needs a C compiler, but " +
                           (words.empty() ? "there is no cc on the path; install one, or set CC"
                                          : "CC is '" + chosen + "', which is not on the path"));
}

/// The tables that LibraryRuntime/Devices.cpp reads.
static std::string tablesOf(const Image &image, ArrayRef<ObjectCode> code) {
  std::string text, table;
  for (auto [number, object] : enumerate(code)) {
    text += formatv("void code{0}(void) __asm__(\"{1}\");\n", number, object.symbol);
    table += formatv("code{0}, ", number);
  }
  std::string bytes = encode(image);
  text += "void (*const sarekLibraryCode[])(void) = {" + table + "};\n" +
          "const size_t sarekLibraryImageSize = " + std::to_string(bytes.size()) + ";\n" +
          "const char sarekLibraryImage[] = \"";
  for (unsigned char byte : bytes)
    if (isAlnum(static_cast<char>(byte)))
      text += static_cast<char>(byte);
    else
      text += {'\\', hexdigit(byte >> 6), hexdigit(byte >> 3 & 7), hexdigit(byte & 7)};
  return text + "\";\n";
}

static Error run(ArrayRef<std::string> command, const std::string &log) {
  std::string problem;
  int status = sys::ExecuteAndWait(command.front(), to_vector_of<StringRef>(command), std::nullopt,
                                   {StringRef(), StringRef(log), StringRef(log)}, 0, 0, &problem);
  if (status == 0)
    return Error::success();
  if (auto output = MemoryBuffer::getFile(log); output && (*output)->getBufferSize() > 0)
    problem = "\n" + (*output)->getBuffer().rtrim().str();
  else if (problem.empty())
    problem = "it ended with status " + std::to_string(status);
  return createStringError(command.front() + " cannot link the library: " + problem);
}

Expected<std::vector<ExportedFile>> library::link(StringRef name, const Interface &interface,
                                                  const Image &image, ArrayRef<ObjectCode> code) {
  std::string runtime = installationRoot() + "/lib/sarek/libSarekLibraryRuntime.a";
  if (!sys::fs::exists(runtime))
    return createStringError("linking a library needs " + runtime + ", which is missing");
  std::vector<std::string> command;
  if (Error error = findCompiler().moveInto(command))
    return error;
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("sarek-library", folder))
    return createStringError("cannot make a temporary folder: " + error.message());
  scope_exit removal([&] { std::ignore = sys::fs::remove_directories(folder); });

  std::vector<ExportedFile> inputs = {
      {"library.c", interface.header + interface.definitions + tablesOf(image, code)}};
  for (auto [number, object] : enumerate(code))
    inputs.push_back({std::to_string(number) + ".o", object.bytes});
  // The linker takes a file that is not an object for a script.
  inputs.push_back({"exports.ld",
                    "VERSION { { global: " + join(interface.symbols, "; ") + "; local: *; }; }\n"});
  for (const ExportedFile &input : inputs)
    if (Error error = writeToOutput(command.emplace_back((folder + "/" + input.name).str()),
                                    [&](raw_ostream &out) -> Error {
                                      out << input.contents;
                                      return Error::success();
                                    }))
      return error;

  std::string soname = ("lib" + name + ".so").str(), output = (folder + "/output").str();
  // Threads of the runtime outlive a dlclose.
  command.insert(command.end(),
                 {runtime, "-shared", "-fPIC", "-O1", "-w", "-s", "-o", output, "-Xlinker",
                  "-soname=" + soname,
                  "-Wl,--as-needed,--gc-sections,-z,defs,-z,nodelete,-z,noexecstack"});

  std::vector<std::string> needed = {libraryOf(TBB_runtime_interface_version)};
  if (any_of(code,
             [](const ObjectCode &object) { return StringRef(object.bytes).contains("Sleef_"); }))
    needed.push_back(libraryOf(Sleef_sin_u10));
  std::vector<std::pair<std::string, std::string>> outputs = {{soname, output}};
  command.emplace_back("-Wl,-rpath,$ORIGIN");
  for (const std::string &path : needed) {
    command.push_back(path);
    if (!StringRef(path).starts_with("/lib") && !StringRef(path).starts_with("/usr/lib"))
      outputs.emplace_back(sys::path::filename(path), path);
  }
  // Only a C++ compiler would come with a plain libstdc++.so.
  command.insert(command.end(), {"-l:libstdc++.so.6", "-lm", "-ldl", "-pthread"});
  if (Error error = run(command, (folder + "/log").str()))
    return error;

  std::vector<ExportedFile> files;
  for (const auto &[file, path] : outputs) {
    Expected<std::unique_ptr<MemoryBuffer>> contents = readFile(path);
    if (!contents)
      return contents.takeError();
    files.push_back({file, (*contents)->getBuffer().str()});
  }
  return files;
}
