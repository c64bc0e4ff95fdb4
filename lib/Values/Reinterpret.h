// Lets a program whose aggregates have become bytes take and give the aggregates themselves.
#ifndef SAREK_VALUES_REINTERPRET_H
#define SAREK_VALUES_REINTERPRET_H

#include "Values/Executable.h"
#include "mlir/IR/BuiltinTypes.h"

namespace sarek {

/// `inner` has the signature `lowered`: that of `original`, except that an aggregate, alone or in
/// an array, is its C bytes along one more dimension.
std::unique_ptr<Executable> reinterpret(std::unique_ptr<Executable> inner,
                                        mlir::FunctionType lowered, mlir::FunctionType original);

} // namespace sarek

#endif // SAREK_VALUES_REINTERPRET_H
