// A folded contraction of little depth on a GPU, such as a search for the nearest point in space.
//
// A thread reads its rows once, into registers, and meets all the columns in order. Those pass
// through shared memory a *chunk* at a time, where all lanes read the same one.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_GPU_HELDROWS_H
#define SAREK_CONVERSION_NESTSTOKERNELS_GPU_HELDROWS_H

#include "Conversion/NestsToKernels/Contraction.h"

namespace sarek {

/// Emits that version, which runs if `suits` holds and the rows fit, and `otherwise` for the rest.
void scheduleHeldRows(Launcher &launcher, const Contraction &contraction, Scalar suits,
                      llvm::function_ref<void()> otherwise);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_GPU_HELDROWS_H
