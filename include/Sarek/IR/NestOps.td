// Level 2: the one loop that every array op becomes. The compiler makes these ops.
#ifndef SAREK_IR_NESTOPS_TD
#define SAREK_IR_NESTOPS_TD

include "Sarek/IR/Dialect.td"

def Sarek_FusedOp : Sarek_Op<"fused", [RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Runs a body at each point of an index space";
  let description = [{
    A result is the array of what the body yields at each point, unless the body yields a
    `sarek.total` or a `sarek.emit` for it. The body reads arrays with `tensor.extract`.

    ```mlir
    %squares, %sum = sarek.fused [%n] -> (tensor<?xf32>, f32) (%i: index) {
      %x = tensor.extract %xs[%i] : tensor<?xf32>
      %square = arith.mulf %x, %x : f32
      %total = sarek.total [%i] ins(%square : f32) neutral(%zero) (%l: f32, %r: f32) { ... }
      sarek.yield %square, %total : f32, f32
    }
    ```
  }];
  let arguments = (ins Variadic<Index>:$sizes);
  let results = (outs Variadic<Sarek_Value>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    ` ` `[` $sizes `]` `` custom<ArrowTypes>(type($results)) custom<Body>($region) attr-dict
  }];
  let extraClassDeclaration = [{
    ::mlir::Block::BlockArgListType getIndices() { return getBody()->getArguments(); }
    ::mlir::OperandRange getYielded() { return getBody()->getTerminator()->getOperands(); }
    /// Whether result `number` comes from a `sarek.total` or a `sarek.emit`.
    bool isTotal(unsigned number);
  }];
  let hasRegionVerifier = 1;
  let hasCanonicalizer = 1;
}

// The index operand ties the op to its loop, so that it is neither hoisted nor merged across loops.
class Sarek_CollectiveOp<string mnemonic, string flag>
    : Sarek_Op<mnemonic, [HasParent<"FusedOp">, RecursiveMemoryEffects, SameVariadicOperandSize,
                          SingleBlock]> {
  let results = (outs Variadic<Sarek_Value>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "(`" # flag # "` $" # flag # [{^)? ` ` `[` $index `]`
    `ins` `(` $inputs `:` type($inputs) `)` `neutral` `(` $neutral `)` custom<Body>($region) attr-dict
    `` custom<SameTypes>(ref(type($inputs)), type($neutral))
    `` custom<SameTypes>(ref(type($inputs)), type($results))
  }];
  let hasRegionVerifier = 1;
  let hasCanonicalizer = 1;
}

def Sarek_PrefixOp : Sarek_CollectiveOp<"prefix", "exclusive"> {
  let summary = "The combination of the inputs at all points up to this one";
  let description = [{
    The rest of the body sees the prefix, so a map of a scan is one loop. The operator and the
    neutral values do not depend on the point.
  }];
  let arguments = (ins Index:$index, Variadic<Sarek_Value>:$inputs, Variadic<Sarek_Value>:$neutral,
                       UnitAttr:$exclusive);
}

def Sarek_TotalOp : Sarek_CollectiveOp<"total", "commutative"> {
  let summary = "The combination of the inputs at all points";
  let description = [{
    A total is known only when the loop ends, so the body can do nothing with it but yield it. The
    operator and the neutral values do not depend on the point.
  }];
  let arguments = (ins Index:$index, Variadic<Sarek_Value>:$inputs, Variadic<Sarek_Value>:$neutral,
                       UnitAttr:$commutative);
}

def Sarek_EmitOp : Sarek_Op<"emit", [AttrSizedOperandSegments, HasParent<"FusedOp">,
                                     RecursiveMemoryEffects]> {
  let summary = "Writes scalars at a place that each point chooses";
  let description = [{
    The results are the `into` arrays once every point has written its inputs at the index `at`. The
    arrays have the same sizes, and a point whose index is outside them writes nothing. As with a
    total, the body can only yield the results.

    With an operator, which is associative and commutative, a point combines its inputs with what is
    there. `unique` promises that no two points write the same place. With neither, there is one
    array, and any one of the writes to a place wins. The arrays, the operator and the neutral
    values do not depend on the point.

    ```mlir
    %reversed = sarek.emit unique [%i] into(%d : tensor<?xf32>) at(%k) ins(%x : f32)
    %counts = sarek.emit [%i] into(%zeros : tensor<?xi32>) at(%k) ins(%one : i32)
                neutral(%zero : i32) (%l: i32, %r: i32) { ... }
    ```
  }];
  let arguments = (ins Variadic<Index>:$point, Variadic<Sarek_Array>:$into, Variadic<Index>:$at,
                       Variadic<Sarek_Scalar>:$inputs, Variadic<Sarek_Scalar>:$neutral,
                       UnitAttr:$unique);
  let results = (outs Variadic<Sarek_Array>:$results);
  let regions = (region MaxSizedRegion<1>:$region);
  let assemblyFormat = [{
    (`unique` $unique^)? ` ` `[` $point `]` `into` `(` $into `:` type($into) `)` `at` `(` $at `)`
    `ins` `(` $inputs `:` type($inputs) `)`
    (`neutral` `(` $neutral^ `:` type($neutral) `)` custom<Body>($region))? attr-dict
    `` custom<SameTypes>(ref(type($into)), type($results))
  }];
  let extraClassDeclaration = [{
    bool hasOperator() { return !getRegion().empty(); }
  }];
  let hasRegionVerifier = 1;
  let hasCanonicalizer = 1;
}

def Sarek_ReshapeOp : Sarek_Op<"reshape", [Pure]> {
  let summary = "The first elements of an array, in row-major order, with other sizes";
  let description = [{
    The source has at least as many elements as the result, which shares its memory.

    ```mlir
    %rows = sarek.reshape %x [%n, %m] : tensor<?xf32> to tensor<?x?xf32>
    ```
  }];
  let arguments = (ins Sarek_Array:$source, Variadic<Index>:$sizes);
  let results = (outs Sarek_Array:$result);
  let assemblyFormat = "$source ` ` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)";
  let hasCanonicalizer = 1;
  let hasVerifier = 1;
}

def Sarek_LanesOp : Sarek_Op<"lanes", [AttrSizedOperandSegments, RecursiveMemoryEffects,
                                       SingleBlock]> {
  let summary = "Runs scalar code across the lanes of a CPU vector";
  let description = [{
    The body runs for each lane below `active`, or for all `width` lanes, in no particular order.
    It takes its lane number and its element of each input, and gives its element of each result.
    Inactive lanes touch no memory, fail no check, and leave unspecified values in the results.

    ```mlir
    %doubled = sarek.lanes 8 active(%count) -> vector<8xf32> (%lane: index) {
      %i = arith.addi %first, %lane : index
      %x = memref.load %xs[%i] : memref<?xf32>
      %y = arith.addf %x, %x : f32
      sarek.yield %y : f32
    }
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive]>:$width, Optional<Index>:$active,
                       Variadic<FixedVectorOfRank<[1]>>:$inputs);
  let results = (outs Variadic<FixedVectorOfRank<[1]>>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $width (`active` `(` $active^ `)`)? (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `` custom<ArrowTypes>(type($results)) custom<Body>($region) attr-dict
  }];
  let hasRegionVerifier = 1;
}

#endif // SAREK_IR_NESTOPS_TD
