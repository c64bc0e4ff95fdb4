// Finds source text that MLIR's parser must not see, because it would overflow its stack or never
// finish. Text that is merely wrong is left to the parser.
#ifndef SAREK_COMPILER_TEXTLIMITS_H
#define SAREK_COMPILER_TEXTLIMITS_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace sarek {

struct Excess {
  size_t offset;
  std::string message;
};

/// The first place where `text` is past a limit of docs/limits.md.
std::optional<Excess> findExcess(llvm::StringRef text);

} // namespace sarek

#endif // SAREK_COMPILER_TEXTLIMITS_H
