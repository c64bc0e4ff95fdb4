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

def Sarek_FilterOp : Sarek_BodyOp<"filter"> {
  let summary = "The elements for which a body yields true, in order";
  let description = [{
    The body sees an element of each input, and keeps or drops them together.

    ```mlir
    %positive = sarek.filter ins(%x : tensor<?xf32>) (%a: f32) {
      %keep = arith.cmpf ogt, %a, %zero : f32
      sarek.yield %keep : i1
    }
    ```
  }];
  let arguments = (ins Variadic<Sarek_Array>:$inputs);
  let assemblyFormat = [{
    `ins` `(` $inputs `:` type($inputs) `)` custom<Body>($region) attr-dict
    `` custom<AnyLengthTypes>(ref(type($inputs)), type($results))
  }];
}

def Sarek_ScatterOp : Sarek_Op<"scatter", [AttrSizedOperandSegments, NoMemoryEffect]> {
  let summary = "Arrays with some elements replaced";
  let description = [{
    Element `j` of each input goes to index `at[j]` of its `into` array. There is one `at` array for
    each indexed dimension, and the values are rows if `into` has more. Indices are signed, and one
    that is out of range drops its write. Of writes to one place, one wins, whole, and the same one
    in every array.

    ```mlir
    %w = sarek.scatter into(%d : tensor<?xf32>) at(%i : tensor<?xi32>) ins(%x : tensor<?xf32>)
    ```
  }];
  let arguments = (ins Variadic<Sarek_Array>:$into, Variadic<Sarek_Array>:$at,
                       Variadic<Sarek_Array>:$inputs);
  let results = (outs Variadic<Sarek_Array>:$results);
  let assemblyFormat = [{
    `into` `(` $into `:` type($into) `)` `at` `(` $at `:` type($at) `)`
    `ins` `(` $inputs `:` type($inputs) `)` attr-dict
    `` custom<SameTypes>(ref(type($into)), type($results))
  }];
  let hasVerifier = 1;
}

def Sarek_HistOp : Sarek_BodyOp<"hist", [AttrSizedOperandSegments]> {
  let summary = "Combines each value into its bin";
  let description = [{
    Bins are chosen as in `sarek.scatter`, and start as `into`. The operator must be associative and
    commutative, with `neutral` as its identity.

    ```mlir
    %h = sarek.hist into(%d : tensor<?xi32>) at(%i : tensor<?xi32>) ins(%x : tensor<?xi32>)
           neutral(%zero : i32) (%l: i32, %r: i32) {
      %sum = arith.addi %l, %r : i32
      sarek.yield %sum : i32
    }
    ```
  }];
  let arguments = (ins Variadic<Sarek_Array>:$into, Variadic<Sarek_Array>:$at,
                       Variadic<Sarek_Array>:$inputs, Variadic<Sarek_Value>:$neutral);
  let assemblyFormat = [{
    `into` `(` $into `:` type($into) `)` `at` `(` $at `:` type($at) `)`
    `ins` `(` $inputs `:` type($inputs) `)` `neutral` `(` $neutral `:` type($neutral) `)`
    custom<Body>($region) attr-dict `` custom<SameTypes>(ref(type($into)), type($results))
  }];
}

def Sarek_SortOp : Sarek_Op<"sort", [NoMemoryEffect]> {
  let summary = "Puts all inputs in the order of the first";
  let description = [{
    The first input has rank 1 and scalar elements. Integers are signed unless the op says
    `unsigned`. Among floats, -0 equals +0 and NaN is largest. Ties keep their order, also when
    `descending`.

    ```mlir
    %keys, %values = sarek.sort descending ins(%k, %v : tensor<?xf32>, tensor<?xi32>)
    ```
  }];
  let arguments = (ins Variadic<Sarek_Array>:$inputs, UnitAttr:$descending, UnitAttr:$isUnsigned);
  let results = (outs Variadic<Sarek_Array>:$results);
  let assemblyFormat = [{
    oilist(`descending` $descending | `unsigned` $isUnsigned)
    ` ` `ins` `(` $inputs `:` type($inputs) `)` attr-dict
    `` custom<SameTypes>(ref(type($inputs)), type($results))
  }];
  let hasVerifier = 1;
}

def Sarek_StreamOp : Sarek_BodyOp<"stream", [AttrSizedOperandSegments]> {
  let summary = "Folds over consecutive chunks, in bounded memory";
  let description = [{
    The compiler picks the sizes of the chunks, none of which is empty. The body takes a chunk of
    each input and then the accumulators. It yields the accumulators and then, for each type after
    `->`, an array as long as the chunk; those arrays are joined.

    ```mlir
    %count = sarek.stream ins(%x : tensor<?xf32>) init(%c0 : index) (%chunk: tensor<?xf32>, %a: index) {
      %length = tensor.dim %chunk, %c0 : tensor<?xf32>
      %sum = arith.addi %a, %length : index
      sarek.yield %sum : index
    }
    ```
  }];
  let arguments = (ins Variadic<Sarek_Array>:$inputs, Variadic<Sarek_Value>:$init);
  let assemblyFormat = [{
    `ins` `(` $inputs `:` type($inputs) `)` `init` `(` ($init^ `:` type($init))? `)`
    `` custom<FurtherTypes>(ref(type($init)), type($results)) custom<Body>($region) attr-dict
  }];
  let extraClassDeclaration = [{
    ::mlir::ResultRange getJoined() { return getResults().drop_front(getInit().size()); }
  }];
}

def Sarek_TransposeOp : Sarek_Op<"transpose", [InferTypeOpAdaptor, Pure]> {
  let summary = "An array with its dimensions in another order";
  let description = [{
    Dimension `d` of the result is dimension `permutation[d]` of the input, whose type is the one
    written. With no permutation, the dimensions are reversed.

    ```mlir
    %t = sarek.transpose %m : tensor<?x?xf32>
    %planes = sarek.transpose %pixels [2, 0, 1] : tensor<?x?x3xf32>
    ```
  }];
  let arguments = (ins Sarek_Array:$input, OptionalAttr<DenseI64ArrayAttr>:$permutation);
  let results = (outs Sarek_Array:$result);
  let assemblyFormat = "$input `` custom<Permutation>($permutation) attr-dict `:` type($input)";
  let extraClassDeclaration = [{
    /// The permutation, whether or not it is written.
    ::llvm::SmallVector<int64_t> getOrder();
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
