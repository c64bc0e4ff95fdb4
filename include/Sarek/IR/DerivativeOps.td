// Derivatives. Users write the first three ops, and the compiler makes the others.
#ifndef SAREK_IR_DERIVATIVEOPS_TD
#define SAREK_IR_DERIVATIVEOPS_TD

include "Sarek/IR/Dialect.td"
include "mlir/IR/SymbolInterfaces.td"

class Sarek_DerivativeOp<string mnemonic>
    : Sarek_Op<mnemonic, [AttrSizedOperandSegments,
                          DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$arguments,
                       Variadic<Sarek_Value>:$seeds, TypeAttrOf<FunctionType>:$calleeType);
  let results = (outs Variadic<AnyType>:$results);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Sarek_VjpOp : Sarek_DerivativeOp<"vjp"> {
  let summary = "A function's results, and the adjoints of its arguments";
  let description = [{
    Reverse mode. There is a seed for each result that holds floats, and an adjoint for each
    argument that does. The type is the function's.

    ```mlir
    func.func private @f(%x: f32, %n: i32) -> f32 {
      %y = math.fpowi %x, %n : f32, i32
      return %y : f32
    }

    func.func @backwards(%x: f32, %n: i32, %dy: f32) -> (f32, f32) {
      %y, %dx = sarek.vjp @f(%x, %n) seeds(%dy) : (f32, i32) -> f32
      return %y, %dx : f32, f32
    }
    ```
  }];
}

def Sarek_JvpOp : Sarek_DerivativeOp<"jvp"> {
  let summary = "A function's results, and their tangents";
  let description = [{
    Forward mode. There is a seed for each argument that holds floats, and a tangent for each result
    that does. The type is the function's.

    ```mlir
    func.func private @f(%x: f32, %n: i32) -> f32 {
      %y = math.fpowi %x, %n : f32, i32
      return %y : f32
    }

    func.func @forwards(%x: f32, %n: i32, %dx: f32) -> (f32, f32) {
      %y, %dy = sarek.jvp @f(%x, %n) seeds(%dx) : (f32, i32) -> f32
      return %y, %dy : f32, f32
    }
    ```
  }];
}

def Sarek_StopGradientOp : Sarek_Op<"stop_gradient", [Pure, AllTypesMatch<["value", "result"]>]> {
  let summary = "The identity, with derivative zero";
  let description = [{
    ```mlir
    func.func @square_with_slope_x(%x: f32) -> f32 {
      %constant = sarek.stop_gradient %x : f32
      %y = arith.mulf %constant, %x : f32
      return %y : f32
    }
    ```
  }];
  let arguments = (ins Sarek_Value:$value);
  let results = (outs Sarek_Value:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Sarek_DeriveOp : Sarek_Op<"derive", [AttrSizedOperandSegments, RecursiveMemoryEffects,
                                         SingleBlock]> {
  let summary = "A `sarek.vjp` or a `sarek.jvp` with its function inlined";
  let description = [{
    The body takes the inputs. The results are what it yields, and then a derivative for each input
    (`reverse`) or for the first values that it yields. Where a value is not made of floats, its
    seed is ignored, and it stands for its own derivative. The compiler makes this op.
  }];
  let arguments = (ins Variadic<Sarek_Value>:$inputs, Variadic<Sarek_Value>:$seeds,
                       UnitAttr:$reverse);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
}

def Sarek_CustomOp : Sarek_Op<"custom", [RecursiveMemoryEffects]> {
  let summary = "An inlined call to a function that has rules for its derivatives";
  let description = [{
    The body takes the inputs. A rule, if there is one, takes the inputs, the results, and a seed for
    each input (`jvp`) or result (`vjp`), and yields a derivative for each of the others. The
    compiler makes this op.
  }];
  let arguments = (ins Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$body, MaxSizedRegion<1>:$jvp, MaxSizedRegion<1>:$vjp);
}

def Sarek_ScaleOp : Sarek_Op<"scale", [Pure, AllTypesMatch<["seed", "slope", "result"]>]> {
  let summary = "A product that is zero if its seed is the zero of a branch not taken";
  let description = [{
    The slope may then be infinite or NaN. With `symmetric`, such a zero may also be the slope. The
    compiler makes this op.
  }];
  let arguments = (ins AnyFloat:$seed, AnyFloat:$slope, UnitAttr:$symmetric);
  let results = (outs AnyFloat:$result);
}

def Sarek_SurrogateOp : Sarek_Op<"surrogate", [Pure, AllTypesMatch<["value", "twin", "result"]>]> {
  let summary = "A value, with the derivative of another that equals it";
  let description = [{
    The compiler makes this op.
  }];
  let arguments = (ins AnyFloat:$value, AnyFloat:$twin);
  let results = (outs AnyFloat:$result);
}

#endif // SAREK_IR_DERIVATIVEOPS_TD
