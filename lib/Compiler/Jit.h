// Loads object files into this process, and binds them to the runtime and the math libraries.
#ifndef SAREK_COMPILER_JIT_H
#define SAREK_COMPILER_JIT_H

#include "llvm/Support/Error.h"

namespace sarek {

class Jit {
public:
  static llvm::Expected<std::unique_ptr<Jit>> create();
  ~Jit();

  /// The address of `symbol` in `object`, which stays loaded for as long as this lives.
  llvm::Expected<void *> load(llvm::StringRef object, llvm::StringRef symbol);

private:
  Jit();

  struct State;
  std::unique_ptr<State> state;
};

} // namespace sarek

#endif // SAREK_COMPILER_JIT_H
