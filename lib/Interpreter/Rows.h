// Walks arrays together along their outer dimension.
#ifndef SAREK_INTERPRETER_ROWS_H
#define SAREK_INTERPRETER_ROWS_H

#include "Interpreter/Thread.h"

namespace sarek::interp {

/// Nothing if the lengths disagree, which fails the thread.
std::optional<int64_t> commonLength(Thread &t, llvm::ArrayRef<Slot> inputs);

/// The elements, or rows, at `index`.
Data readAll(Thread &t, llvm::ArrayRef<Slot> inputs, int64_t index);

} // namespace sarek::interp

#endif // SAREK_INTERPRETER_ROWS_H
