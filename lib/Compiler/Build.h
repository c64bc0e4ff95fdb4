// From the bytes of a source file to a program that runs, by way of the disk cache. This is what
// sarek-run and the C API call.
//
//   BuildResult built = buildProgram({.source = {"sum.mlir", text}}, device.info());
//   if (!built.program)
//     return report(built.log);
//   runtime::LoadedProgram loaded(device, built.program->program());
#ifndef SAREK_COMPILER_BUILD_H
#define SAREK_COMPILER_BUILD_H

#include "Compiler/Options.h"
#include "Compiler/Signature.h"
#include "Runtime/Program.h"

namespace sarek {

/// MLIR text in UTF-8, or bytecode. `name` is the file that messages name.
struct SourceFile {
  std::string name, bytes;
};

struct BuildRequest {
  SourceFile source;
  /// Modules whose functions `sarek.intrinsic` may name.
  std::vector<SourceFile> libraries;
  CompileOptions options;
  /// When false, the cache is neither read nor written.
  bool useCache = true;
};

/// One diagnostic of the compiler's. A note follows the message that it belongs to.
struct BuildMessage {
  enum class Severity : uint8_t { Error, Warning, Remark, Note };

  Severity severity = Severity::Error;
  /// The innermost place, counted from 1. Without one, `file` is empty and the rest are 0.
  std::string file;
  unsigned line = 0, column = 0;
  std::string text;
};

/// Any number of threads may use one at once, on any stack.
class BuiltProgram {
public:
  virtual ~BuiltProgram() = default;

  virtual const Signature &signature() const = 0;
  /// It refers to this object, which must outlive each LoadedProgram made from it. A kernel is
  /// fetched from the cache, or compiled and stored there, when it is first asked for.
  virtual const runtime::Program &program() const = 0;
  /// The time that building took. LoadedProgram counts that of the kernels.
  virtual double buildMilliseconds() const = 0;
  /// Whether the program, and every kernel asked for so far, came from the cache.
  virtual bool isCached() const = 0;
};

struct BuildResult {
  /// Null on failure, and `messages` then holds an error.
  std::unique_ptr<BuiltProgram> program;
  /// Whether the failure is that the source has no function of the entry's name.
  bool lacksEntry = false;
  std::vector<BuildMessage> messages;
  /// The messages as a tool prints them, each with its line of source and a caret.
  std::string log;
};

/// Any number of threads may call this at once, on any stack. It prints nothing. Each call has a
/// registry of its own, with only the standard library and `request.libraries` in it.
BuildResult buildProgram(const BuildRequest &request, const runtime::DeviceInfo &device);

} // namespace sarek

#endif // SAREK_COMPILER_BUILD_H
