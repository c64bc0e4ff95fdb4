// Made-up values, for trying and timing a program without a file of data.
#ifndef SAREK_VALUES_RANDOM_H
#define SAREK_VALUES_RANDOM_H

#include "Values/HostValue.h"

namespace sarek {

/// A value of a host type, with a shape spelled like `1000x16`. Floats are uniform in [0, 1),
/// integers in [0, 100), and booleans and cases over all there are. The result depends on the
/// arguments alone.
llvm::Expected<HostValue> makeRandom(llvm::StringRef shape, mlir::Type type, uint64_t seed);

} // namespace sarek

#endif // SAREK_VALUES_RANDOM_H
