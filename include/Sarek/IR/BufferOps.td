// Device buffers, as host code sees them once tensors are gone. The compiler makes these ops.
#ifndef SAREK_IR_BUFFEROPS_TD
#define SAREK_IR_BUFFEROPS_TD

include "Sarek/IR/Dialect.td"

def Sarek_AllocOp : Sarek_Op<"alloc"> {
  let summary = "A new device buffer, with one reference";
  let description = [{
    A `zeroed` buffer starts as zeros. A `host` buffer lives where kernels can write it and the
    host can read it with no copy; it suits the result of a reduction. With `contents`, the buffer
    starts as that constant.
  }];
  let arguments = (ins Variadic<Index>:$dynamicSizes, UnitAttr:$zeroed, UnitAttr:$host,
                       OptionalAttr<ElementsAttr>:$contents);
  let results = (outs Res<AnyMemRef, "", [MemAlloc]>:$buffer);
  let assemblyFormat = [{
    oilist(`zeroed` $zeroed | `host` $host) `(` $dynamicSizes `)` (`contents` `(` $contents^ `)`)?
    attr-dict `:` type($buffer)
  }];
  let builders = [
    OpBuilder<(ins "::mlir::MemRefType":$type, "::mlir::ValueRange":$dynamicSizes), [{
      $_state.addTypes(type);
      $_state.addOperands(dynamicSizes);
    }]>
  ];
  let hasVerifier = 1;
}

def Sarek_RetainOp : Sarek_Op<"retain"> {
  let summary = "Adds a reference to the buffer under a memref";
  let arguments = (ins AnyMemRef:$buffer);
  let assemblyFormat = "$buffer attr-dict `:` type($buffer)";
}

def Sarek_ReleaseOp : Sarek_Op<"release"> {
  let summary = "Drops a reference; the last one returns the buffer to the pool";
  let arguments = (ins AnyMemRef:$buffer);
  let assemblyFormat = "$buffer attr-dict `:` type($buffer)";
}

def Sarek_TakeOp : Sarek_Op<"take", [AllTypesMatch<["buffer", "result"]>]> {
  let summary = "Moves a reference from its operand to its result";
  let description = [{
    If this is the last use of the operand, the operand's own reference moves. So the result is
    shared only if something else can still read the buffer.

    ```mlir
    %mine = sarek.take %old : memref<?xf32>
    %mustCopy = sarek.is_shared %mine : memref<?xf32>
    ```
  }];
  let arguments = (ins AnyMemRef:$buffer);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$buffer attr-dict `:` type($buffer)";
}

def Sarek_IsSharedOp : Sarek_Op<"is_shared"> {
  let summary = "Whether the buffer under a memref has more than one reference";
  let arguments = (ins AnyMemRef:$buffer);
  let results = (outs I1:$result);
  let assemblyFormat = "$buffer attr-dict `:` type($buffer)";
}

def Sarek_WorkerCountOp : Sarek_Op<"worker_count", [Pure]> {
  let summary = "In host code, the threads that run the CPU's tasks. No result may depend on it";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def Sarek_ReinterpretOp : Sarek_Op<"reinterpret", [Pure]> {
  let summary = "Sees the bytes of an array as another scalar type";
  let description = [{
    Only the last dimension changes. It is contiguous, and each of its runs starts at a multiple of
    the size of both types. This is how fields are reached in an array of C structs.

    ```mlir
    %words = sarek.reinterpret %bytes : memref<?x24xi8> to memref<?x6xf32>
    ```
  }];
  let arguments = (ins AnyTypeOf<[AnyMemRef, AnyRankedTensor]>:$source);
  let results = (outs AnyTypeOf<[AnyMemRef, AnyRankedTensor]>:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

#endif // SAREK_IR_BUFFEROPS_TD
