// What an entry function takes and returns, as plain data that needs no MLIR context.
#ifndef SAREK_COMPILER_SIGNATURE_H
#define SAREK_COMPILER_SIGNATURE_H

#include <cstdint>
#include <string>
#include <vector>

namespace sarek {

/// A scalar or an aggregate, and where its bytes lie.
struct ElementLayout {
  // clang-format off
  enum class Kind : uint8_t {
    Bool, Int8, Int16, Int32, Int64, Index, Float16, BFloat16, Float32, Float64,
    Record, Tuple, Variant
  };
  // clang-format on

  bool isAggregate() const { return kind >= Kind::Record; }

  Kind kind = Kind::Bool;
  /// `f32`, `Point` or `_tup_float32_int32`. A variant's case has none.
  std::string name;
  uint64_t size = 0, alignment = 1;
  /// The fields of a record or a tuple. A variant has an `int32_t` tag at offset 0, and a part for
  /// each case: a tuple that spans the whole union, and may be empty.
  std::vector<ElementLayout> parts;
  /// Of a part: the field's or the case's name, and where it starts within its parent.
  std::string partName;
  uint64_t offset = 0;
};

/// An argument or a result.
///
/// A scalar crosses `SarekEntry` in one slot. Anything else, a lone aggregate too, is a slot with a
/// buffer of dense elements in C's layout, then a slot for each size in `shape`, then for
/// aggregates one more that holds `wordsPerElement`.
struct ValueLayout {
  enum class Kind : uint8_t { Element, Tensor, MemRef };
  static constexpr int64_t dynamic = -1;

  bool isInBuffer() const { return kind != Kind::Element || element.isAggregate(); }
  size_t slotCount() const { return 1 + shape.size() + (element.isAggregate() ? 1 : 0); }

  Kind kind = Kind::Element;
  ElementLayout element;
  /// Compiled code relies on the sizes that are not `dynamic`, so its caller must check them.
  std::vector<int64_t> shape;
  int64_t wordsPerElement = 0;
  /// Whether it is marked `{sarek.unsigned}`.
  bool isUnsigned = false;
  /// As a program writes it: `tensor<?xf32>`.
  std::string type;
};

struct Signature {
  std::vector<ValueLayout> arguments, results;
};

} // namespace sarek

#endif // SAREK_COMPILER_SIGNATURE_H
