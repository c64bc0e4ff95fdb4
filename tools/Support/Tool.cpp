#include "Support/Tool.h"

#include "Sarek/IR/Dialect.h"
#include "Sarek/Registry.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace sarek;

ExitStatus sarek::fail(ExitStatus status, llvm::Error error) {
  std::string message = toString(std::move(error));
  if (!llvm::Regex("^([^\n]*: )?error: ").match(message))
    llvm::errs() << toolName << ": error: ";
  llvm::errs() << message << "\n";
  return status;
}

// The threads of MLIR's pool would not have a deep stack.
SourceProgram::SourceProgram() : context(MLIRContext::Threading::DISABLED), parser(context) {
  DialectRegistry dialects;
  registerDialects(dialects);
  context.appendDialectRegistry(dialects);
  context.loadAllAvailableDialects();
}

ExitStatus SourceProgram::load(StringRef path, ArrayRef<std::string> libraries) {
  for (const std::string &libraryPath : libraries) {
    llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> source = readSource(libraryPath);
    if (!source)
      return fail(UsageError, source.takeError());
    OwningOpRef<ModuleOp> library = parser.parse(std::move(*source));
    if (!library || failed(Registry::of(context).addLibrary(*library)))
      return ProgramError;
  }

  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> source = readSource(path);
  if (!source)
    return fail(UsageError, source.takeError());
  text = **source;
  if (text.getBuffer().trim().empty())
    return fail(UsageError, llvm::createStringError("'" + path + "' is empty"));
  module = parser.parse(std::move(*source));
  return module ? Success : ProgramError;
}
