#ifndef SAREK_IR_INTRINSICOPS_TD
#define SAREK_IR_INTRINSICOPS_TD

include "Sarek/IR/Dialect.td"

def Sarek_IntrinsicOp : Sarek_Op<"intrinsic"> {
  let summary = "A function or a constant from the registry";
  let description = [{
    The name may leave out modules from the left; the types choose among the entries that it then
    fits. A constant has no operands. A function of scalars also applies to each element of tensors.
    The op stands for whatever its entry does, so it may have any effect.

    ```mlir
    func.func @noisy_sine(%x: f32, %key: i64, %counter: i64) -> f32 {
      %sine = sarek.intrinsic "Float32.sin"(%x) : (f32) -> f32
      %noise = sarek.intrinsic "Random.normal"(%key, %counter) : (i64, i64) -> f32
      %sum = arith.addf %sine, %noise : f32
      return %sum : f32
    }
    ```
  }];
  let arguments = (ins StrAttr:$entry, Variadic<AnyType>:$arguments);
  let results = (outs Variadic<AnyType>:$results);
  let assemblyFormat = "$entry `(` $arguments `)` attr-dict `:` functional-type($arguments, $results)";
}

#endif // SAREK_IR_INTRINSICOPS_TD
