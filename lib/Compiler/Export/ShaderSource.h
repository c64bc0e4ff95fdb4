// A kernel as source code for people, by way of SPIR-V and SPIRV-Cross.
#ifndef SAREK_COMPILER_EXPORT_SHADERSOURCE_H
#define SAREK_COMPILER_EXPORT_SHADERSOURCE_H

#include "Compiler/Export/Export.h"
#include "Conversion/Target.h"
#include "Conversion/ToLLVM/Numbering.h"
#include "Runtime/Kernel.h"

namespace sarek {

struct ExportedShader {
  /// Its entry is the one that `contents` has.
  runtime::SpirvKernel code;
  std::string contents;
};

/// Uses up a flat `gpu.func`, whose arguments have names that differ. What the language cannot
/// express is a diagnostic.
mlir::FailureOr<ExportedShader> exportShader(mlir::Operation *kernel, Language language,
                                             const Target &target, const Numbering &numbering);

} // namespace sarek

#endif // SAREK_COMPILER_EXPORT_SHADERSOURCE_H
