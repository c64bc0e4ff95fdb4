// What `--device` names: a device of the runtime, or the interpreter.
#ifndef SAREK_RUN_BACKEND_H
#define SAREK_RUN_BACKEND_H

#include "Support/Tool.h"
#include "Values/Executable.h"

namespace sarek {

/// An entry function that is ready to run.
struct Runnable {
  Signature signature;
  mlir::FunctionType type;
  /// Null for the interpreter.
  std::shared_ptr<BuiltProgram> built;
  /// Empty unless it is wanted. Each run adds to it.
  std::vector<runtime::KernelProfile> profile;
  std::unique_ptr<Executable> executable;
};

class Backend {
public:
  static llvm::Expected<Backend> open(llvm::StringRef name, unsigned threads);
  static void printAll(llvm::raw_ostream &out);

  /// What `auto` turned out to be, for one.
  llvm::StringRef name() const { return chosen; }

  /// Fills `runnable`, which must not outlive the backend, or says what is wrong.
  ExitStatus prepare(const BuildRequest &request, bool profiles, Runnable &runnable);

private:
  ExitStatus interpret(const BuildRequest &request, Runnable &runnable);
  ExitStatus build(const BuildRequest &request, bool profiles, Runnable &runnable);

  std::string chosen;
  /// Null for the interpreter.
  std::unique_ptr<runtime::Device> device;
  /// One of these holds the types of the runnable.
  std::unique_ptr<SourceProgram> interpreted;
  std::unique_ptr<mlir::MLIRContext> typeContext;
};

} // namespace sarek

#endif // SAREK_RUN_BACKEND_H
