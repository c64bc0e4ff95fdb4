// Arrays in which a sequential loop stores a value on each trip.
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_TAPES_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_TAPES_H

#include "Dialect/Transforms/Derivatives/Loops.h"

namespace sarek {

/// A tape for each of several values. Their *storage* is a list of arrays, which loops carry. An
/// array whose sizes change is padded, its tape grows when it has to, and the sizes are stored too.
class Tapes {
public:
  /// A size is null if it may change.
  void addTape(mlir::Type type, const Values &sizes);

  /// The bytes of one row of all tapes, taking `guess` for a value whose sizes change.
  Scalar bytesPerRow(Emitter &e, mlir::Value guess) const;

  Values create(Emitter &e, mlir::Value rows) const;
  void write(Emitter &e, Values &storage, unsigned tape, mlir::Value row, mlir::Value value) const;
  mlir::Value read(Emitter &e, mlir::ValueRange storage, unsigned tape, mlir::Value row) const;
  Values read(Emitter &e, mlir::ValueRange storage, mlir::Value row) const;
  /// The array that has the rows of a tape.
  mlir::Value rowsOf(mlir::ValueRange storage, unsigned tape) const {
    return storage[tapes[tape].first];
  }

private:
  struct Tape {
    mlir::Type type;
    Values sizes;
    /// Where its rows are in the storage. An array for each size that may change follows.
    unsigned first;
  };

  llvm::SmallVector<Tape, 0> tapes;
  unsigned arrays = 0;
};

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_TAPES_H
