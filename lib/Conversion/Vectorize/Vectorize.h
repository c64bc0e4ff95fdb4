// Turns each `sarek.lanes` region into vector code, in the manner of ISPC (Pharr and Mark, 2012).
//
//   sarek.lanes 8 active(%count) (%lane: index) {
//     %i = arith.addi %first, %lane : index
//     %x = memref.load %xs[%i] : memref<?xf32>
//     %y = arith.mulf %x, %k : f32
//     memref.store %y, %ys[%i] : memref<?xf32>
//   }
//
// becomes
//
//   %x = vector.maskedload %xs[%first], %mask, %zeros : ... into vector<8xf32>
//   %ks = vector.broadcast %k : f32 to vector<8xf32>
//   %y = arith.mulf %x, %ks : vector<8xf32>
//   vector.maskedstore %ys[%first], %mask, %y : ...
//
// It runs on flat buffers. A region that holds shuffles or ballots is one subgroup. Regions that
// are whole blocks go through `splitBlocks` first.
#ifndef SAREK_CONVERSION_VECTORIZE_VECTORIZE_H
#define SAREK_CONVERSION_VECTORIZE_VECTORIZE_H

#include "Conversion/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

mlir::LogicalResult vectorize(mlir::ModuleOp module, const Target &target);

} // namespace sarek

#endif // SAREK_CONVERSION_VECTORIZE_VECTORIZE_H
