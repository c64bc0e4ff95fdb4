#include "Sarek/IR/Dialect.h"

#include "Sarek/IR/DerivativeOps.h"
#include "Sarek/IR/Types.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace sarek;

#include "Sarek/IR/Dialect.cpp.inc"
#include "Sarek/IR/Enums.cpp.inc"

namespace {

struct Inliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final { return true; }
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final { return true; }
};

/// Bytecode holds an op's properties by position. So adding an attribute or an operand group to an
/// op takes a new version, and code that reads the old ones. Files with no version are version 1.
struct Versioning : BytecodeDialectInterface {
  explicit Versioning(Dialect *dialect) : BytecodeDialectInterface(dialect) {}
  static constexpr uint64_t current = 1;

  void writeVersion(DialectBytecodeWriter &writer) const final { writer.writeVarInt(current); }

  std::unique_ptr<DialectVersion> readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > current) {
      reader.emitError() << "this bytecode holds version " << version << " of the sarek dialect, "
                         << "but this release of Sarek reads up to version " << current;
      return nullptr;
    }
    return std::make_unique<DialectVersion>();
  }
};

} // namespace

void SarekDialect::initialize() {
  addAggregateTypes();
  addAggregateOps();
  addArrayOps();
  addBufferOps();
  addCheckOps();
  addIntrinsicOps();
  addKernelOps();
  addNestOps();
  addOperations<
#define GET_OP_LIST
#include "Sarek/IR/DerivativeOps.cpp.inc"
      >();
  addInterfaces<Inliner, Versioning>();
}

Operation *SarekDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                             Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

bool sarek::isScalar(Type type) {
  if (type.isSignlessInteger())
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth());
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(type);
}

bool sarek::isElement(Type type) { return isScalar(type) || isAggregate(type); }

bool sarek::isArray(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.getEncoding() && isElement(tensor.getElementType());
}

unsigned sarek::scalarBytes(Type scalar) {
  return scalar.isIndex() ? 8 : llvm::divideCeil(scalar.getIntOrFloatBitWidth(), 8);
}

void sarek::registerDialects(DialectRegistry &registry) {
  registry.insert<SarekDialect, arith::ArithDialect, bufferization::BufferizationDialect,
                  cf::ControlFlowDialect, func::FuncDialect, gpu::GPUDialect, math::MathDialect,
                  memref::MemRefDialect, scf::SCFDialect, tensor::TensorDialect, ub::UBDialect,
                  vector::VectorDialect>();
  func::registerInlinerExtension(registry);
}
