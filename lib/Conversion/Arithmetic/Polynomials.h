// The common `f32` functions as straight-line code, for CPUs with fused multiply-add. A call spills
// every vector register, and SLEEF's `erf` and `erfc` spend most of their time on accuracy that the
// contract does not ask for.
//
// The coefficients are minimax fits, rounded to `f32` one at a time from the lowest, with the rest
// fitted again. Each bound was measured on every `f32` from 2^-31 to 256 in size, and for the
// logarithm on every positive one.
#ifndef SAREK_CONVERSION_ARITHMETIC_POLYNOMIALS_H
#define SAREK_CONVERSION_ARITHMETIC_POLYNOMIALS_H

#include "Dialect/Builder/Real.h"

namespace sarek {

/// Within 0.9 ULP.
Real singleExp(Real x);

/// Within 1.2 ULP, for a positive normal number only.
Real singleLog(Real x);

/// Within 2.3 ULP.
Real singleErf(Real x);

/// Within 3 ULP.
Real singleErfc(Real x);

} // namespace sarek

#endif // SAREK_CONVERSION_ARITHMETIC_POLYNOMIALS_H
