// Passes host values to and from a compiled program.
#ifndef SAREK_COMPILER_NATIVEEXECUTABLE_H
#define SAREK_COMPILER_NATIVEEXECUTABLE_H

#include "Compiler/CompiledProgram.h"
#include "Values/Executable.h"

namespace sarek {

/// `signature` is the entry's once aggregates are split, while tensors are still tensors.
std::unique_ptr<Executable> makeNativeExecutable(std::unique_ptr<CompiledProgram> program,
                                                 runtime::Device &device,
                                                 mlir::FunctionType signature,
                                                 double compileMilliseconds);

} // namespace sarek

#endif // SAREK_COMPILER_NATIVEEXECUTABLE_H
