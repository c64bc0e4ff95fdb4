// Leaves only the `arith` and `math` ops that upstream's patterns and LLVM lower correctly.
//
//   %y = math.sin %x : vector<16xf16>
//
// becomes, on a CPU with AVX-512,
//
//   %w = arith.extf %x : vector<16xf16> to vector<16xf32>
//   %s = llvm.call @Sleef_finz_sinf16_u35avx512f(%w) : (vector<16xf32>) -> vector<16xf32>
//   %y = arith.truncf %s : vector<16xf32> to vector<16xf16>
//
// and on CUDA, for a scalar, a call to libdevice's `__nv_sinf`. On Vulkan it is the polynomials of
// Vulkan/Functions.h, inline, and no `llvm` op is left.
#ifndef SAREK_CONVERSION_ARITHMETIC_LOWERARITHMETIC_H
#define SAREK_CONVERSION_ARITHMETIC_LOWERARITHMETIC_H

#include "Conversion/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// Takes ops on scalars and, for the CPU, on rank-1 vectors; shift counts are already masked and
/// divisors guarded. It adds `scf`, `vector` and `llvm` ops, so it runs before `scf` is lowered.
/// Library functions are declared in the nearest symbol table.
mlir::LogicalResult lowerArithmetic(mlir::Operation *root, const Target &target);

} // namespace sarek

#endif // SAREK_CONVERSION_ARITHMETIC_LOWERARITHMETIC_H
