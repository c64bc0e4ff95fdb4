// From `--input` to the arguments of the entry function.
#ifndef SAREK_RUN_INPUTS_H
#define SAREK_RUN_INPUTS_H

#include "Values/HostValue.h"

#include <vector>

namespace sarek {

/// Each input is a literal, `random:SHAPE` or a `.npy` file, tried in that order. Notices go to
/// standard error.
llvm::Expected<std::vector<HostValue>> readInputs(llvm::ArrayRef<std::string> inputs,
                                                  llvm::ArrayRef<mlir::Type> types);

} // namespace sarek

#endif // SAREK_RUN_INPUTS_H
