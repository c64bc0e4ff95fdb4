// From a program to files that others load: one for each kernel, and a manifest that says how to
// bind and launch them. docs/sarek-compile.md defines the manifest.
#ifndef SAREK_COMPILER_EXPORT_EXPORT_H
#define SAREK_COMPILER_EXPORT_EXPORT_H

#include "Compiler/Options.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace sarek {

enum class Language : uint8_t { Ptx, Spirv, Glsl, Msl, Hlsl };

struct LanguageNames {
  Language language;
  /// On the command line and in the manifest; in messages; of files.
  llvm::StringLiteral flag, title, extension;
};

constexpr LanguageNames languages[] = {{Language::Ptx, "ptx", "PTX", ".ptx"},
                                       {Language::Spirv, "spirv", "SPIR-V", ".spv"},
                                       {Language::Glsl, "glsl", "GLSL", ".comp"},
                                       {Language::Msl, "msl", "MSL", ".metal"},
                                       {Language::Hlsl, "hlsl", "HLSL", ".hlsl"}};

constexpr const LanguageNames &namesOf(Language language) {
  return languages[static_cast<size_t>(language)];
}

struct ExportedFile {
  std::string name, contents;
};

/// Uses up `module`, which was parsed from `text`. The entry may be a function or a kernel. With
/// none, it exports `main`, or else every public function, and each kernel that nothing launches.
/// The manifest is the last file.
mlir::FailureOr<std::vector<ExportedFile>> exportKernels(mlir::ModuleOp module,
                                                         llvm::MemoryBufferRef text,
                                                         Language language,
                                                         const CompileOptions &options);

} // namespace sarek

#endif // SAREK_COMPILER_EXPORT_EXPORT_H
