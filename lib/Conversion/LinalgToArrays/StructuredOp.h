// What every structured op of `linalg` comes down to: a nest of loops, in which a body takes an
// element of each operand and gives the new element of each output.
//
// The loops that index an output become `sarek.map`s. The others become `sarek.reduce`s if the body
// only combines the output with a term, by an operator that is known to be associative, and
// `scf.for`s if not. Where points share an output in any other way, every loop is an `scf.for`.
#ifndef SAREK_CONVERSION_LINALGTOARRAYS_STRUCTUREDOP_H
#define SAREK_CONVERSION_LINALGTOARRAYS_STRUCTUREDOP_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

struct StructuredOp {
  /// The inputs, which are arrays or elements, and then the outputs as they start.
  Values operands;
  /// From the loops' indices to those of each operand. Each loop is, alone, some index.
  llvm::SmallVector<mlir::AffineMap> maps;
  unsigned numInputs = 0;
  unsigned numLoops = 0;
  /// Takes an element of each operand, and then the index of each loop.
  mlir::Block *body = nullptr;

  auto outputs() const { return llvm::seq<unsigned>(numInputs, operands.size()); }
  mlir::Value indexArgument(unsigned loop) const {
    return body->getArgument(operands.size() + loop);
  }
  mlir::Value yielded(unsigned output) const {
    return body->getTerminator()->getOperand(output - numInputs);
  }
};

/// Checks that the operands' sizes agree, and gives the outputs as they end.
Values emitStructured(Emitter &e, const StructuredOp &op);

Scalar emitAffine(Emitter &e, mlir::AffineExpr expression, mlir::ValueRange dims,
                  mlir::ValueRange symbols = {});

} // namespace sarek

#endif // SAREK_CONVERSION_LINALGTOARRAYS_STRUCTUREDOP_H
