// The processors that a library is compiled for. It cannot know which GPU it will meet, so it holds
// a version of each function for each of a few families, and picks one when it opens a device.
#ifndef SAREK_COMPILER_LIBRARY_TARGETS_H
#define SAREK_COMPILER_LIBRARY_TARGETS_H

#include "Compiler/Library/Image.h"
#include "Conversion/Target.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace sarek::library {

/// `native`, or one of LLVM's names, such as `x86-64-v3`. With no name, it is this machine's
/// processor for the CPU, and for a GPU one that any machine can stand in for.
llvm::Expected<Target> cpuNamed(llvm::StringRef name, llvm::StringRef device);

/// Those of the runtime's CpuFeatures that `cpu` has.
std::vector<std::string> featuresToCheck(const Target &cpu);

/// A typical member of each family of "cpu", "cuda" or "vulkan", the most capable first.
std::vector<runtime::DeviceInfo> familiesOf(llvm::StringRef device);

/// Leaves in `version.vulkan` only what its kernels use, so that more devices can run it.
void dropUnusedFeatures(Version &version);

} // namespace sarek::library

#endif // SAREK_COMPILER_LIBRARY_TARGETS_H
