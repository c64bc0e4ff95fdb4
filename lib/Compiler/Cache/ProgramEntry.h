// What the cache keeps of a program. Each of its kernels has an entry of its own, a KernelImage.
#ifndef SAREK_COMPILER_CACHE_PROGRAMENTRY_H
#define SAREK_COMPILER_CACHE_PROGRAMENTRY_H

#include "Compiler/Build.h"
#include "Compiler/Cache/DiskCache.h"
#include "Compiler/FlatProgram.h"

namespace sarek {

struct ProgramEntry {
  Signature signature;
  HostImage host;
  std::string flatBytecode;
  /// Of the settings and the bytecode.
  Digest flatDigest;
  std::vector<BuildMessage> messages;
  std::string log;
};

} // namespace sarek

#endif // SAREK_COMPILER_CACHE_PROGRAMENTRY_H
