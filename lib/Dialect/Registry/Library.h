// The entries that a library file offers; docs/libraries.md has the rules.
#ifndef SAREK_DIALECT_REGISTRY_LIBRARY_H
#define SAREK_DIALECT_REGISTRY_LIBRARY_H

#include "Sarek/Registry.h"

namespace sarek {

/// On a function: the item's name, if it is not the function's own, and the one device it is for.
constexpr llvm::StringLiteral itemNameAttribute = "sarek.name",
                              itemDeviceAttribute = "sarek.device";

struct LibraryEntry {
  Registry::Entry entry;
  mlir::Location place;
};

/// The items point into `library`. Emits a diagnostic on failure.
mlir::FailureOr<llvm::SmallVector<LibraryEntry, 0>> readLibrary(mlir::ModuleOp library);

Registry::Entry recordEntry(llvm::StringRef module, mlir::Type recordOrVariant);

} // namespace sarek

#endif // SAREK_DIALECT_REGISTRY_LIBRARY_H
