#ifndef SAREK_IR_DIALECT_TD
#define SAREK_IR_DIALECT_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Sarek_Dialect : Dialect {
  let name = "sarek";
  let cppNamespace = "::sarek";
  let summary = "Data-parallel array operations and GPU kernels";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::memref::MemRefDialect",
    "::mlir::tensor::TensorDialect"
  ];
  let hasConstantMaterializer = 1;
  let extraClassDeclaration = [{
    ::mlir::Type parseType(::mlir::DialectAsmParser &parser) const override;
    void printType(::mlir::Type type, ::mlir::DialectAsmPrinter &printer) const override;

  private:
    void addAggregateTypes();
    // Each group of ops is compiled, and registered, in a file of its own.
    void addAggregateOps();
    void addArrayOps();
    void addBufferOps();
    void addCheckOps();
    void addIntrinsicOps();
    void addKernelOps();
    void addNestOps();
  }];
}

class Sarek_Op<string mnemonic, list<Trait> traits = []> : Op<Sarek_Dialect, mnemonic, traits>;

def Sarek_Scalar : Type<CPred<"::sarek::isScalar($_self)">,
    "a scalar (i1, i8, i16, i32, i64, index, f16, bf16, f32 or f64)">;
def Sarek_Element : Type<CPred<"::sarek::isElement($_self)">, "a scalar or an aggregate">;
def Sarek_Array : Type<CPred<"::sarek::isArray($_self)">,
    "a ranked tensor of scalars or aggregates", "::mlir::RankedTensorType">;
def Sarek_Value : Type<Or<[Sarek_Element.predicate, Sarek_Array.predicate]>,
    "a scalar, an aggregate or a ranked tensor of them">;

#endif // SAREK_IR_DIALECT_TD
