// A program at level 4, whose host function and kernels are compiled one at a time into images:
// plain data, which can be loaded into this process, kept in the cache or linked into a library.
#ifndef SAREK_COMPILER_FLATPROGRAM_H
#define SAREK_COMPILER_FLATPROGRAM_H

#include "Compiler/Pipeline.h"
#include "Conversion/ToLLVM/Numbering.h"
#include "Runtime/Program.h"

namespace sarek {

/// An object file, and the one function in it that is called from outside.
struct ObjectCode {
  std::string bytes, symbol;
};

struct HostImage {
  ObjectCode code;
  std::vector<runtime::Site> sites;
  /// One for each kernel.
  std::vector<runtime::KernelOrigin> origins;
};

using KernelImage = std::variant<ObjectCode, runtime::PtxKernel, runtime::SpirvKernel>;

/// A copy of `source` at `stage`, or null after a diagnostic.
mlir::OwningOpRef<mlir::ModuleOp> lowerTo(Stage stage, mlir::ModuleOp source,
                                          const Settings &settings);

Target targetFor(const runtime::DeviceInfo &device);
Settings settingsFor(Target target, const CompileOptions &options);

class FlatProgram {
public:
  /// `cpu` runs the host function. `prefix` starts the symbol of each object, so that those of
  /// several programs can be linked together.
  FlatProgram(mlir::OwningOpRef<mlir::ModuleOp> flat, Settings settings,
              Target cpu = Target::host(), std::string prefix = "");

  /// This uses up the host function.
  llvm::Expected<HostImage> compileHost();
  llvm::Expected<KernelImage> compileKernel(size_t number) const;
  mlir::Location kernelLocation(size_t number) const { return kernels[number].get().getLoc(); }

private:
  /// Puts the prefix on the function that `name` was lowered to, and gives its symbol.
  std::string exportFunction(mlir::ModuleOp lowered, llvm::StringRef name) const;

  Settings settings;
  Target cpu;
  std::string prefix;
  Numbering numbering;
  mlir::OwningOpRef<mlir::ModuleOp> host;
  /// A module for each kernel.
  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> kernels;
};

} // namespace sarek

#endif // SAREK_COMPILER_FLATPROGRAM_H
