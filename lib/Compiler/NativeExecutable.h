// Passes host values to and from a compiled program.
#ifndef SAREK_COMPILER_NATIVEEXECUTABLE_H
#define SAREK_COMPILER_NATIVEEXECUTABLE_H

#include "Compiler/Build.h"
#include "Values/Executable.h"
#include "mlir/IR/TypeRange.h"

namespace sarek {

/// `resultTypes` are those of the program's signature, in the context that the results should have.
/// Each run adds to `profile`, if that has a place for each kernel.
std::unique_ptr<Executable> makeNativeExecutable(std::shared_ptr<BuiltProgram> program,
                                                 runtime::Device &device,
                                                 mlir::TypeRange resultTypes,
                                                 std::span<runtime::KernelProfile> profile = {});

} // namespace sarek

#endif // SAREK_COMPILER_NATIVEEXECUTABLE_H
