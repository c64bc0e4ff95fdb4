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

/// A parsed program, in a context that holds its libraries.
struct SourceProgram {
  SourceProgram();

  /// Says what is wrong, unless it returns Success.
  ExitStatus load(llvm::StringRef path, llvm::ArrayRef<std::string> libraries);

  mlir::MLIRContext context;
  SourceParser parser;
  llvm::MemoryBufferRef text;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace sarek

#endif // SAREK_SUPPORT_TOOL_H
