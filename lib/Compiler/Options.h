// The choices that change what a program is compiled to.
#ifndef SAREK_COMPILER_OPTIONS_H
#define SAREK_COMPILER_OPTIONS_H

#include <string>

namespace sarek {

/// Each field is part of the cache's key.
struct CompileOptions {
  std::string entry = "main";
  /// Drops the per-element checks.
  bool unchecked = false;
  /// Emits remarks that say what became of the program.
  bool explain = false;
  /// Lets arguments on CUDA be aligned only as their elements are, and not to 32 bytes.
  bool unalignedArguments = false;
};

} // namespace sarek

#endif // SAREK_COMPILER_OPTIONS_H
