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
    void addDerivativeOps();
    void addIntrinsicOps();
    void addKernelOps();
    void addNestOps();
  }];
}

class Sarek_Op<string mnemonic, list<Trait> traits = []> : Op<Sarek_Dialect, mnemonic, traits>;

def Sarek_Scalar : Type<CPred<"::sarek::isScalar($_self)">,
    "a scalar (i1, i8, i16, i32, i64, index, f16, bf16, f32 or f64)"> {
  let description = [{
    Integers have no sign: each op says how it reads them. `index` has 64 bits on every device. In
    memory an `i1` takes a byte.

    ```mlir
    func.func @widen(%x: bf16, %n: i8) -> (f32, index) {
      %y = arith.extf %x : bf16 to f32
      %m = arith.index_castui %n : i8 to index
      return %y, %m : f32, index
    }
    ```
  }];
}

def Sarek_Element : Type<CPred<"::sarek::isElement($_self)">, "a scalar or an aggregate">;

def Sarek_Array : Type<CPred<"::sarek::isArray($_self)">,
    "a ranked tensor of scalars or aggregates", "::mlir::RankedTensorType"> {
  let description = [{
    An array is a value: no op changes it. Any size may be `?`, and is then checked as the program
    runs. The elements of an array of rank 2 or more, as Sarek's ops walk it, are its rows.

    ```mlir
    func.func @corner(%pixels: tensor<?x?x3xi8>) -> i8 {
      %c0 = arith.constant 0 : index
      %red = tensor.extract %pixels[%c0, %c0, %c0] : tensor<?x?x3xi8>
      return %red : i8
    }
    ```
  }];
}

def Sarek_Value : Type<Or<[Sarek_Element.predicate, Sarek_Array.predicate]>,
    "a scalar, an aggregate or a ranked tensor of them">;

#endif // SAREK_IR_DIALECT_TD
