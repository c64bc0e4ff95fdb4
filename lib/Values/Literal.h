// Values as text: `-7`, `2.5`, `true`, `[[1, 2], [3, 4]]`, `{x: 1, y: 2}`, `(1.5, 2)`, `Circle(2)`.
#ifndef SAREK_VALUES_LITERAL_H
#define SAREK_VALUES_LITERAL_H

#include "Values/Schema.h"

namespace sarek {

/// Reads a value of a host type. Floats are rounded once, from decimal to their own type.
llvm::Expected<HostValue> parseLiteral(llvm::StringRef text, mlir::Type type);

/// Prints on one line. An array of over 1000 elements shows only the ends of each dimension;
/// anything else reads back as the same value.
void printLiteral(llvm::raw_ostream &out, const HostValue &value, Signedness signedness);

} // namespace sarek

#endif // SAREK_VALUES_LITERAL_H
