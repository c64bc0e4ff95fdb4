// Users' names on their way from the source to exported files.
//
// MLIR's parser drops the name of a value, so it is read back from the text, and travels in the
// value's location, as a NameLoc.
#ifndef SAREK_COMPILER_EXPORT_NAMES_H
#define SAREK_COMPILER_EXPORT_NAMES_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace sarek {

/// Names the arguments of functions and kernels, and shared, private and allocated arrays.
void recoverNames(mlir::ModuleOp module, llvm::MemoryBufferRef text);

struct SourceName {
  /// Its name is empty if the value has none.
  static SourceName of(mlir::Value value);
  void giveTo(mlir::Value value) const;

  std::string name;
  /// As the source has it. A part of a value, such as its length, has none.
  mlir::Type type;
};

struct NamedScalar {
  std::string name;
  mlir::Type type;
};

/// The scalars that an aggregate is split into, with names such as `body_position_x`.
llvm::SmallVector<NamedScalar> scalarsOf(mlir::Type type, llvm::StringRef name);

/// Hands out names that differ from one another.
class NameSet {
public:
  /// `wanted`, or else that with a number after it.
  std::string claim(llvm::StringRef wanted);
  bool contains(llvm::StringRef name) const { return taken.contains(name); }

private:
  llvm::StringSet<> taken;
};

/// `name` in letters, digits and single underscores, and cut short if it is very long.
std::string toAscii(llvm::StringRef name);

/// A name that GLSL, MSL and HLSL all allow: `input_` for `input`, `a_b` for `a__b`. Two names may
/// give the same one.
std::string toIdentifier(llvm::StringRef name);

} // namespace sarek

#endif // SAREK_COMPILER_EXPORT_NAMES_H
