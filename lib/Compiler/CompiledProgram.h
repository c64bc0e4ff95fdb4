// A program's machine code, loaded into this process. The host function is loaded at once, and each
// kernel when the runtime first launches it, so that versions which never run cost little.
#ifndef SAREK_COMPILER_COMPILEDPROGRAM_H
#define SAREK_COMPILER_COMPILEDPROGRAM_H

#include "Compiler/Build.h"
#include "Compiler/FlatProgram.h"

#include <chrono>

namespace sarek {

/// Only one thread at a time calls `get`.
class KernelSource {
public:
  virtual ~KernelSource() = default;

  virtual llvm::Expected<KernelImage> get(size_t number) = 0;
  /// Whether nothing of the program has had to be compiled.
  virtual bool isCached() const { return false; }
};

/// `start` is when building began.
llvm::Expected<std::unique_ptr<BuiltProgram>>
loadProgram(Signature signature, const HostImage &host, std::unique_ptr<KernelSource> kernels,
            std::chrono::steady_clock::time_point start);

/// Calls `work` on a deep stack. A `fork` by another thread waits until it returns, since the child
/// would otherwise inherit locks that nothing ever releases.
void runCompiler(llvm::function_ref<void()> work);

} // namespace sarek

#endif // SAREK_COMPILER_COMPILEDPROGRAM_H
