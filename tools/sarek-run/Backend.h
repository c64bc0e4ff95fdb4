// What `--device` names: a device of the runtime, or the interpreter.
#ifndef SAREK_RUN_BACKEND_H
#define SAREK_RUN_BACKEND_H

#include "Compiler/Compile.h"
#include "Runtime/Device.h"

namespace sarek {

class Backend {
public:
  static llvm::Expected<Backend> open(llvm::StringRef name, unsigned threads);
  static void printAll(llvm::raw_ostream &out);

  /// What `auto` turned out to be, for one.
  llvm::StringRef name() const { return chosen; }

  /// Returns null after a diagnostic. The result must not outlive the backend.
  std::unique_ptr<Executable> prepare(mlir::ModuleOp source, const CompileOptions &options) const;

private:
  std::string chosen;
  /// Null for the interpreter.
  std::unique_ptr<runtime::Device> device;
};

} // namespace sarek

#endif // SAREK_RUN_BACKEND_H
