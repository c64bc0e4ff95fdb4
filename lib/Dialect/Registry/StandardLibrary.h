// The entries that every registry starts with.
#ifndef SAREK_DIALECT_REGISTRY_STANDARDLIBRARY_H
#define SAREK_DIALECT_REGISTRY_STANDARDLIBRARY_H

#include "Sarek/Registry.h"

namespace sarek {

void addStandardLibrary(Registry &registry, mlir::MLIRContext &context);

} // namespace sarek

#endif // SAREK_DIALECT_REGISTRY_STANDARDLIBRARY_H
