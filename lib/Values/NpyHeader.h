// The start of a `.npy` file: a signature, a version, a length, and a Python dictionary.
#ifndef SAREK_VALUES_NPYHEADER_H
#define SAREK_VALUES_NPYHEADER_H

#include "Values/Number.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace sarek {

constexpr llvm::StringLiteral npySignature("\x93NUMPY");

/// NumPy's description of an element, or of one of its fields.
struct Dtype {
  enum Kind : uint8_t { Numeric, Bytes, Structure, Other };
  Kind kind = Other;
  /// For messages.
  std::string spelling;
  uint64_t size = 0;

  /// Of a number.
  NumberFormat format;
  bool bigEndian = false;
  /// Of a structure, without its padding.
  std::vector<Dtype> fields;
  /// Of a field, within its structure.
  std::string name;
  uint64_t offset = 0;
};

struct NpyHeader {
  Dtype dtype;
  bool fortranOrder = false;
  llvm::SmallVector<int64_t> shape;
};

/// Leaves `file` at the first element.
llvm::Expected<NpyHeader> consumeNpyHeader(llvm::StringRef &file);

} // namespace sarek

#endif // SAREK_VALUES_NPYHEADER_H
