// Links a library, with the system's C compiler.
#ifndef SAREK_COMPILER_LIBRARY_LINK_H
#define SAREK_COMPILER_LIBRARY_LINK_H

#include "Compiler/Export/Export.h"
#include "Compiler/FlatProgram.h"
#include "Compiler/Library/Interface.h"

namespace sarek::library {

/// Gives `libNAME.so`, and then the libraries that it needs and are not the system's. `code`
/// is in the order of the image's CodeNumbers.
llvm::Expected<std::vector<ExportedFile>> link(llvm::StringRef name, const Interface &interface,
                                               const Image &image, llvm::ArrayRef<ObjectCode> code);

} // namespace sarek::library

#endif // SAREK_COMPILER_LIBRARY_LINK_H
