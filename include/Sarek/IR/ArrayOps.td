// Level 1: what users write. Each op works along the outermost dimension of its inputs.
#ifndef SAREK_IR_ARRAYOPS_TD
#define SAREK_IR_ARRAYOPS_TD

include "Sarek/IR/Dialect.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

class Sarek_BodyOp<string mnemonic, list<Trait> traits = []>
    : Sarek_Op<mnemonic, !listconcat(traits, [RecursiveMemoryEffects, SingleBlock])> {
  let results = (outs Variadic<Sarek_Value>:$results);
  let regions = (region SizedRegion<1>:$region);
  let hasRegionVerifier = 1;
}

def Sarek_MapOp : Sarek_BodyOp<"map"> {
  let summary = "Applies a body to each element";
  let description = [{
    The inputs are walked together, and must agree in length. Elements are computed in no
    particular order.

    ```mlir
    %r = sarek.map ins(%x, %y : tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> (%a: f32, %b: f32) {
      %m = arith.mulf %a, %b : f32
      sarek.yield %m : f32
    }
    ```
  }];
  let arguments = (ins Variadic<Sarek_Array>:$inputs);
  let assemblyFormat = [{
    `ins` `(` $inputs `:` type($inputs) `)` `` custom<ArrowTypes>(type($results))
    custom<Body>($region) attr-dict
  }];
  let hasCanonicalizer = 1;
}

def Sarek_ReduceOp : Sarek_BodyOp<"reduce", [AttrSizedOperandSegments]> {
  let summary = "Combines all elements with an associative operator";
  let description = [{
    The operator must be associative, with `neutral` as its identity: it is regrouped freely and
    may see `neutral` any number of times. It takes all left values, then all right values. Left
    stays left unless the op is `commutative`. An empty input gives `neutral`.

    ```mlir
    %s = sarek.reduce ins(%x : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
      %sum = arith.addf %l, %r : f32
      sarek.yield %sum : f32
    }
    ```
  }];
  let arguments = (ins Variadic<Sarek_Array>:$inputs, Variadic<Sarek_Value>:$neutral,
                       UnitAttr:$commutative);
  let assemblyFormat = [{
    (`commutative` $commutative^)? ` ` `ins` `(` $inputs `:` type($inputs) `)`
    `neutral` `(` $neutral `:` type($neutral) `)` custom<Body>($region) attr-dict
    `` custom<SameTypes>(ref(type($neutral)), type($results))
  }];
  let hasCanonicalizer = 1;
}

def Sarek_ScanOp : Sarek_BodyOp<"scan", [AttrSizedOperandSegments]> {
  let summary = "Combines each prefix with an associative operator";
  let description = [{
    Element `i` of the result combines elements `0` to `i`, or `0` to `i - 1` if the op is
    `exclusive`. The operator follows the rules of `sarek.reduce`.

    ```mlir
    %p = sarek.scan ins(%x : tensor<?xi32>) neutral(%zero : i32) (%l: i32, %r: i32) {
      %sum = arith.addi %l, %r : i32
      sarek.yield %sum : i32
    }
    ```
  }];
  let arguments = (ins Variadic<Sarek_Array>:$inputs, Variadic<Sarek_Value>:$neutral,
                       UnitAttr:$exclusive, UnitAttr:$commutative);
  let assemblyFormat = [{
    oilist(`exclusive` $exclusive | `commutative` $commutative)
    ` ` `ins` `(` $inputs `:` type($inputs) `)`
    `neutral` `(` $neutral `:` type($neutral) `)` custom<Body>($region) attr-dict
    `` custom<SameTypes>(ref(type($inputs)), type($results))
  }];
}

def Sarek_IotaOp : Sarek_Op<"iota", [NoMemoryEffect]> {
  let summary = "The integers from 0 up to a size";
  let description = [{
    Values wrap if the element type is too narrow for them. A negative size is an error.

    ```mlir
    %i = sarek.iota %n : tensor<?xi32>
    ```
  }];
  let arguments = (ins Index:$size);
  let results = (outs Sarek_Array:$result);
  let assemblyFormat = "$size attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Sarek_ReplicateOp : Sarek_Op<"replicate", [NoMemoryEffect, InferTypeOpAdaptor]> {
  let summary = "An array of copies of a value";
  let description = [{
    The value may be an array, which becomes each row. A negative size is an error.

    ```mlir
    %zeros = sarek.replicate %n, %zero : f32
    ```
  }];
  let arguments = (ins Index:$size, Sarek_Value:$value);
  let results = (outs Sarek_Array:$result);
  let assemblyFormat = "$size `,` $value attr-dict `:` type($value)";
}

def Sarek_YieldOp : Sarek_Op<"yield", [Pure, ReturnLike, Terminator]> {
  let summary = "Ends a body with its values";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

#endif // SAREK_IR_ARRAYOPS_TD
