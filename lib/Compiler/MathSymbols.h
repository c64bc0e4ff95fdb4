// The numeric functions that compiled CPU code calls: SLEEF's, and those that LLVM falls back on
// where the processor has no instruction.
#ifndef SAREK_COMPILER_MATHSYMBOLS_H
#define SAREK_COMPILER_MATHSYMBOLS_H

#include "llvm/ADT/StringRef.h"

namespace sarek {

/// The function's address, or null if the name is not one of them.
void *findMathSymbol(llvm::StringRef name);

} // namespace sarek

#endif // SAREK_COMPILER_MATHSYMBOLS_H
