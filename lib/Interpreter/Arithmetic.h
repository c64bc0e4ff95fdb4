// What each `arith` and `math` op computes from the bits of scalars.
#ifndef SAREK_INTERPRETER_ARITHMETIC_H
#define SAREK_INTERPRETER_ARITHMETIC_H

#include "mlir/IR/Value.h"
#include "llvm/ADT/APFloat.h"

namespace sarek::interp {

/// How the bits of a scalar type are read.
struct Format {
  /// Of the type itself, or of its elements if it is shaped.
  static Format of(mlir::Type type);

  int64_t toSigned(uint64_t bits) const {
    return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
  }
  double toReal(uint64_t bits) const;
  uint64_t fromReal(double value) const;

  unsigned width = 0;
  uint64_t mask = 0;
  /// Null for an integer.
  const llvm::fltSemantics *semantics = nullptr;
};

/// What an op fixes before it runs.
struct Signature {
  static Signature of(mlir::OpResult result);

  Format first, last, result;
  /// A comparison's predicate, or a truncation's `llvm::RoundingMode`.
  unsigned mode = 0;
};

struct Operands {
  const Signature &signature;
  uint64_t a = 0, b = 0, c = 0;
};

/// Gives a result, whose bits beyond its width are ignored.
using ScalarFunction = uint64_t (*)(const Operands &);

struct ScalarOp {
  ScalarFunction compute = nullptr;
  ScalarFunction computeSecond = nullptr;
  /// The second operand must not be zero.
  bool divides = false;
};

/// Null if no op on scalars has this name.
const ScalarOp *findScalarOp(llvm::StringRef name);

} // namespace sarek::interp

#endif // SAREK_INTERPRETER_ARITHMETIC_H
