// The values of a running program, and the memory under them.
#ifndef SAREK_INTERPRETER_MEMORY_H
#define SAREK_INTERPRETER_MEMORY_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace sarek::interp {

struct Array;
struct AccessHistory;
using ArrayPtr = llvm::IntrusiveRefCntPtr<Array>;
using Sizes = llvm::SmallVector<int64_t, 4>;

/// The value of one SSA value.
struct Datum {
  /// A scalar's bits, extended with zeros.
  uint64_t bits = 0;
  /// A tensor, memref or vector. An aggregate is an array of rank 0.
  ArrayPtr array = nullptr;
};
using Data = llvm::SmallVector<Datum, 4>;

/// How one scalar or aggregate lies in memory.
struct Element {
  /// Of the type itself, or of its elements if it is shaped.
  static Element of(mlir::Type type);

  Datum read(const char *address) const;
  void write(char *address, const Datum &value) const;
  Datum zero() const;

  int64_t bytes = 0;
  /// The bits of a scalar that count. An aggregate has none.
  uint64_t mask = 0;
};

/// Counts the bytes that a run holds.
struct Heap {
  uint64_t heldBytes = 0;
  uint64_t peakBytes = 0;
};

struct Buffer : llvm::RefCountedBase<Buffer> {
  enum class Kind {
    /// Holds a tensor, a vector or an aggregate, so it never changes once others can see it.
    Value,
    /// From `memref.alloca`: only one thread sees it.
    Private,
    Shared,
    Global,
    /// Global memory that the caller owns.
    Argument
  };

  ~Buffer() { freeMemory(); }
  void freeMemory();
  void countIn(Heap &counter);
  /// Starts to track which bytes are written. Fails if there is no memory for that.
  bool trackWrites(bool areWritten);

  Kind kind = Kind::Value;
  char *bytes = nullptr;
  int64_t size = 0;
  /// A flag for each byte, or null if all are written.
  char *written = nullptr;
  Heap *heap = nullptr;
  /// The op that allocated it, and the one that freed it.
  mlir::Operation *origin = nullptr, *freedBy = nullptr;
  /// As `sarek.retain` and `sarek.release` count them.
  int64_t references = 1;
  /// Who touched it in the launch that is running.
  AccessHistory *history = nullptr;
};

/// A strided view of a buffer. Its offset and strides are in bytes.
struct Array : llvm::RefCountedBase<Array> {
  /// Dense zeros, or null if there is no memory for them.
  static ArrayPtr allocate(Element element, llvm::ArrayRef<int64_t> sizes);
  static ArrayPtr fromConstant(mlir::DenseElementsAttr constant);

  ArrayPtr view() const { return new Array(*this); }
  ArrayPtr row(int64_t index) const;
  char *address() const { return buffer->bytes + offset; }
  int64_t count() const;
  bool isDense() const;
  /// Packs the elements in row-major order.
  void copyTo(char *packed) const;
  /// Gives the view new sizes, with the strides of a dense array.
  void reshape(llvm::ArrayRef<int64_t> newSizes);

  llvm::IntrusiveRefCntPtr<Buffer> buffer;
  Element element;
  int64_t offset = 0;
  Sizes sizes, strides;
};

/// Saturates at the largest `int64_t`.
int64_t denseBytes(Element element, llvm::ArrayRef<int64_t> sizes);

uint64_t bitsOf(mlir::Attribute scalar);

/// Visits the points of an index space in row-major order.
class Odometer {
public:
  explicit Odometer(llvm::ArrayRef<int64_t> sizes)
      : sizes(sizes), indices(sizes.size()), ended(llvm::is_contained(sizes, 0)) {}

  bool atEnd() const { return ended; }
  void advance();
  llvm::ArrayRef<int64_t> point() const { return indices; }
  int64_t offsetIn(const Array &array) const;

private:
  Sizes sizes, indices;
  bool ended;
};

/// Copies between views of one shape that do not overlap. Unwritten bytes stay unwritten if the
/// target tracks them.
void copyElements(const Array &from, const Array &to);

} // namespace sarek::interp

#endif // SAREK_INTERPRETER_MEMORY_H
