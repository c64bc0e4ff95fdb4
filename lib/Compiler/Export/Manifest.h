// The JSON of a manifest, whose objects keep their order so that people can read it.
#ifndef SAREK_COMPILER_EXPORT_MANIFEST_H
#define SAREK_COMPILER_EXPORT_MANIFEST_H

#include "Compiler/Export/Names.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/JSON.h"

namespace sarek {

constexpr int manifestVersion = 1;

class Json {
public:
  using Member = std::pair<llvm::StringRef, Json>;

  Json(const llvm::json::Value &value);
  template <std::integral Integer>
  Json(Integer number) : Json(llvm::json::Value(number)) {}
  Json(llvm::StringRef string);
  Json(const std::string &string) : Json(llvm::StringRef(string)) {}
  Json(const char *string) : Json(llvm::StringRef(string)) {}
  /// A scalar type as MLIR spells it, or the name of an aggregate.
  Json(mlir::Type type);

  static Json object(llvm::ArrayRef<Member> members);
  static Json array(llvm::ArrayRef<Json> items);

  const std::string &str() const { return text; }

private:
  Json(llvm::ArrayRef<std::string> parts, llvm::StringRef brackets, bool isTall);

  std::string text;
};

/// Describes a flat host function, whose signature in the source was `arguments` and `results`.
/// It also names the arguments of the kernels that schedules made, after what is passed to them;
/// those that the user wrote are at `writtenKernels`.
Json describeFunction(mlir::func::FuncOp function, llvm::ArrayRef<SourceName> arguments,
                      mlir::TypeRange results,
                      const llvm::DenseSet<mlir::Location> &writtenKernels);

} // namespace sarek

#endif // SAREK_COMPILER_EXPORT_MANIFEST_H
