// The view that an op with offsets, sizes and strides takes of an array.
#ifndef SAREK_INTERPRETER_SLICE_H
#define SAREK_INTERPRETER_SLICE_H

#include "Interpreter/Decoder.h"
#include "llvm/ADT/SmallBitVector.h"

namespace sarek::interp {

class Slice {
public:
  template <typename SliceOp>
  Slice(Decoder &d, SliceOp op)
      : offsets(d.slots(op.getMixedOffsets())), sizes(d.slots(op.getMixedSizes())),
        strides(d.slots(op.getMixedStrides())), dropped(op.getDroppedDims()) {}

  /// Null if the slice is out of bounds, which fails the thread.
  ArrayPtr of(Thread &t, const Array &whole) const;

private:
  Slots offsets, sizes, strides;
  llvm::SmallBitVector dropped;
};

} // namespace sarek::interp

#endif // SAREK_INTERPRETER_SLICE_H
