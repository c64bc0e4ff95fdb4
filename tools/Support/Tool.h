// How a tool loads the program that it is given, and how it fails.
#ifndef SAREK_SUPPORT_TOOL_H
#define SAREK_SUPPORT_TOOL_H

#include "Compiler/Source.h"

namespace sarek {

/// Each tool sets this first.
inline const char *toolName = "sarek";

enum ExitStatus : uint8_t { Success = 0, ProgramError = 1, UsageError = 2 };

/// Prints `error`, and returns `status`.
ExitStatus fail(ExitStatus status, llvm::Error error);

/// Reads a program's file, which must not be empty, and those of its libraries.
llvm::Expected<BuildRequest> readSources(llvm::StringRef path,
                                         llvm::ArrayRef<std::string> libraries);

/// A parsed program, in a context that holds its libraries.
struct SourceProgram {
  /// Says what is wrong, and leaves `module` null, if it cannot be parsed.
  explicit SourceProgram(const BuildRequest &sources)
      : context(createContext()), parser(*context), module(parser.parseProgram(sources)) {}

  std::unique_ptr<mlir::MLIRContext> context;
  SourceParser parser;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace sarek

#endif // SAREK_SUPPORT_TOOL_H
