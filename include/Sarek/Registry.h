// What `sarek.intrinsic` can name: the standard library, and whatever is added to it.
//
//   Registry &registry = Registry::of(context);
//   Registry::Generator twice = [](ImplicitLocOpBuilder &b, ValueRange x) -> SmallVector<Value> {
//     return {arith::AddFOp::create(b, x[0], x[0])};
//   };
//   if (llvm::Error error = registry.addFunction("Mine.twice", f32ToF32, twice))
//     ...
#ifndef SAREK_REGISTRY_H
#define SAREK_REGISTRY_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace sarek {

/// A kind of device. The interpreter counts as the CPU, unless it runs CUDA's kernels.
enum class Platform : uint8_t { Cpu, Cuda, Vulkan };

/// A value for all platforms, values for some, or both.
template <typename T>
class PerPlatform {
public:
  PerPlatform() = default;
  template <std::convertible_to<T> From>
  PerPlatform(From &&portable) : portable(std::forward<From>(portable)) {}

  PerPlatform &set(Platform platform, T value) {
    specific.insert_or_assign(platform, std::move(value));
    return *this;
  }

  /// The platform's own value, else the portable one, else null.
  const T *find(Platform platform) const {
    if (auto own = specific.find(platform); own != specific.end())
      return &own->second;
    return portable ? &*portable : nullptr;
  }

private:
  std::optional<T> portable;
  std::map<Platform, T> specific;
};

/// Each context has one. Any number of threads may read it, while none adds to it.
///
/// A name is a path of modules and then a word, with dots between. Entries may share a name if
/// their types differ. They are never removed, and pointers to them last as long as the context.
class Registry {
public:
  enum class Kind : uint8_t {
    /// A scalar or an aggregate, with its spelling in each platform's own language.
    Type,
    /// An intrinsic function, whose ops a generator emits.
    Function,
    /// An intrinsic with no operands.
    Constant,
    /// A function or a constant that is written in Sarek, and inlined where it is used.
    Item,
    /// A record or a variant.
    Record,
  };

  /// Emits the ops of one use, and returns its results. It may emit whatever source may hold, other
  /// intrinsics too.
  using Generator =
      std::function<llvm::SmallVector<mlir::Value>(mlir::ImplicitLocOpBuilder &, mlir::ValueRange)>;

  struct Entry {
    Kind kind;
    /// In full, such as `Sarek_stdlib.Float32.sin`.
    std::string name;
    /// The type itself, whose size `sizeOf` gives; a `FunctionType` for the kinds that are called.
    mlir::Type type;
    std::string summary;
    /// Of a type.
    PerPlatform<std::string> spelling;
    /// Of a function or a constant.
    PerPlatform<Generator> generator;
    /// Of an item: a `func.func` in the registry's copy of its library.
    PerPlatform<mlir::Operation *> body;
  };

  static Registry &of(mlir::MLIRContext &context);
  ~Registry();

  // Each of these fails on a malformed name, on a type that the language lacks, and on an entry
  // that is already there.

  llvm::Error addType(llvm::StringRef name, mlir::Type type, PerPlatform<std::string> spelling);
  /// An input of type `memref<*xT>` stands for an element: any memref of `T`, then an `index`,
  /// `i32` or `i64` for each of its dimensions.
  llvm::Error addFunction(llvm::StringRef name, mlir::FunctionType signature,
                          PerPlatform<Generator> generator, llvm::StringRef summary = {});
  llvm::Error addConstant(llvm::StringRef name, mlir::Type type, PerPlatform<Generator> generator,
                          llvm::StringRef summary = {});
  /// The entry is named `module`, a dot and the type's own name. It may be added more than once.
  llvm::Error addRecord(llvm::StringRef module, mlir::Type recordOrVariant);

  /// Adds a copy of each public function of each named module as an item, and the records and
  /// variants that the module mentions. On failure it emits a diagnostic, and adds nothing.
  mlir::LogicalResult addLibrary(mlir::ModuleOp library);

  /// The entries whose names end in these whole words; `Std` is another name for `Gpu`.
  llvm::SmallVector<const Entry *> find(Kind kind, llvm::StringRef name) const;
  bool contains(Kind kind, llvm::StringRef name) const { return !find(kind, name).empty(); }
  /// In the order in which they were added.
  llvm::SmallVector<const Entry *> list(Kind kind) const;

  /// A line for each entry: its kind, name, type and summary.
  void print(llvm::raw_ostream &out) const;

private:
  explicit Registry(mlir::MLIRContext &context);

  struct Contents;
  std::unique_ptr<Contents> contents;
};

} // namespace sarek

#endif // SAREK_REGISTRY_H
