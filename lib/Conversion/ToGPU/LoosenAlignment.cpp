#include "Conversion/ToGPU/LoosenAlignment.h"

#include "Sarek/IR/BufferOps.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/Layout.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

/// Narrow elements are also read as words, through `sarek.reinterpret`.
static void loosenReads(Value buffer, uint64_t alignment) {
  alignment = std::min(alignment, alignOf(getElementTypeOrSelf(buffer)));
  for (Operation *user : buffer.getUsers())
    TypeSwitch<Operation *>(user)
        .Case<memref::LoadOp, vector::LoadOp>([&](auto load) { load.setAlignment(alignment); })
        .Case<memref::CastOp, ReinterpretOp>([&](auto view) { loosenReads(view, alignment); });
}

void sarek::loosenAlignment(ModuleOp module) {
  for (KernelOp kernel : module.getOps<KernelOp>())
    for (Value argument : kernel.getArguments())
      if (isa<MemRefType>(argument.getType()))
        loosenReads(argument, UINT64_MAX);
}
