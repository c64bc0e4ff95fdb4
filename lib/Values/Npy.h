// NumPy's `.npy` files.
#ifndef SAREK_VALUES_NPY_H
#define SAREK_VALUES_NPY_H

#include "Values/Schema.h"

namespace sarek {

/// Reads a value of a host type from the bytes of a file, converting its elements if each of them
/// fits. `notify` hears of what the user should know, such as rounding.
llvm::Expected<HostValue> readNpy(llvm::StringRef file, mlir::Type type,
                                  llvm::function_ref<void(const llvm::Twine &)> notify);

/// Aggregates become structured arrays in C's layout, with zeros for padding.
void writeNpy(llvm::raw_ostream &out, const HostValue &value, Signedness signedness);

} // namespace sarek

#endif // SAREK_VALUES_NPY_H
