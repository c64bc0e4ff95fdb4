#include "Conversion/ToSPIRV/Shader.h"

#include "Dialect/Analysis/Holds.h"
#include "Dialect/Builder/Blocks.h"
#include "Dialect/IR/PrintFormat.h"
#include "Dialect/Transforms/Polls.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace sarek;

Memory sarek::memoryOf(Value root) {
  if (root.getDefiningOp<memref::AllocaOp>())
    return Memory::Private;
  return cast<MemRefType>(root.getType()).getMemorySpace() ? Memory::Shared : Memory::Buffer;
}

std::optional<Access> Access::of(Operation *op) {
  if (isa<memref::LoadOp, memref::StoreOp, vector::LoadOp, vector::StoreOp, memref::AtomicRMWOp,
          AtomicLoadOp, AtomicStoreOp, AtomicCasOp>(op))
    return Access{op};
  return std::nullopt;
}

Type Access::type() const { return (reads() ? op->getResult(0) : op->getOperand(0)).getType(); }

SmallVector<Access> Shader::accesses() {
  SmallVector<Access> all;
  kernel.walk([&](Operation *op) {
    if (std::optional<Access> access = Access::of(op))
      all.push_back(*access);
  });
  return all;
}

size_t Shader::countViews() {
  DenseSet<std::pair<Value, Type>> views;
  for (Access access : accesses())
    if (access.memory() == Memory::Buffer)
      views.insert({access.root().get(), access.type()});
  return views.size();
}

Value Shader::runtimeBuffer(Binding::Kind kind) {
  for (auto [buffer, purpose] : runtimeBuffers)
    if (purpose == kind)
      return buffer;
  Builder b(kernel);
  bool isFailure = kind == Binding::Kind::Failure;
  StringRef name =
      isFailure ? "failure" : (kind == Binding::Kind::Prints ? "prints" : "error_word");
  Value buffer = body().addArgument(
      MemRefType::get(ShapedType::kDynamic, b.getIntegerType(isFailure ? 64 : 32)),
      NameLoc::get(b.getStringAttr(name), kernel.getLoc()));
  runtimeBuffers[buffer] = kind;
  return buffer;
}

Value Shader::hiddenZero() {
  if (!zero)
    zero = body().addArgument(Builder(kernel).getI64Type(), kernel.getLoc());
  return zero;
}

Value Shader::addVariable(Memory memory, Type type, StringRef name) {
  Emitter e(&body().front());
  e.setLoc(NameLoc::get(e.getStringAttr(name), kernel.getLoc()));
  if (memory == Memory::Private)
    return e.make<memref::AllocaOp>(MemRefType::get(1, type));
  auto space = gpu::AddressSpaceAttr::get(e.getContext(), gpu::AddressSpace::Workgroup);
  return body().addArgument(MemRefType::get(1, type, AffineMap(), space), e.getLoc());
}

void sarek::replaceOp(Operation *op, ValueRange values) {
  op->replaceAllUsesWith(values);
  op->erase();
}

void sarek::runRestIf(Emitter &e, Value condition, Operation *first) {
  Emitter then(e.make<scf::IfOp>(condition, /*withElseRegion=*/false).thenYield());
  moveRestHere(then, first);
}

/// The bits of the `f64` that equals `value`. Without `f64`, a subnormal is flushed.
static Scalar bitsAsDouble(Emitter &e, Value value, bool hasFloat64) {
  auto extend = [&](Type wide) -> Value {
    return value.getType() == wide ? value : e.make<arith::ExtFOp>(wide, value);
  };
  if (hasFloat64 || value.getType().isF64())
    return e.toBits(extend(e.getF64Type()));
  Scalar bits = e.toBits(extend(e.getF32Type())).unsignedTo(e.getI64Type());
  Scalar exponent = (bits >> 23) & 0xff;
  Scalar magnitude = e.select(exponent.ne(0xff), exponent + (1023 - 127), 0x7ff) << 52 |
                     (bits & 0x7fffff) << (52 - 23);
  return bits >> 31 << 63 | e.select(exponent.ne(0), magnitude, 0);
}

void sarek::lowerPrints(Shader &shader) {
  shader.kernel.walk([&](PrintfOp print) {
    Emitter e(print);
    SmallVector<bool> isUnsigned;
    shader.code.printFormats.push_back(
        llvm::cantFail(widenFormat(print.getFormat(), print.getValues().getTypes(), &isUnsigned)));
    Type word = e.getI32Type(), wide = e.getI64Type();
    Values words = {e.constant(std::ssize(shader.code.printFormats), word)};
    for (auto [value, zeroExtend] : llvm::zip_equal(print.getValues(), isUnsigned)) {
      Scalar bits = isa<FloatType>(value.getType())
                        ? bitsAsDouble(e, value, shader.target.shader.float64)
                        : (zeroExtend ? e(value).unsignedTo(wide) : e(value).signedTo(wide));
      words.append({bits.unsignedTo(word), (bits >> 32).unsignedTo(word)});
    }

    Value buffer = shader.runtimeBuffer(Binding::Kind::Prints);
    Scalar taken =
        e.fold<memref::AtomicRMWOp>(arith::AtomicRMWKind::addi, e.constant(std::ssize(words), word),
                                    buffer, Values{e.index(0)});
    Scalar first = taken.unsignedTo(e.getIndexType()) + 1;
    e.when(first + words.size() <= runtime::SpirvKernel::printWords, [&] {
      for (auto [number, value] : llvm::enumerate(words))
        e.store(value, buffer, first + number);
    });
    print.erase();
  });
}

/// Whether a loop tries the same atomic op again and again. A lock-free update does not: it tries
/// with what it last found.
static bool spinsOnLock(scf::WhileOp loop) {
  auto changesEachTime = [&](ValueRange values) {
    SetVector<Value> sources(values.begin(), values.end());
    for (unsigned next = 0; next < sources.size(); ++next) {
      Operation *op = sources[next].getDefiningOp();
      if (loop.isDefinedOutsideOfLoop(sources[next]))
        continue;
      if (!op || op->getNumRegions() != 0 || !isMemoryEffectFree(op))
        return true;
      sources.insert_range(op->getOperands());
    }
    return false;
  };
  bool spins = false;
  loop.walk([&](Operation *op) {
    if (auto swap = dyn_cast<AtomicCasOp>(op))
      spins |= !changesEachTime({swap.getExpected(), swap.getIndices().front()});
    else if (auto update = dyn_cast<memref::AtomicRMWOp>(op))
      spins |=
          update.getKind() != arith::AtomicRMWKind::addi && !changesEachTime(op->getOperands());
  });
  return spins && mayWait(loop);
}

void sarek::takeTurnsAtLocks(Shader &shader) {
  bool hasLock = false;
  shader.kernel.walk([&](scf::WhileOp loop) { hasLock |= spinsOnLock(loop); });
  if (!hasLock || holds<gpu::BarrierOp, gpu::ShuffleOp, BallotOp>(shader.kernel))
    return;
  Operation *first = &shader.body().front();
  Emitter e(first);
  Scalar lane = e.fold<gpu::LaneIdOp>(IntegerAttr());
  e.loop(0, shader.target.subgroupSize, 1,
         [&](Scalar turn) { runRestIf(e, lane.eq(turn), first); });
}

/// Moves the ops of `block` to where `e` is, and gives what its terminator passed on.
static Values absorb(Emitter &e, Block &block) {
  Values yielded = block.getTerminator()->getOperands();
  block.getTerminator()->erase();
  e.getInsertionBlock()->getOperations().splice(e.getInsertionPoint(), block.getOperations());
  return yielded;
}

scf::WhileOp sarek::convertToWhile(scf::ForOp loop) {
  Emitter e(loop);
  Values state = e.loopWhile(
      concatenate(Values{loop.getLowerBound()}, loop.getInitArgs()),
      [&](Values now) {
        Value end = loop.getUpperBound();
        return loop.getUnsignedCmp() ? e(now[0]).isBelow(end) : e(now[0]) < end;
      },
      [&](Values now) {
        for (auto [argument, value] : llvm::zip_equal(loop.getBody()->getArguments(), now))
          argument.replaceAllUsesWith(value);
        Values carried = absorb(e, *loop.getBody());
        return concatenate(Values{e(now[0]) + loop.getStep()}, carried);
      });
  replaceOp(loop, ValueRange(state).drop_front());
  return state.front().getDefiningOp<scf::WhileOp>();
}
