// From the files that users write to verified modules.
#ifndef SAREK_COMPILER_SOURCE_H
#define SAREK_COMPILER_SOURCE_H

#include "Compiler/Build.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"

namespace sarek {

/// Reads bytecode as it is, and text as UTF-8 without a byte-order mark. `-` is standard input.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readSource(llvm::StringRef path);

/// The error for text that is past a limit, which MLIR's parser must not see.
llvm::Error checkTextLimits(const llvm::MemoryBuffer &source);

/// A context with all of Sarek's dialects loaded, which compiles on the thread that calls it.
std::unique_ptr<mlir::MLIRContext> createContext();

/// An error that lists the functions of `module`, which was read from `file`, if it lacks this one.
llvm::Error checkHasFunction(mlir::ModuleOp module, llvm::StringRef name, llvm::StringRef file);

/// Parses sources. While it lives, the context's diagnostics go to `log`, as
/// `file:line:column: error: ...` above the line and a caret, and to `messages` if there is one.
class SourceParser {
public:
  explicit SourceParser(mlir::MLIRContext &context, llvm::raw_ostream &log = llvm::errs(),
                        std::vector<BuildMessage> *messages = nullptr);

  /// Returns null after a diagnostic.
  mlir::OwningOpRef<mlir::ModuleOp> parse(std::unique_ptr<llvm::MemoryBuffer> source);
  /// Parses the request's source, once its libraries are in the context's registry.
  mlir::OwningOpRef<mlir::ModuleOp> parseProgram(const BuildRequest &request);

  /// Reports an error without its line of source.
  void report(BuildMessage error);

private:
  mlir::OwningOpRef<mlir::ModuleOp> parse(const SourceFile &source);

  mlir::MLIRContext &context;
  llvm::raw_ostream &log;
  std::vector<BuildMessage> *messages;
  llvm::SourceMgr sources;
  mlir::SourceMgrDiagnosticHandler handler;
  mlir::ScopedDiagnosticHandler recorder;
};

/// Calls `work` on a stack that is deep enough for the compiler to recurse to the nesting limit.
int callWithDeepStack(llvm::function_ref<int()> work);

/// The same, and a `fork` by another thread waits until it returns, since the child would otherwise
/// inherit locks that nothing ever releases.
void runCompiler(llvm::function_ref<void()> work);

} // namespace sarek

#endif // SAREK_COMPILER_SOURCE_H
