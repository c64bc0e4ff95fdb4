// A flat program as machine code. The host function is compiled at once, and each kernel when the
// runtime first launches it, so that versions which never run cost little.
#ifndef SAREK_COMPILER_COMPILEDPROGRAM_H
#define SAREK_COMPILER_COMPILEDPROGRAM_H

#include "Compiler/CodeGen.h"
#include "Compiler/Jit.h"
#include "Compiler/Pipeline.h"
#include "Conversion/ToLLVM/Numbering.h"
#include "Runtime/Program.h"

namespace sarek {

class CompiledProgram {
public:
  static llvm::Expected<std::unique_ptr<CompiledProgram>>
  create(mlir::OwningOpRef<mlir::ModuleOp> flat, const Settings &settings);

  /// It refers to this object.
  const runtime::Program &program() const { return description; }

private:
  CompiledProgram(mlir::ModuleOp flat, Settings settings, CodeGenerator forHost,
                  CodeGenerator forDevice, std::unique_ptr<Jit> jit);

  llvm::Error compileHost(mlir::ModuleOp host);
  llvm::Expected<runtime::KernelCode> compileKernel(mlir::ModuleOp source);

  Settings settings;
  Numbering numbering;
  CodeGenerator forHost, forDevice;
  std::unique_ptr<Jit> jit;
  /// A module for each kernel.
  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> kernels;
  runtime::Program description;
};

} // namespace sarek

#endif // SAREK_COMPILER_COMPILEDPROGRAM_H
