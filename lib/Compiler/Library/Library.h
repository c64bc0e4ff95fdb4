// From a program to a shared library and its C header. docs/compiled-libraries.md describes both.
#ifndef SAREK_COMPILER_LIBRARY_LIBRARY_H
#define SAREK_COMPILER_LIBRARY_LIBRARY_H

#include "Compiler/Export/Export.h"
#include "Conversion/Target.h"

namespace sarek {

struct LibraryRequest {
  /// The NAME of `libNAME.so` and `NAME.h`.
  std::string name;
  /// "cpu", "cuda" or "vulkan".
  std::string device;
  /// The processor that runs its machine code; see Targets.h.
  Target cpu;
  /// With no entry, the library has every public function.
  CompileOptions options;
};

/// `module` was parsed from `text`. After the header and the library come any libraries that it
/// needs and that are not the system's.
mlir::FailureOr<std::vector<ExportedFile>>
compileLibrary(mlir::ModuleOp module, llvm::MemoryBufferRef text, const LibraryRequest &request);

} // namespace sarek

#endif // SAREK_COMPILER_LIBRARY_LIBRARY_H
