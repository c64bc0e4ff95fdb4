// Describes the lanes of an integer with scalars: `base + stride * lane`. Such an index needs no
// gather, and its bounds check is one comparison.
//
// Widening, clamping or dividing a line gives a line only for some bases, so each line comes with a
// scalar test. Code that uses one branches on the test, and has the general form to fall back on.
#ifndef SAREK_CONVERSION_VECTORIZE_LINES_H
#define SAREK_CONVERSION_VECTORIZE_LINES_H

#include "Dialect/Builder/Emitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace sarek {

/// If `holds`, each active lane has `base + stride * lane`, wrapped to the type.
struct Line {
  bool always() const;

  mlir::Value base;
  int64_t stride = 0;
  mlir::Value holds;
};

/// Two scalar tests about a condition. Both may be false, whatever the lanes hold.
struct Verdict {
  Verdict operator!() const { return {allFalse, allTrue}; }

  mlir::Value allTrue, allFalse;
};

/// Emits the scalar code that follows lines and verdicts through arithmetic.
class LineBuilder {
public:
  LineBuilder(Emitter &emitter, int64_t width) : e(emitter), width(width) {}

  Line flat(mlir::Value uniform);
  Verdict decided(mlir::Value uniform) { return {uniform, ~e(uniform)}; }
  Verdict undecided();

  /// The result of an `arith` op on lines.
  std::optional<Line> apply(mlir::Operation *op, llvm::ArrayRef<Line> operands);
  /// The result of a logical op on conditions.
  std::optional<Verdict> apply(mlir::Operation *op, Verdict a, Verdict b);
  Verdict compare(mlir::arith::CmpIPredicate predicate, Line a, Line b);
  std::optional<Line> select(Verdict condition, std::optional<Line> a, std::optional<Line> b);

private:
  std::optional<Line> make(mlir::Value base, int64_t stride, mlir::Value holds);
  std::optional<Line> scale(Line a, int64_t factor);
  std::optional<Line> resize(Line a, mlir::Type type, bool isSigned);
  std::optional<Line> divide(Line a, Line divisor, bool isSigned, bool wantRemainder);

  int64_t span(Line a) const { return std::abs(a.stride) * (width - 1); }
  Scalar lowest(Line a) { return e(a.base) - (a.stride < 0 ? span(a) : 0); }
  mlir::Value doesNotWrap(Line a, bool isSigned);
  mlir::Value allLess(Line a, Line b, bool isSigned);
  mlir::Value allAtMost(Line a, Line b, bool isSigned);

  mlir::Value both(mlir::Value a, mlir::Value b);
  mlir::Value either(mlir::Value a, mlir::Value b);

  Emitter &e;
  int64_t width;
};

} // namespace sarek

#endif // SAREK_CONVERSION_VECTORIZE_LINES_H
