// The oracle: runs a program as it is written, or the kernels that a GPU schedule made of it.
//
// It does its own checks and shares nothing with the code generators but the dialect. Each function
// is decoded once into closures over numbered slots (Decoder.h), which a Thread runs (Thread.h). A
// launch interleaves many threads (Launch.h) and watches them for data races (RaceDetector.h).
#ifndef SAREK_INTERPRETER_INTERPRETER_H
#define SAREK_INTERPRETER_INTERPRETER_H

#include "Values/Executable.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace sarek {

/// Reports through the context's diagnostics, and returns null, if `entry` is missing or reaches an
/// op that the interpreter does not know.
std::unique_ptr<Executable> interpret(mlir::OwningOpRef<mlir::ModuleOp> module,
                                      llvm::StringRef entry);

} // namespace sarek

#endif // SAREK_INTERPRETER_INTERPRETER_H
