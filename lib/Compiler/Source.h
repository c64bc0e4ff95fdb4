// From the files that users write to verified modules.
#ifndef SAREK_COMPILER_SOURCE_H
#define SAREK_COMPILER_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"

namespace sarek {

/// How deep the brackets of a source file, or the regions of bytecode, may nest.
constexpr unsigned nestingLimit = 1024;

/// Reads bytecode as it is, and text as UTF-8 without a byte-order mark. `-` is standard input.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readSource(llvm::StringRef path);

/// The error for text that nests past the limit, which MLIR's parser would overflow its stack on.
llvm::Error checkNesting(const llvm::MemoryBuffer &source);

/// Parses sources. While it lives, the context's diagnostics go to standard error, as
/// `file:line:column: error: ...` above the line and a caret.
class SourceParser {
public:
  explicit SourceParser(mlir::MLIRContext &context);

  /// Returns null after a diagnostic.
  mlir::OwningOpRef<mlir::ModuleOp> parse(std::unique_ptr<llvm::MemoryBuffer> source);

private:
  mlir::MLIRContext &context;
  llvm::SourceMgr sources;
  mlir::SourceMgrDiagnosticHandler handler;
};

/// Calls `work` on a stack that is deep enough for the compiler to recurse to the nesting limit.
int callWithDeepStack(llvm::function_ref<int()> work);

} // namespace sarek

#endif // SAREK_COMPILER_SOURCE_H
