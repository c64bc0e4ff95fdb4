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
    particular order. The results have the types that are written: one, or several in brackets.

    A body that yields arrays makes rows, and rows of different lengths are a run-time error. With
    no elements, an inner size that follows from the inputs' shapes and from values outside the
    body is kept, and any other is 0.

    ```mlir
    func.func @multiply(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
      %r = sarek.map ins(%x, %y : tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
          (%a: f32, %b: f32) {
        %product = arith.mulf %a, %b : f32
        sarek.yield %product : f32
      }
      return %r : tensor<?xf32>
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
    The operator takes all left values, then all right values. It must be associative, with
    `neutral` as its identity: it is regrouped freely, and may see `neutral` any number of times.
    Left stays left, unless the op is written `sarek.reduce commutative` or the compiler sees that
    the order cannot matter. Elements may be arrays. The results have the types of `neutral`, which
    is what an empty input gives.

    ```mlir
    func.func @sum(%x: tensor<?xf32>) -> f32 {
      %zero = arith.constant 0.0 : f32
      %s = sarek.reduce ins(%x : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
        %sum = arith.addf %l, %r : f32
        sarek.yield %sum : f32
      }
      return %s : f32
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
    Element `i` of the result combines elements `0` to `i`. `sarek.scan exclusive` stops at `i - 1`,
    so it starts with `neutral`. The operator follows the rules of `sarek.reduce`, and the results
    have the types of the inputs.

    ```mlir
    func.func @offsets(%counts: tensor<?xi32>) -> tensor<?xi32> {
      %zero = arith.constant 0 : i32
      %p = sarek.scan exclusive ins(%counts : tensor<?xi32>) neutral(%zero : i32)
          (%l: i32, %r: i32) {
        %sum = arith.addi %l, %r : i32
        sarek.yield %sum : i32
      }
      return %p : tensor<?xi32>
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
    The body sees an element of each input, and keeps or drops them together. The results have the
    types of the inputs, with `?` as the outer size. Each keeps the memory of a whole input.

    ```mlir
    func.func @positives(%x: tensor<?xf32>) -> tensor<?xf32> {
      %zero = arith.constant 0.0 : f32
      %kept = sarek.filter ins(%x : tensor<?xf32>) (%a: f32) {
        %keep = arith.cmpf ogt, %a, %zero : f32
        sarek.yield %keep : i1
      }
      return %kept : tensor<?xf32>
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
    Element `j` of each input goes to index `at[j]` of its `into` array. There is one `at` array, of
    any integer type, for each dimension that is indexed; if `into` has more, the values are rows.

    - Indices are signed. If one is out of range, that write is dropped, with no error or wrapping.
    - Several `into` and `ins` pairs share the indices. The `into` arrays must agree in the
      dimensions that are indexed.
    - Of the writes to one place, one wins: whole, and the same one in every array. Which one may
      change from run to run. For rows, aggregates or several arrays, choosing it costs a second
      pass over the indices, and 8 bytes for each place.

    ```mlir
    func.func @put(%d: tensor<?xf32>, %i: tensor<?xi32>, %x: tensor<?xf32>) -> tensor<?xf32> {
      %w = sarek.scatter into(%d : tensor<?xf32>) at(%i : tensor<?xi32>) ins(%x : tensor<?xf32>)
      return %w : tensor<?xf32>
    }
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
    commutative, with `neutral` as its identity. It runs in parallel for scalars and aggregates, and
    for rows that are combined element by element and apart from the other arrays. Any other
    operator with arrays in it takes the values one at a time.

    ```mlir
    func.func @tally(%d: tensor<?xi32>, %i: tensor<?xi32>, %x: tensor<?xi32>) -> tensor<?xi32> {
      %zero = arith.constant 0 : i32
      %h = sarek.hist into(%d : tensor<?xi32>) at(%i : tensor<?xi32>) ins(%x : tensor<?xi32>)
          neutral(%zero : i32) (%l: i32, %r: i32) {
        %sum = arith.addi %l, %r : i32
        sarek.yield %sum : i32
      }
      return %h : tensor<?xi32>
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
    The first input holds the keys: rank 1, of scalars. Integers compare as signed, unless the op
    says `unsigned`; as a signed `i1`, `true` is -1 and comes first. Among floats, -0 equals +0 and
    NaN is largest. Equal keys keep their order, also when `descending`.

    ```mlir
    func.func @rank(%scores: tensor<?xf32>, %rows: tensor<?x3xi32>) -> tensor<?x3xi32> {
      %keys, %best = sarek.sort descending ins(%scores, %rows : tensor<?xf32>, tensor<?x3xi32>)
      return %best : tensor<?x3xi32>
    }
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
    The body takes a chunk of each input, never an empty one, and then the accumulators. It yields
    the accumulators and then, for each type after `init(...) ->`, an array as long as the chunk;
    those arrays are joined. With no accumulators, write `init()`.

    The results must not depend on where the chunks end. A compiled device takes a 64th of the
    input, within 2¹⁶ to 2²² elements, and at least one row. The maps that make the input run a
    chunk at a time too, so a stream over a mapped `iota` never stores it.

    ```mlir
    func.func @count(%x: tensor<?xf32>) -> index {
      %c0 = arith.constant 0 : index
      %count = sarek.stream ins(%x : tensor<?xf32>) init(%c0 : index)
          (%chunk: tensor<?xf32>, %before: index) {
        %length = tensor.dim %chunk, %c0 : tensor<?xf32>
        %after = arith.addi %before, %length : index
        sarek.yield %after : index
      }
      return %count : index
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
    func.func @planes(%pixels: tensor<?x?x3xf32>) -> tensor<3x?x?xf32> {
      %planes = sarek.transpose %pixels [2, 0, 1] : tensor<?x?x3xf32>
      return %planes : tensor<3x?x?xf32>
    }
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
    The elements may have any integer type, and wrap if it is too narrow for them. A negative size
    is an error.

    ```mlir
    func.func @indices(%n: index) -> tensor<?xi32> {
      %i = sarek.iota %n : tensor<?xi32>
      return %i : tensor<?xi32>
    }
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
    The type that is written is the value's. The value may be an array, which becomes each row. A
    negative size is an error.

    ```mlir
    func.func @stack(%n: index, %row: tensor<3xf32>) -> tensor<?x3xf32> {
      %rows = sarek.replicate %n, %row : tensor<3xf32>
      return %rows : tensor<?x3xf32>
    }
    ```
  }];
  let arguments = (ins Index:$size, Sarek_Value:$value);
  let results = (outs Sarek_Array:$result);
  let assemblyFormat = "$size `,` $value attr-dict `:` type($value)";
}

def Sarek_YieldOp : Sarek_Op<"yield", [Pure, ReturnLike, Terminator]> {
  let summary = "Ends a body with its values";
  let description = [{
    ```mlir
    func.func @split(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
      %sines, %cosines = sarek.map ins(%x : tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>)
          (%a: f32) {
        %sine = math.sin %a : f32
        %cosine = math.cos %a : f32
        sarek.yield %sine, %cosine : f32, f32
      }
      return %sines, %cosines : tensor<?xf32>, tensor<?xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

#endif // SAREK_IR_ARRAYOPS_TD
