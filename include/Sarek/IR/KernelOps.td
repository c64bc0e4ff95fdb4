// Level 3: kernels, whether a user wrote them or a schedule did.
#ifndef SAREK_IR_KERNELOPS_TD
#define SAREK_IR_KERNELOPS_TD

include "Sarek/IR/Dialect.td"
include "Sarek/IR/Enums.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

def Sarek_KernelOp : Sarek_Op<"kernel", [AutomaticAllocationScope, FunctionOpInterface,
                                         IsolatedFromAbove]> {
  let summary = "Code that each thread of a launch runs";
  let description = [{
    Arguments are scalars, aggregates and memrefs. Memrefs may alias, unless marked
    `{sarek.restrict}`.

    ```mlir
    sarek.kernel @clear(%x: memref<?xf32>) {
      %i = sarek.global_id x
      %zero = arith.constant 0.0 : f32
      memref.store %zero, %x[%i] : memref<?xf32>
      sarek.return
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<StrAttr>:$sym_visibility,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region SizedRegion<1>:$body);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::TypeRange":$argumentTypes)>];
  let extraClassDeclaration = [{
    /// On an argument: no other argument reaches memory that is written through this one.
    static constexpr ::llvm::StringLiteral restrictName = "sarek.restrict";
    /// On a kernel for the CPU: each point of its range is a task for a whole core, and tasks start
    /// in order, so one may wait for those before it.
    static constexpr ::llvm::StringLiteral taskName = "sarek.task";

    bool isTask() { return (*this)->hasAttr(taskName); }
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() { return getFunctionType().getResults(); }
    ::mlir::Region *getCallableRegion() { return &getBody(); }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Sarek_ReturnOp : Sarek_Op<"return", [HasParent<"KernelOp">, Pure, ReturnLike, Terminator]> {
  let summary = "Ends a kernel";
  let description = [{
    A kernel has no results: it writes to its memrefs.

    ```mlir
    sarek.kernel @nothing() {
      sarek.return
    }
    ```
  }];
  let assemblyFormat = "attr-dict";
}

def Sarek_LaunchOp : Sarek_Op<"launch", [AttrSizedOperandSegments,
                                         DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a kernel";
  let description = [{
    `range` runs exactly one thread for each point, so the kernel needs no guard. It has global ids,
    but no blocks, shared memory, barriers or subgroups. `grid` runs whole blocks; `block` takes
    constants, and defaults to 256×1×1.

    Each takes one to three sizes, and `x` varies fastest. A size may be zero, or larger than the
    hardware's grid. Launches take effect in program order.

    ```mlir
    sarek.kernel @set(%m: memref<?x?xf32>, %value: f32) {
      %column = sarek.global_id x
      %row = sarek.global_id y
      memref.store %value, %m[%row, %column] : memref<?x?xf32>
      sarek.return
    }

    func.func @twice(%m: memref<?x?xf32>, %value: f32, %nx: index, %ny: index) {
      sarek.launch @set range(%nx, %ny) args(%m, %value : memref<?x?xf32>, f32)
      sarek.launch @set grid(%nx, %ny) block(16, 16) args(%m, %value : memref<?x?xf32>, f32)
      return
    }
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<Index>:$sizes,
                       OptionalAttr<DenseI64ArrayAttr>:$block, Variadic<AnyType>:$arguments);
  let extraClassDeclaration = [{
    bool isRange() { return !getBlock(); }
    /// The threads of a block along x, y and z. Only a grid has them.
    std::array<int64_t, 3> getBlockShape();
  }];
  let assemblyFormat = [{
    $kernel custom<LaunchShape>($sizes, $block) `` custom<LaunchArguments>($arguments, type($arguments))
    attr-dict
  }];
  let hasVerifier = 1;
}

class Sarek_PositionOp<string mnemonic, string what> : Sarek_Op<mnemonic, [Pure]> {
  let summary = what;
  let arguments = (ins Sarek_Axis:$axis);
  let results = (outs Index:$result);
  let assemblyFormat = "$axis attr-dict";
}

def Sarek_GlobalIdOp : Sarek_PositionOp<"global_id", "This thread's place in the launch"> {
  let description = [{
    Along `x`, `y` or `z`. In a grid it is `block_id * block_dim + thread_id`.

    ```mlir
    sarek.kernel @number(%out: memref<?xindex>) {
      %i = sarek.global_id x
      memref.store %i, %out[%i] : memref<?xindex>
      sarek.return
    }
    ```
  }];
}

def Sarek_ThreadIdOp : Sarek_PositionOp<"thread_id", "This thread's place in its block"> {
  let description = [{
    ```mlir
    sarek.kernel @number(%out: memref<?xindex>) {
      %i = sarek.global_id x
      %thread = sarek.thread_id x
      memref.store %thread, %out[%i] : memref<?xindex>
      sarek.return
    }
    ```
  }];
}

def Sarek_BlockIdOp : Sarek_PositionOp<"block_id", "This block's place in the grid"> {
  let description = [{
    ```mlir
    sarek.kernel @number(%out: memref<?xindex>) {
      %i = sarek.global_id x
      %block = sarek.block_id x
      memref.store %block, %out[%i] : memref<?xindex>
      sarek.return
    }
    ```
  }];
}

def Sarek_BlockDimOp : Sarek_PositionOp<"block_dim", "The number of threads in a block"> {
  let description = [{
    ```mlir
    func.func @threads_of_a_flat_block() -> index {
      %width = sarek.block_dim x
      %height = sarek.block_dim y
      %threads = arith.muli %width, %height : index
      return %threads : index
    }
    ```
  }];
}

def Sarek_GridDimOp : Sarek_PositionOp<"grid_dim", "The number of blocks in the grid"> {
  let description = [{
    ```mlir
    func.func @grid_stride() -> index {
      %blocks = sarek.grid_dim x
      %threads = sarek.block_dim x
      %stride = arith.muli %blocks, %threads : index
      return %stride : index
    }
    ```
  }];
}

def Sarek_SharedOp : Sarek_Op<"shared"> {
  let summary = "Uninitialised memory that the threads of a block share";
  let description = [{
    Each of these ops stands for one array a block, however often it is run. Its sizes are constant.

    ```mlir
    sarek.kernel @stage(%x: memref<?xf32>) {
      %tile = sarek.shared : memref<256xf32, #gpu.address_space<workgroup>>
      %i = sarek.global_id x
      %thread = sarek.thread_id x
      %mine = memref.load %x[%i] : memref<?xf32>
      memref.store %mine, %tile[%thread] : memref<256xf32, #gpu.address_space<workgroup>>
      sarek.return
    }
    ```
  }];
  let results = (outs Res<AnyMemRef, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Sarek_BarrierOp : Sarek_Op<"barrier", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Waits for the whole block, and orders its shared and global memory";
  let description = [{
    A barrier that only some of a block's threads may reach is a compile error.

    ```mlir
    sarek.kernel @reverse_block(%x: memref<256xf32>) {
      %last = arith.constant 255 : index
      %thread = sarek.thread_id x
      %opposite = arith.subi %last, %thread : index
      %theirs = memref.load %x[%opposite] : memref<256xf32>
      sarek.barrier
      memref.store %theirs, %x[%thread] : memref<256xf32>
      sarek.return
    }
    ```
  }];
  let assemblyFormat = "attr-dict";
}

def Sarek_FenceOp : Sarek_Op<"fence", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Orders this thread's accesses, as the block or the device sees them";
  let description = [{
    The scope is `block` or `device`. What a thread wrote before a fence and an atomic write is
    visible to a thread that reads that write atomically and then has a fence of its own.

    ```mlir
    sarek.kernel @publish(%data: memref<?xf32>, %ready: memref<?xi32>, %value: f32) {
      %i = sarek.global_id x
      %one = arith.constant 1 : i32
      memref.store %value, %data[%i] : memref<?xf32>
      sarek.fence device
      sarek.atomic_store %one, %ready[%i] : memref<?xi32>
      sarek.return
    }
    ```
  }];
  let arguments = (ins Sarek_Scope:$scope);
  let assemblyFormat = "$scope attr-dict";
}

def Sarek_Atomic : AnyTypeOf<[I32, I64, Index, F32, F64], "a 32- or 64-bit scalar">;

// Atomics have both effects, so that none is merged with another or hoisted out of a loop.
class Sarek_AtomicOp<string mnemonic, list<string> values>
    : Sarek_Op<mnemonic, !listconcat([MemoryEffects<[MemRead, MemWrite]>], !foreach(value, values,
        TypesMatchWith<"'" # value # "' has the memref's element type", "memref", value,
                       "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">))> {
  let hasVerifier = 1;
}

def Sarek_AtomicCasOp : Sarek_AtomicOp<"atomic_cas", ["expected", "desired", "result"]> {
  let summary = "Replaces an element if it has the expected bits, and gives the old value";
  let description = [{
    Like every atomic it is relaxed, and works on global and shared memory. The element is an `i32`,
    `i64`, `index`, `f32` or `f64`.

    ```mlir
    func.func @try_lock(%locks: memref<?xi32>, %i: index) -> i1 {
      %free = arith.constant 0 : i32
      %held = arith.constant 1 : i32
      %old = sarek.atomic_cas %free, %held, %locks[%i] : memref<?xi32>
      %won = arith.cmpi eq, %old, %free : i32
      return %won : i1
    }
    ```
  }];
  let arguments = (ins Sarek_Atomic:$expected, Sarek_Atomic:$desired, AnyMemRef:$memref,
                       Variadic<Index>:$indices);
  let results = (outs Sarek_Atomic:$result);
  let assemblyFormat =
      "$expected `,` $desired `,` $memref `[` $indices `]` attr-dict `:` type($memref)";
}

def Sarek_AtomicLoadOp : Sarek_AtomicOp<"atomic_load", ["result"]> {
  let summary = "Reads an element that other threads may be writing atomically";
  let description = [{
    It takes the types of `sarek.atomic_cas`.

    ```mlir
    func.func @peek(%flags: memref<?xi32>, %i: index) -> i32 {
      %flag = sarek.atomic_load %flags[%i] : memref<?xi32>
      return %flag : i32
    }
    ```
  }];
  let arguments = (ins AnyMemRef:$memref, Variadic<Index>:$indices);
  let results = (outs Sarek_Atomic:$result);
  let assemblyFormat = "$memref `[` $indices `]` attr-dict `:` type($memref)";
}

def Sarek_AtomicStoreOp : Sarek_AtomicOp<"atomic_store", ["value"]> {
  let summary = "Writes an element that other threads may be reading atomically";
  let description = [{
    It takes the types of `sarek.atomic_cas`.

    ```mlir
    func.func @unlock(%locks: memref<?xi32>, %i: index) {
      %free = arith.constant 0 : i32
      sarek.fence device
      sarek.atomic_store %free, %locks[%i] : memref<?xi32>
      return
    }
    ```
  }];
  let arguments = (ins Sarek_Atomic:$value, AnyMemRef:$memref, Variadic<Index>:$indices);
  let assemblyFormat = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)";
}

def Sarek_LaneIdOp : Sarek_Op<"lane_id", [Pure]> {
  let summary = "This thread's place in its subgroup";
  let description = [{
    A subgroup is a run of `sarek.subgroup_size` consecutive threads of a block, `x` fastest. The
    last one of a block may be shorter.

    ```mlir
    func.func @is_first_lane() -> i1 {
      %c0 = arith.constant 0 : index
      %lane = sarek.lane_id
      %first = arith.cmpi eq, %lane, %c0 : index
      return %first : i1
    }
    ```
  }];
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def Sarek_SubgroupSizeOp : Sarek_Op<"subgroup_size", [Pure]> {
  let summary = "The number of lanes in a subgroup";
  let description = [{
    It is 32 on the CPU, on CUDA and in the interpreter. On Vulkan the device sets it, from 1 to 64.

    ```mlir
    func.func @subgroup_id() -> index {
      %thread = sarek.thread_id x
      %lanes = sarek.subgroup_size
      %subgroup = arith.divui %thread, %lanes : index
      return %subgroup : index
    }
    ```
  }];
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

// Subgroup ops have effects so that they stay where all lanes meet.
def Sarek_ShuffleOp : Sarek_Op<"shuffle", [MemoryEffects<[MemRead, MemWrite]>,
                                           AllTypesMatch<["value", "result"]>]> {
  let summary = "The value that another lane of the subgroup gives";
  let description = [{
    The other lane is `operand` (`index`), `lane ^ operand` (`xor`), `lane - operand` (`up`) or
    `lane + operand` (`down`). If the subgroup has no such lane, the result is this lane's own
    value. All lanes of the subgroup must reach the op together. It orders no memory.

    ```mlir
    func.func @add_pairs(%mine: f32) -> f32 {
      %c1 = arith.constant 1 : index
      %neighbour = sarek.shuffle xor %mine, %c1 : f32
      %sum = arith.addf %mine, %neighbour : f32
      return %sum : f32
    }
    ```
  }];
  let arguments = (ins Sarek_ShuffleMode:$mode, Sarek_Scalar:$value, Index:$operand);
  let results = (outs Sarek_Scalar:$result);
  let assemblyFormat = "$mode $value `,` $operand attr-dict `:` type($value)";
}

def Sarek_BallotOp : Sarek_Op<"ballot", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "A bit for each lane of the subgroup, set where the predicate holds";
  let description = [{
    All lanes of the subgroup must reach the op together.

    ```mlir
    func.func @count_votes(%vote: i1) -> i64 {
      %bits = sarek.ballot %vote
      %count = math.ctpop %bits : i64
      return %count : i64
    }
    ```
  }];
  let arguments = (ins I1:$predicate);
  let results = (outs I64:$result);
  let assemblyFormat = "$predicate attr-dict";
}

def Sarek_PrintfOp : Sarek_Op<"printf", [MemoryEffects<[MemWrite]>]> {
  let summary = "Prints to standard output, for debugging";
  let description = [{
    The format is C's. `%d`, `%i`, `%u` and `%x` take integers of any width, and `%f`, `%e` and `%g`
    floats of any width. Threads print in no particular order.

    ```mlir
    sarek.kernel @show(%x: memref<?xf32>) {
      %i = sarek.global_id x
      %value = memref.load %x[%i] : memref<?xf32>
      sarek.printf "thread %d has %g\n", %i, %value : index, f32
      sarek.return
    }
    ```
  }];
  let arguments = (ins StrAttr:$format, Variadic<Sarek_Scalar>:$values);
  let assemblyFormat = "$format attr-dict (`,` $values^ `:` type($values))?";
  let hasVerifier = 1;
}

#endif // SAREK_IR_KERNELOPS_TD
