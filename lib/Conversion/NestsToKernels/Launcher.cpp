#include "Conversion/NestsToKernels/Launcher.h"

#include "Dialect/Analysis/Origins.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace sarek;

static bool followsFromTotal(Operation *op) {
  return followsFrom(op, [](Operation *load) { return load->hasAttr(totalLoadName); });
}

/// Gives `kernel` an argument for each host value that it uses, or a copy of the op that makes it,
/// and returns the values to pass.
static Values isolate(KernelOp kernel, function_ref<bool(Operation *)> shouldCopy) {
  Block &body = kernel.front();
  Emitter e(&body.front());
  Values passed;
  IRMapping inside;
  std::function<void(Value)> bringIn = [&](Value value) {
    if (inside.contains(value))
      return;
    if (Operation *op = value.getDefiningOp(); op && shouldCopy(op)) {
      llvm::for_each(op->getOperands(), bringIn);
      e.clone(*op, inside);
    } else {
      passed.push_back(value);
      inside.map(value, body.addArgument(value.getType(), value.getLoc()));
    }
  };
  kernel.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      if (!kernel.getBody().isAncestor(operand.get().getParentRegion())) {
        bringIn(operand.get());
        operand.set(inside.lookup(operand.get()));
      }
  });
  kernel.setType(e.getFunctionType(body.getArgumentTypes(), {}));
  return passed;
}

KernelOp Launcher::launch(ValueRange sizes, DenseI64ArrayAttr block, Body body) {
  OpBuilder detached(e.getContext());
  Location location = e.getFusedLoc(e.getLoc(), e.getStringAttr(schedule));
  auto kernel = KernelOp::create(detached, location, name, TypeRange());
  Operation *function =
      symbols.getOp()->getRegion(0).findAncestorOpInRegion(*e.getInsertionBlock()->getParentOp());
  symbols.insert(kernel, function->getIterator());
  {
    OpBuilder::InsertionGuard guard(e);
    e.setInsertionPointToEnd(&kernel.front());
    body();
    e.make<ReturnOp>();
  }

  Values arguments = isolate(kernel, [&](Operation *op) {
    return isa<arith::ConstantOp>(op) || (target.isGpu() && followsFromTotal(op));
  });
  // A schedule writes only to buffers that it has made, or that do not overlap what it reads.
  for (BlockArgument argument : kernel.getArguments())
    if (isa<MemRefType>(argument.getType()))
      kernel.setArgAttr(argument.getArgNumber(), KernelOp::restrictName, e.getUnitAttr());

  e.make<LaunchOp>(kernel.getName(), sizes, block, arguments);
  return kernel;
}

StringRef Launcher::scheduleOf(KernelOp kernel) {
  auto location = dyn_cast<FusedLocWith<StringAttr>>(kernel.getLoc());
  return location ? location.getMetadata().getValue() : "";
}

void Launcher::grid(Value blocks, int64_t threads, Body body) {
  launch(blocks, e.getDenseI64ArrayAttr(threads), body);
}

void Launcher::tasks(Value count, Body body) {
  launch(count, nullptr, body)->setAttr(KernelOp::taskName, e.getUnitAttr());
}

void Launcher::range(ValueRange sizes, Body body) { launch(sizes, nullptr, body); }

Values Launcher::allocate(TypeRange elements, Term count) {
  Values size = {e.index(count)}, buffers;
  for (Type element : elements)
    buffers.push_back(e.make<AllocOp>(MemRefType::get(ShapedType::kDynamic, element), size));
  return buffers;
}

Value Launcher::allocateZeros(Type element, Term count) {
  Value buffer = allocate(element, count).front();
  buffer.getDefiningOp<AllocOp>().setZeroed(true);
  return buffer;
}
