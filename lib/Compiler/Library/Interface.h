// A library's C interface: its header, and the source of the functions that the header declares.
#ifndef SAREK_COMPILER_LIBRARY_INTERFACE_H
#define SAREK_COMPILER_LIBRARY_INTERFACE_H

#include "Compiler/Library/Image.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace sarek::library {

struct Interface {
  std::string header;
  /// C99, to follow the header. It calls the library's runtime.
  std::string definitions;
  std::vector<std::string> symbols;
};

/// `argumentNames` has, for each function, its arguments' names in the source.
Interface writeInterface(llvm::StringRef name, const Image &image,
                         llvm::ArrayRef<std::vector<std::string>> argumentNames);

} // namespace sarek::library

#endif // SAREK_COMPILER_LIBRARY_INTERFACE_H
