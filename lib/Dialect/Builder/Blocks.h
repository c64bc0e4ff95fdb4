// Moves code that has already been emitted.
#ifndef SAREK_DIALECT_BUILDER_BLOCKS_H
#define SAREK_DIALECT_BUILDER_BLOCKS_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

/// Moves the ops of a block from `first` on, but for the terminator, to where `e` emits.
inline void moveRestHere(Emitter &e, mlir::Operation *first) {
  mlir::Block *block = first->getBlock();
  e.getInsertionBlock()->getOperations().splice(e.getInsertionPoint(), block->getOperations(),
                                                first->getIterator(), std::prev(block->end()));
}

} // namespace sarek

#endif // SAREK_DIALECT_BUILDER_BLOCKS_H
