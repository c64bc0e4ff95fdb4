// The syntax and the rules that all ops with a body share.
#ifndef SAREK_DIALECT_IR_BODY_H
#define SAREK_DIALECT_IR_BODY_H

#include "mlir/IR/OpImplementation.h"

namespace sarek {

/// `(%a: f32, %b: f32) { ... }`
mlir::ParseResult parseBody(mlir::OpAsmParser &parser, mlir::Region &body);
void printBody(mlir::OpAsmPrinter &printer, mlir::Operation *, mlir::Region &body);

/// `-> f32`, `-> (f32, i32)`, or nothing.
mlir::ParseResult parseArrowTypes(mlir::OpAsmParser &parser,
                                  llvm::SmallVectorImpl<mlir::Type> &types);
void printArrowTypes(mlir::OpAsmPrinter &printer, mlir::Operation *, mlir::TypeRange types);

/// Types that are not written, because they repeat others.
mlir::ParseResult parseSameTypes(mlir::OpAsmParser &, llvm::ArrayRef<mlir::Type> written,
                                 llvm::SmallVectorImpl<mlir::Type> &types);
inline void printSameTypes(mlir::OpAsmPrinter &, mlir::Operation *, mlir::TypeRange,
                           mlir::TypeRange) {}

/// Checks that the body of `op` takes `arguments` and yields `yielded`. Arrays may be more or less
/// exact about their sizes than these are.
mlir::LogicalResult verifyBody(mlir::Operation *op, mlir::TypeRange arguments,
                               mlir::TypeRange yielded);

/// Checks that the body of `op` is a binary operator over tuples of `types`.
mlir::LogicalResult verifyOperator(mlir::Operation *op, mlir::TypeRange types);

/// Whether one value could have both types.
bool areCompatible(mlir::Type a, mlir::Type b);

/// What is left of `array` without its outer `dimensions`: an element or a smaller array.
mlir::Type rowType(mlir::Type array, unsigned dimensions = 1);

/// `arrays` with an outer size of `?`. Types that have no outer size are left for the verifier.
llvm::SmallVector<mlir::Type> ofAnyLength(mlir::TypeRange arrays);

/// Whether swapping the left and right values of an operator provably changes nothing.
bool isCommutative(mlir::Block &body);

} // namespace sarek

#endif // SAREK_DIALECT_IR_BODY_H
