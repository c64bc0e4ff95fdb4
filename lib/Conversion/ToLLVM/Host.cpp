// Host code. A buffer is its SarekBuffer, and everything that touches one calls the runtime.
#include "Conversion/ToLLVM/Functions.h"
#include "Dialect/Analysis/Holds.h"
#include "Runtime/Runtime.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

/// The bytes of a constant as a buffer holds them.
static std::string storedBytes(DenseElementsAttr constant) {
  Type element = constant.getElementType();
  if (!element.isInteger(1) && !constant.isSplat())
    return {constant.getRawData().begin(), constant.getRawData().end()};
  std::string bytes;
  for (Attribute value : constant.getValues<Attribute>()) {
    auto integer = dyn_cast<IntegerAttr>(value);
    uint64_t bits =
        (integer ? integer.getValue() : cast<FloatAttr>(value).getValue().bitcastToAPInt())
            .getZExtValue();
    bytes.append(reinterpret_cast<const char *>(&bits), scalarBytes(element));
  }
  return bytes;
}

namespace {

class HostLowering {
public:
  HostLowering(LLVM::LLVMFuncOp function, const Lowering &lowering)
      : lowering(lowering), run(function.getArgument(0)), results(function.getArgument(2)) {
    LLVMEmitter e(&function.front().front(), lowering.converter);
    roundsLeft = e.stack(e.getI64Type(), 1);
    e.make<LLVM::StoreOp>(e.i64(roundsBetweenPolls), roundsLeft);
    report = addFailureBlock(e);
    Value failure = e.stack(e.getI64Type(), report->getNumArguments());
    storeSlots(e, report->getArguments(), failure);
    e.call("sarekFail", nullptr, {run, failure});
    Block *last = e.getInsertionBlock();
    failed = e.createBlock(&function.getBody(), function.end());
    e.make<LLVM::ReturnOp>(e.constant(0, e.getI8Type()));
    e.setInsertionPointToEnd(last);
    e.make<LLVM::BrOp>(failed);
  }

  void lower(LLVMEmitter &e, Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case([&](AssertOp assertion) {
          e.continueIf(assertion.getCondition(), report,
                       failureOf(e, assertion, lowering.numbering));
          e.replace(op);
        })
        .Case([&](PollOp) {
          poll(e);
          e.replace(op);
        })
        .Case([&](AllocOp allocation) { e.replace(op, allocate(e, allocation)); })
        .Case<RetainOp, ReleaseOp>([&](auto count) {
          e.call(isa<RetainOp>(op) ? "sarekRetain" : "sarekRelease", nullptr,
                 e.lowered(count.getBuffer()));
          e.replace(op);
        })
        .Case([&](IsSharedOp test) {
          Value isShared =
              e.call("sarekIsShared", e.getI8Type(), e.lowered(test.getBuffer())).getResult();
          e.replace(op, e(isShared).ne(0));
        })
        .Case([&](WorkerCountOp) {
          e.replace(op, e.call("sarekWorkerCount", e.getI64Type(), run).getResult());
        })
        .Case<memref::CastOp, ReinterpretOp>(
            [&](auto cast) { e.replace(op, e.lowered(cast.getSource())); })
        .Case([&](memref::LoadOp load) { e.replace(op, read(e, load)); })
        .Case([&](memref::StoreOp store) {
          write(e, store);
          e.replace(op);
        })
        .Case([&](LaunchOp launch) {
          int order =
              lowering.numbering.mayWait(launch.getKernel()) ? SarekInTurn : SarekInAnyOrder;
          Values grid = {launch.getSizes().front(), e.index(order), e.index(1)};
          lowerLaunch(e, op, launch.getKernel(), grid, launch.getArguments());
        })
        .Case([&](gpu::LaunchFuncOp launch) {
          lowerLaunch(e, op, launch.getKernelModuleName(),
                      {launch.getGridSizeX(), launch.getGridSizeY(), launch.getGridSizeZ()},
                      launch.getKernelOperands());
        })
        .Case([&](func::ReturnOp end) {
          storeSlots(e, end.getOperands(), results);
          e.make<LLVM::ReturnOp>(e.constant(1, e.getI8Type()));
          e.replace(op);
        });
  }

private:
  static void storeSlots(LLVMEmitter &e, ValueRange values, Value slots) {
    for (auto [number, value] : llvm::enumerate(values))
      e.make<LLVM::StoreOp>(value.getType().isInteger(1) ? e(value).unsignedTo(e.getI8Type())
                                                         : e.lowered(value),
                            e.slot(slots, static_cast<int64_t>(number)));
  }

  /// Calls a runtime function that may fail.
  void attempt(LLVMEmitter &e, StringRef name, ValueRange arguments) {
    Value done = e.call(name, e.getI8Type(), concatenate(Values{run}, arguments)).getResult();
    e.continueIf(e(done).ne(0), failed);
  }

  /// Counts down in a register, and asks the runtime only at zero.
  void poll(LLVMEmitter &e) {
    Value left = e(e.make<LLVM::LoadOp>(e.getI64Type(), roundsLeft)) - 1;
    e.make<LLVM::StoreOp>(left, roundsLeft);
    auto *due = new Block;
    e.function().push_back(due);
    e.continueIf(e(left).ne(0), due);
    Block *next = e.getInsertionBlock();
    e.setInsertionPointToEnd(due);
    e.make<LLVM::StoreOp>(e.i64(roundsBetweenPolls), roundsLeft);
    attempt(e, "sarekPoll", {});
    e.make<LLVM::BrOp>(next);
  }

  static Value addressOf(LLVMEmitter &e, Value buffer) {
    LLVM::CallOp call = e.call("sarekAddress", e.pointerType(), e.lowered(buffer));
    // A buffer never moves, so LLVM may merge these calls.
    call.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
        e.getContext(), SmallVector<LLVM::ModRefInfo>(6, LLVM::ModRefInfo::NoModRef)));
    call.setWillReturn(true);
    return call.getResult();
  }

  /// Asks for the address where the buffer is defined: LLVM would not lift the call over a check,
  /// and so would leave it in the loop.
  static Value elementAt(LLVMEmitter &e, Value buffer, ValueRange indices) {
    Value start;
    {
      OpBuilder::InsertionGuard guard(e);
      e.setInsertionPointAfterValue(buffer);
      start = addressOf(e, buffer);
    }
    return e.advance(start, getElementTypeOrSelf(buffer), indices.front());
  }

  Value site(LLVMEmitter &e, Operation *op) const { return e.i32(lowering.numbering.siteOf(op)); }

  Value allocate(LLVMEmitter &e, AllocOp allocation) {
    MemRefType type = allocation.getType();
    Scalar count = type.hasStaticShape() ? e.index(type.getNumElements())
                                         : e(allocation.getDynamicSizes().front());
    int64_t elementBytes = scalarBytes(type.getElementType());
    Value bytes =
        e.lowered(e.select(count < INT64_MAX / elementBytes, count * elementBytes, UINT64_MAX));
    unsigned flags = (allocation.getZeroed() ? unsigned{SarekZeroed} : 0) |
                     (allocation.getHost() ? unsigned{SarekHostVisible} : 0);
    Value buffer =
        e.call("sarekAllocate", e.pointerType(), {run, bytes, e.i32(flags), site(e, allocation)})
            .getResult();
    e.continueIf(e.make<LLVM::ICmpOp>(LLVM::ICmpPredicate::ne, buffer,
                                      e.make<LLVM::ZeroOp>(e.pointerType())),
                 failed);
    if (std::optional<ElementsAttr> contents = allocation.getContents())
      attempt(
          e, "sarekWrite",
          {addressOf(e, buffer), e.bytes(storedBytes(cast<DenseElementsAttr>(*contents))), bytes});
    return buffer;
  }

  Value read(LLVMEmitter &e, memref::LoadOp load) {
    Type type = load.getType();
    Value address = elementAt(e, load.getMemref(), load.getIndices());
    if (lowering.target.isGpu()) {
      Value copy = e.stack(type, 1);
      attempt(e, "sarekRead", {copy, address, e.i64(scalarBytes(type))});
      address = copy;
    }
    return e.make<LLVM::LoadOp>(e.lowered(type), address);
  }

  void write(LLVMEmitter &e, memref::StoreOp store) {
    Type type = store.getValue().getType();
    Value address = elementAt(e, store.getMemref(), store.getIndices());
    Value place = lowering.target.isGpu() ? e.stack(type, 1) : address;
    e.make<LLVM::StoreOp>(e.lowered(store.getValue()), place);
    if (lowering.target.isGpu())
      attempt(e, "sarekWrite", {address, place, e.i64(scalarBytes(type))});
  }

  void lowerLaunch(LLVMEmitter &e, Operation *op, StringRef kernel, ValueRange grid,
                   ValueRange arguments) {
    Values passed;
    for (Value argument : arguments)
      passed.push_back(isa<MemRefType>(argument.getType()) ? addressOf(e, argument) : argument);
    Value slots = e.stack(e.getI64Type(), std::ssize(passed));
    storeSlots(e, passed, slots);
    attempt(e, "sarekLaunch",
            {e.i32(lowering.numbering.kernelNumber(kernel)), e.lowered(grid[0]), e.lowered(grid[1]),
             e.lowered(grid[2]), slots, e.i32(std::ssize(passed)), site(e, op)});
    e.replace(op);
  }

  static constexpr int64_t roundsBetweenPolls = 1 << 14;

  const Lowering &lowering;
  Value run, results, roundsLeft;
  /// `report` tells the runtime of a failed check; `failed` returns once the runtime knows.
  Block *report, *failed;
};

} // namespace

/// A loop that LLVM may unroll, and which is over too soon to matter.
static bool isBrief(Operation *loop) {
  auto counted = dyn_cast<scf::ForOp>(loop);
  std::optional<APInt> count = counted ? counted.getStaticTripCount() : std::nullopt;
  return count && count->ule(256) && !holds(loop, [&](Operation *inner) {
           return inner != loop && isa<scf::ForOp, scf::WhileOp>(inner);
         });
}

void sarek::pollInHostLoops(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([](Operation *loop) {
      if (!isa<scf::ForOp, scf::WhileOp>(loop) || isBrief(loop))
        return;
      Block &body = loop->getRegions().back().front();
      if (llvm::any_of(body, llvm::IsaPred<LaunchOp, gpu::LaunchFuncOp>))
        return;
      OpBuilder builder(body.getTerminator());
      PollOp::create(builder, loop->getLoc());
    });
}

void sarek::lowerHostFunction(FunctionOpInterface old, const Lowering &lowering) {
  MLIRContext *context = old.getContext();
  Type pointer = LLVM::LLVMPointerType::get(context);
  LLVM::LLVMFuncOp function = moveIntoFunction(
      old, symbolFor(old.getName()), IntegerType::get(context, 8), {pointer, pointer, pointer},
      lowering, [&](LLVMEmitter &e, ValueRange parameters) {
        return loadSlots(e, parameters[1], old.getArgumentTypes());
      });
  HostLowering host(function, lowering);
  forEachOp(function, lowering, [&](LLVMEmitter &e, Operation *op) { host.lower(e, op); });
}
