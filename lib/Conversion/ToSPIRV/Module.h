// What a `spirv.module` holds besides its function: variables, and the features that it asks for.
#ifndef SAREK_CONVERSION_TOSPIRV_MODULE_H
#define SAREK_CONVERSION_TOSPIRV_MODULE_H

#include "Conversion/ToSPIRV/Shader.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace sarek {

/// `i64` for `index`, and `i16` for `bf16`, on which no arithmetic is left.
mlir::Type typeInSpirv(mlir::Type type);

class ShaderModule {
public:
  /// Expects a kernel whose values all have types that SPIR-V knows.
  explicit ShaderModule(Shader &shader);

  /// Replaces the kernel's scalar arguments by reads of the parameter block. If its buffers are
  /// too many to bind, their addresses are read there too.
  void readParameters();
  /// The block at which this piece of the grid starts.
  mlir::Value firstBlock(mlir::gpu::Dimension axis) const {
    return firstBlocks[static_cast<unsigned>(axis)];
  }
  /// Reads a built-in `i32`, or one of three, as an `i64`.
  Scalar builtIn(Emitter &e, mlir::spirv::BuiltIn which, std::optional<int32_t> axis = {});

  /// An element of a shared or private array keeps the type of that array.
  mlir::Value pointerFor(Emitter &e, Access access);
  bool isCoherent(Access access) const { return coherent.contains(access.root().get()); }
  /// Whether a write to a buffer may come before a barrier.
  bool barriersOrderBuffers() const { return ordersBuffers; }

  void require(mlir::spirv::Capability capability,
               std::optional<mlir::spirv::Extension> extension = std::nullopt);
  /// Likewise for what a device may lack, which is then an error that names `feature`.
  void require(mlir::Location location, bool isPresent, llvm::StringRef feature,
               mlir::spirv::Capability capability,
               std::optional<mlir::spirv::Extension> extension = std::nullopt);

  /// Moves the kernel's body in, as the entry point.
  mlir::FailureOr<mlir::Operation *> finish(llvm::ArrayRef<int32_t> localSize);

private:
  void findSharing();
  bool isRestrict(mlir::Value root);
  mlir::spirv::GlobalVariableOp declare(const llvm::Twine &name, mlir::Type type,
                                        mlir::spirv::StorageClass storage);
  void bind(mlir::spirv::GlobalVariableOp variable, Binding binding);
  void requireStorage(Access access);
  mlir::spirv::GlobalVariableOp declareBuffer(Access access);
  mlir::spirv::GlobalVariableOp declareArray(mlir::Value root);
  void decorateBuffers();
  void requireTypes();
  void requireAtMost(uint64_t count, uint64_t limit, llvm::StringRef what);
  void controlFloats(Emitter &e, mlir::spirv::FuncOp function);

  Shader &shader;
  mlir::spirv::ModuleOp module;
  mlir::SymbolTable symbols;
  bool isSound = true, ordersBuffers = false;
  uint64_t sharedBytes = 0;
  llvm::SetVector<mlir::spirv::Capability> capabilities;
  llvm::SetVector<mlir::spirv::Extension> extensions;

  std::array<mlir::Value, 3> firstBlocks;
  llvm::MapVector<mlir::spirv::BuiltIn, mlir::spirv::GlobalVariableOp> builtIns;
  llvm::DenseMap<mlir::Value, mlir::spirv::GlobalVariableOp> arrays;
  /// A buffer is bound once for each type that it is accessed as.
  llvm::MapVector<mlir::Value, llvm::SmallMapVector<mlir::Type, mlir::spirv::GlobalVariableOp, 2>>
      views;
  llvm::DenseMap<mlir::Value, mlir::Value> addresses;
  llvm::DenseSet<mlir::Value> written, coherent;
};

} // namespace sarek

#endif // SAREK_CONVERSION_TOSPIRV_MODULE_H
