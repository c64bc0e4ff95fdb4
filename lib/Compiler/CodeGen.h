// From the `llvm` dialect to machine code: an object file for the CPU, or PTX.
#ifndef SAREK_COMPILER_CODEGEN_H
#define SAREK_COMPILER_CODEGEN_H

#include "Conversion/Target.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

namespace sarek {

class CodeGenerator {
public:
  static llvm::Expected<CodeGenerator> create(const Target &target);

  /// Host code that only launches kernels is not worth optimising.
  enum class Effort : uint8_t { Quick, Full };

  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> generate(mlir::ModuleOp module,
                                                               Effort effort);

private:
  explicit CodeGenerator(std::unique_ptr<llvm::TargetMachine> machine)
      : machine(std::move(machine)) {}

  void optimize(llvm::Module &module);

  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace sarek

#endif // SAREK_COMPILER_CODEGEN_H
