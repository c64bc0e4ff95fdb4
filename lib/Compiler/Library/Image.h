// What the compiler stores in a library, for the runtime that it links there.
#ifndef SAREK_COMPILER_LIBRARY_IMAGE_H
#define SAREK_COMPILER_LIBRARY_IMAGE_H

#include "Compiler/Signature.h"
#include "Runtime/Program.h"

namespace sarek::library {

/// A place in the library's table of machine code, `sarekLibraryCode`.
using CodeNumber = uint32_t;

/// A function as it is compiled for one family of devices.
struct Version {
  /// The least that a device has to have.
  unsigned computeCapability = 0;
  runtime::VulkanFeatures vulkan;
  /// Whether this is for CUDA arrays that the other versions would find misaligned.
  bool takesUnaligned = false;

  CodeNumber entry = 0;
  std::vector<runtime::Site> sites;
  std::vector<std::variant<CodeNumber, runtime::PtxKernel, runtime::SpirvKernel>> kernels;
};

struct Function {
  std::string name;
  Signature signature;
  /// The fastest come first.
  std::vector<Version> versions;
};

struct Image {
  /// "cpu", "cuda" or "vulkan".
  std::string device;
  /// The processor that the machine code is for, and the names of the CpuFeatures that it may use.
  std::string cpu;
  std::vector<std::string> cpuFeatures;
  std::vector<Function> functions;
};

} // namespace sarek::library

#endif // SAREK_COMPILER_LIBRARY_IMAGE_H
