// The shape of what a `sarek.map` gives when it has no rows, so that its body never runs.
//
// A size is kept if it follows from the shapes of the inputs and from the values around the map,
// through array ops, calls and integer arithmetic. Any other is 0, and so is a negative one.
#ifndef SAREK_INTERPRETER_EMPTYMAP_H
#define SAREK_INTERPRETER_EMPTYMAP_H

#include "Interpreter/Decoder.h"
#include "Sarek/IR/ArrayOps.h"

namespace sarek::interp {

class EmptyMap {
public:
  EmptyMap(Decoder &d, MapOp map);
  llvm::SmallVector<Sizes> resultSizes(Thread &t) const;

private:
  MapOp map;
  llvm::SmallVector<std::pair<mlir::Value, Slot>> surroundings;
};

} // namespace sarek::interp

#endif // SAREK_INTERPRETER_EMPTYMAP_H
