// The order in which `sarek.sort` puts its keys.
#ifndef SAREK_DIALECT_BUILDER_KEYORDER_H
#define SAREK_DIALECT_BUILDER_KEYORDER_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

struct KeyOrder {
  static unsigned bitsOf(mlir::Type key) {
    return key.isIndex() ? 64 : key.getIntOrFloatBitWidth();
  }

  /// An unsigned `i32` or `i64`, with no more bits than `key`, that is lower for a key that comes
  /// earlier and the same for keys that tie.
  Scalar code(Emitter &e, mlir::Value key) const;

  bool descending = false;
  bool isUnsigned = false;
};

} // namespace sarek

#endif // SAREK_DIALECT_BUILDER_KEYORDER_H
