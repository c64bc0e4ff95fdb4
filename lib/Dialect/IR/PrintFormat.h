// The format of `sarek.printf`.
#ifndef SAREK_DIALECT_IR_PRINTFORMAT_H
#define SAREK_DIALECT_IR_PRINTFORMAT_H

#include "mlir/IR/TypeRange.h"
#include "llvm/Support/Error.h"

namespace sarek {

/// The C format that prints the same once each integer is widened to `long long` and each float to
/// `double`, or why `format` does not fit `types`. If given, `isUnsigned` learns which integers are
/// widened with zeros.
llvm::Expected<std::string> widenFormat(llvm::StringRef format, mlir::TypeRange types,
                                        llvm::SmallVectorImpl<bool> *isUnsigned = nullptr);

} // namespace sarek

#endif // SAREK_DIALECT_IR_PRINTFORMAT_H
