// Calls to SLEEF (Shibata and Petrogalli 2020), on scalars and on vectors of any length.
#ifndef SAREK_CONVERSION_ARITHMETIC_SLEEF_H
#define SAREK_CONVERSION_ARITHMETIC_SLEEF_H

#include "Conversion/Target.h"
#include "Dialect/Builder/Real.h"

namespace sarek {

/// Only the deterministic versions are called, so a lane's result depends neither on its
/// neighbours nor on the length of its vector.
class Sleef {
public:
  Sleef(Emitter &e, const Target &target, mlir::Operation *symbolTable);

  bool hasFma() const { return fma; }

  /// `accuracy` is SLEEF's bound on the error: "u35" is 3.5 ULP.
  Real call(llvm::StringRef function, llvm::StringRef accuracy, mlir::ValueRange arguments) const;

private:
  /// A width of register, and the suffix of the functions that take it. A scalar has no width.
  struct Version {
    unsigned bits;
    llvm::StringRef suffix;
  };

  Emitter &e;
  mlir::Operation *symbolTable;
  bool fma;
  /// From the scalar version to the widest.
  llvm::SmallVector<Version, 4> versions;
};

} // namespace sarek

#endif // SAREK_CONVERSION_ARITHMETIC_SLEEF_H
