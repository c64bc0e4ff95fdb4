// The pipeline, as MLIR passes.
#ifndef SAREK_COMPILER_PASSES_H
#define SAREK_COMPILER_PASSES_H

namespace sarek {

/// Registers the passes that `sarek-opt` offers.
void registerPasses();

} // namespace sarek

#endif // SAREK_COMPILER_PASSES_H
