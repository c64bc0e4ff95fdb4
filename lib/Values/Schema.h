// What the readers and writers of values need to know about a type.
#ifndef SAREK_VALUES_SCHEMA_H
#define SAREK_VALUES_SCHEMA_H

#include "Values/HostValue.h"
#include "Values/Number.h"
#include "llvm/ADT/StringMap.h"

#include <vector>

namespace sarek {

enum class Signedness : uint8_t { Signed, Unsigned };

/// An element type and its layout, as a plain tree that is cheap to walk for each element.
struct Schema {
  enum Kind : uint8_t { Scalar, Record, Tuple, Variant };
  static constexpr NumberFormat tagFormat{NumberFormat::Signed, 4};

  static Schema of(mlir::Type element, Signedness signedness = Signedness::Signed);

  /// The tag of the variant at `bytes`, which need not name a case.
  static int32_t tagAt(const char *bytes);
  /// The case that the variant at `bytes` holds, or null if its tag names none.
  const Schema *caseAt(const char *bytes) const;
  const Schema *partNamed(llvm::StringRef partName) const;
  /// The names of the parts, for messages.
  std::string partNames() const;
  /// Where the payloads of a variant start.
  uint64_t payloadOffset() const { return parts.front().offset; }

  mlir::Type type;
  Kind kind = Scalar;
  uint64_t size = 0;
  /// Of a scalar.
  NumberFormat format;
  /// The fields of a record or tuple, or the cases of a variant, each as a tuple without a type.
  std::vector<Schema> parts;
  llvm::StringMap<size_t> positionsByName;
  /// Of a part, within its parent.
  std::string name;
  uint64_t offset = 0;
};

/// Whether a `HostValue` can stand for this type: an element, or a ranked array of elements.
bool isHostType(mlir::Type type);

/// The sizes that a host type states, which may be dynamic. An element has none.
llvm::ArrayRef<int64_t> declaredShape(mlir::Type type);

/// Zeros of a host type, or an error if the shape is not one that the type allows.
llvm::Expected<HostValue> allocateAs(mlir::Type type, llvm::ArrayRef<int64_t> shape);

/// A type as it is written in a program, for messages.
std::string spellType(mlir::Type type);

} // namespace sarek

#endif // SAREK_VALUES_SCHEMA_H
