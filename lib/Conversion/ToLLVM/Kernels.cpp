// Kernels for the CPU and for CUDA. A buffer is its address.
#include "Conversion/ToLLVM/Accesses.h"
#include "Conversion/ToLLVM/Functions.h"
#include "Dialect/IR/Marks.h"
#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

namespace {

/// How a kernel leaves when a check fails, whether its own or another thread's.
class Exits {
public:
  Exits(LLVM::LLVMFuncOp kernel, Value errorWord, StringRef scope, const Lowering &lowering)
      : errorWord(errorWord), scope(scope), numbering(lowering.numbering) {
    LLVMEmitter e(&kernel.front().front(), lowering.converter);
    leave = e.createBlock(&kernel.getBody(), kernel.end());
    e.make<LLVM::ReturnOp>(ValueRange());

    report = addFailureBlock(e);
    Value before = e.make<LLVM::AtomicRMWOp>(LLVM::AtomicBinOp::xchg, errorWord, e.i32(1),
                                             LLVM::AtomicOrdering::monotonic, scope);
    e.continueIf(e(before).eq(0), leave);
    Value failure = e.make<LLVM::LoadOp>(e.pointerType(), e.slot(errorWord, 1));
    for (BlockArgument field : report->getArguments())
      e.make<LLVM::StoreOp>(field, e.slot(failure, field.getArgNumber()));
    e.make<LLVM::BrOp>(leave);
  }

  bool lower(LLVMEmitter &e, Operation *op) {
    if (auto assertion = dyn_cast<AssertOp>(op)) {
      if (assertion.getMessage().empty())
        e.continueIf(assertion.getCondition(), leave);
      else
        e.continueIf(assertion.getCondition(), report, failureOf(e, assertion, numbering));
    } else if (isa<PollOp>(op)) {
      StringRef among = op->hasAttr(pollsEarlierKernelsName) ? "block" : scope;
      Value failed = e.make<LLVM::LoadOp>(e.getI32Type(), errorWord, 4, false, false, false, false,
                                          LLVM::AtomicOrdering::monotonic, among);
      e.continueIf(e(failed).eq(0), leave);
    } else if (isa<ReturnOp, gpu::ReturnOp>(op)) {
      e.make<LLVM::ReturnOp>(ValueRange());
    } else {
      return false;
    }
    e.replace(op);
    return true;
  }

private:
  Value errorWord;
  StringRef scope;
  const Numbering &numbering;
  Block *leave, *report;
};

} // namespace

static bool isOnlyRead(Value buffer) {
  return llvm::all_of(buffer.getUsers(), [](Operation *user) {
    return isa<memref::LoadOp, vector::LoadOp, vector::MaskedLoadOp, vector::GatherOp>(user) ||
           (isa<ReinterpretOp>(user) && isOnlyRead(user->getResult(0)));
  });
}

/// The arguments that LLVM may treat as `noalias`. That also lets it assume that no other thread
/// writes them, which is true of a written buffer only if threads never meet.
static SmallVector<unsigned> unaliasedArguments(FunctionOpInterface kernel) {
  bool threadsMeet = false;
  kernel.walk([&](Operation *op) {
    threadsMeet |=
        isa<gpu::BarrierOp, FenceOp, AtomicLoadOp, AtomicStoreOp, AtomicCasOp, memref::AtomicRMWOp>(
            op);
  });
  SmallVector<unsigned> numbers;
  for (unsigned number = 0; number < kernel.getNumArguments(); ++number)
    if (isa<MemRefType>(kernel.getArgumentTypes()[number]) &&
        kernel.getArgAttr(number, KernelOp::restrictName) &&
        (!threadsMeet || isOnlyRead(kernel.getArgument(number))))
      numbers.push_back(number);
  // Once the kernel is inlined, each access lists every one of them.
  constexpr size_t mostUnaliased = 64;
  numbers.truncate(std::min(numbers.size(), mostUnaliased));
  return numbers;
}

/// The function takes the kernel's arguments, the error word, and then `positions` numbers.
/// `attributions` gives any further arguments of the body.
static LLVM::LLVMFuncOp moveKernel(FunctionOpInterface kernel, StringRef symbol, unsigned positions,
                                   const Lowering &lowering,
                                   function_ref<Values(LLVMEmitter &)> attributions) {
  Builder builder(kernel.getContext());
  SmallVector<unsigned> unaliased = unaliasedArguments(kernel);
  SmallVector<Type> parameters;
  (void)lowering.converter.convertTypes(kernel.getArgumentTypes(), parameters);
  parameters.push_back(LLVM::LLVMPointerType::get(kernel.getContext()));
  parameters.append(positions, builder.getI64Type());
  LLVM::LLVMFuncOp function = moveIntoFunction(
      kernel, symbol, nullptr, parameters, lowering, [&](LLVMEmitter &e, ValueRange values) {
        return concatenate(values.drop_back(positions + 1), attributions(e));
      });
  for (unsigned number : unaliased)
    function.setArgAttr(number, LLVM::LLVMDialect::getNoAliasAttrName(), builder.getUnitAttr());
  return function;
}

/// The SarekTask that unpacks its slots and runs `body`, whose `noalias` survives inlining.
static void addTaskEntry(LLVM::LLVMFuncOp body, StringRef symbol, TypeRange argumentTypes,
                         const Lowering &lowering) {
  body.setLinkage(LLVM::Linkage::Internal);
  body.setAlwaysInline(true);
  LLVMEmitter e(body, lowering.converter);
  auto entry = e.make<LLVM::LLVMFuncOp>(
      symbol, LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(e.getContext()),
                                          {e.pointerType(), e.pointerType(), e.getI64Type()}));
  entry.setNoUnwind(true);
  e.setInsertionPointToEnd(entry.addEntryBlock(e));
  e.make<LLVM::CallOp>(body, concatenate(loadSlots(e, entry.getArgument(0), argumentTypes),
                                         entry.getArguments().drop_front()));
  e.make<LLVM::ReturnOp>(ValueRange());
}

void sarek::lowerCpuKernel(KernelOp kernel, const Lowering &lowering) {
  std::string symbol = symbolFor(kernel.getName());
  SmallVector<Type> argumentTypes(kernel.getArgumentTypes());
  LLVM::LLVMFuncOp body =
      moveKernel(kernel, symbol + ".body", 1, lowering, [](LLVMEmitter &) { return Values(); });
  addTaskEntry(body, symbol, argumentTypes, lowering);

  Exits exits(body, body.getArgument(argumentTypes.size()), "", lowering);
  forEachOp(body, lowering, [&](LLVMEmitter &e, Operation *op) {
    if (isa<PollOp>(op))
      e.call("sarekPause", nullptr, {});
    if (exits.lower(e, op) || lowerAccess(e, op, ""))
      return;
    TypeSwitch<Operation *>(op)
        .Case([&](GlobalIdOp) { e.replace(op, body.getArguments().back()); })
        .Case([&](PrintfOp print) { callPrintf(e, print); })
        .Case([&](FenceOp fence) {
          // Only the strongest fence also orders stores that bypass the cache.
          if (fence.getScope() == Scope::Device)
            e.make<LLVM::FenceOp>(LLVM::AtomicOrdering::seq_cst);
          e.replace(op);
        });
  });
}

template <typename X, typename Y, typename Z>
static Scalar readRegister(LLVMEmitter &e, gpu::Dimension axis) {
  Type word = e.getI32Type();
  Value value = axis == gpu::Dimension::x   ? Value(e.make<X>(word))
                : axis == gpu::Dimension::y ? Value(e.make<Y>(word))
                                            : Value(e.make<Z>(word));
  return e(value).unsignedTo(e.getI64Type());
}

static Value lowerShuffle(LLVMEmitter &e, gpu::ShuffleOp shuffle) {
  static constexpr std::pair<gpu::ShuffleMode, NVVM::ShflKind> kinds[] = {
      {gpu::ShuffleMode::XOR, NVVM::ShflKind::bfly},
      {gpu::ShuffleMode::UP, NVVM::ShflKind::up},
      {gpu::ShuffleMode::DOWN, NVVM::ShflKind::down},
      {gpu::ShuffleMode::IDX, NVVM::ShflKind::idx}};
  NVVM::ShflKind kind =
      llvm::find_if(kinds, [&](auto pair) { return pair.first == shuffle.getMode(); })->second;
  Value furthestLane = e.i32(kind == NVVM::ShflKind::up ? 0 : 31);
  return e.make<NVVM::ShflOp>(e.getI32Type(), e.i32(-1), shuffle.getValue(), shuffle.getOffset(),
                              furthestLane, kind, UnitAttr());
}

static void callVprintf(LLVMEmitter &e, PrintfOp print) {
  Values arguments = printfArguments(e, print);
  Value slots = e.stack(e.getI64Type(), std::ssize(arguments));
  for (auto [number, value] : llvm::enumerate(ValueRange(arguments).drop_front()))
    e.make<LLVM::StoreOp>(value, e.slot(slots, static_cast<int64_t>(number)));
  e.call("vprintf", e.getI32Type(), {arguments.front(), slots});
  e.replace(print);
}

void sarek::lowerCudaKernel(FunctionOpInterface old, const Lowering &lowering) {
  auto kernel = cast<gpu::GPUFuncOp>(old.getOperation());
  DenseI32ArrayAttr block = kernel.getKnownBlockSizeAttr();
  unsigned argumentCount = kernel.getNumArguments();
  LLVM::LLVMFuncOp function =
      moveKernel(old, symbolFor(kernel.getName()), 3, lowering, [&](LLVMEmitter &e) {
        Values arrays;
        for (Value shared : kernel.getWorkgroupAttributions()) {
          auto type = cast<MemRefType>(shared.getType());
          auto array = LLVM::LLVMArrayType::get(e.lowered(type.getElementType()),
                                                std::max<int64_t>(type.getNumElements(), 1));
          arrays.push_back(
              e.global(array, nullptr, static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared)));
        }
        return arrays;
      });
  function->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(), UnitAttr::get(block.getContext()));
  function->setAttr(NVVM::NVVMDialect::getReqntidAttrName(), block);

  Exits exits(function, function.getArgument(argumentCount), "device", lowering);
  forEachOp(function, lowering, [&](LLVMEmitter &e, Operation *op) {
    if (exits.lower(e, op) || lowerAccess(e, op, "device"))
      return;
    TypeSwitch<Operation *>(op)
        .Case([&](gpu::ThreadIdOp id) {
          e.replace(op,
                    Values{readRegister<NVVM::ThreadIdXOp, NVVM::ThreadIdYOp, NVVM::ThreadIdZOp>(
                        e, id.getDimension())});
        })
        .Case([&](gpu::BlockIdOp id) {
          Value first =
              function.getArgument(argumentCount + 1 + static_cast<unsigned>(id.getDimension()));
          e.replace(op, Values{readRegister<NVVM::BlockIdXOp, NVVM::BlockIdYOp, NVVM::BlockIdZOp>(
                                   e, id.getDimension()) +
                               first});
        })
        .Case([&](gpu::LaneIdOp) {
          e.replace(op, Values{e.fold<NVVM::LaneIdOp>(e.getI32Type()).unsignedTo(e.getI64Type())});
        })
        .Case([&](gpu::ShuffleOp shuffle) {
          e.replace(op, Values{lowerShuffle(e, shuffle), e.constant(1, e.getI1Type())});
        })
        .Case([&](BallotOp ballot) {
          Scalar bits = e.fold<NVVM::VoteSyncOp>(e.getI32Type(), e.i32(-1), ballot.getPredicate(),
                                                 NVVM::VoteSyncKind::ballot);
          e.replace(op, Values{bits.unsignedTo(e.getI64Type())});
        })
        .Case([&](gpu::BarrierOp) {
          e.make<NVVM::Barrier0Op>();
          e.replace(op);
        })
        .Case([&](FenceOp fence) {
          e.make<LLVM::FenceOp>(LLVM::AtomicOrdering::acq_rel, stringifyScope(fence.getScope()));
          e.replace(op);
        })
        .Case([&](PrintfOp print) { callVprintf(e, print); });
  });
}
