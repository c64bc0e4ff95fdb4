// Checks in a shader, where a thread cannot simply end: its block would wait for it at the next
// barrier.
//
// A thread that fails notes the site and the details in variables of its own, and carries on. From
// there it reads only the first element of each buffer, writes to none, and leaves its loops. It
// still writes shared memory, at indices that are forced into range, so that its block goes on
// seeing values that fit together. It tells the runtime before anyone can see what it has done.
//
// Control flow around a barrier has to stay uniform, so there the block stops as one. Threads count
// their barriers, and one that has failed lowers a shared word to its count. Whether that word is
// below one's own count has the same answer for the whole block, even while others write it.
#include "Conversion/ToSPIRV/Shader.h"
#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/Origins.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

using namespace mlir;
using namespace sarek;

namespace {

/// The values that an integer may have, whether or not any check has passed.
class Ranges {
public:
  bool isBelow(Value value, uint64_t limit) { return of(value).umax().ult(limit); }

private:
  ConstantIntRanges of(Value value) {
    if (auto found = known.find(value); found != known.end())
      return found->second;
    return known.try_emplace(value, infer(value)).first->second;
  }

  ConstantIntRanges infer(Value value) {
    auto range =
        ConstantIntRanges::maxRange(ConstantIntRanges::getStorageBitwidth(value.getType()));
    if (scf::ForOp loop = scf::getForInductionVarOwner(value)) {
      APInt from = of(loop.getLowerBound()).smin(), to = of(loop.getUpperBound()).smax();
      bool isPlain = from.slt(to) && !loop.getUnsignedCmp();
      return isPlain ? ConstantIntRanges::fromSigned(from, to - 1) : range;
    }
    auto op = value.getDefiningOp<InferIntRangeInterface>();
    if (!op || !llvm::all_of(op->getOperandTypes(), [](Type type) { return type.isIntOrIndex(); }))
      return range;
    SmallVector<ConstantIntRanges> operands;
    for (Value operand : op->getOperands())
      operands.push_back(of(operand));
    op.inferResultRanges(operands, [&](Value result, const ConstantIntRanges &inferred) {
      if (result == value)
        range = inferred;
    });
    return range;
  }

  DenseMap<Value, ConstantIntRanges> known;
};

/// What may be true of a thread at some point of the kernel.
struct Doubts {
  void operator|=(Doubts other) {
    failed |= other.failed;
    unreported |= other.unreported;
  }

  bool failed = false, unreported = false;
};

} // namespace

static bool survivesFailure(ValueRange values) { return doubtfulOriginsOf(values).empty(); }

/// Whether a thread that has failed may as well finish the loop, which the driver can then unroll.
static bool isShort(scf::ForOp loop) {
  constexpr uint64_t mostIterations = 1024;
  uint64_t iterations = 1;
  loop.walk([&](scf::ForOp inner) {
    std::optional<APInt> trips = inner.getStaticTripCount();
    // Other loops in it have tests of their own.
    if (trips || inner == loop)
      iterations = llvm::SaturatingMultiply(iterations, trips ? trips->getLimitedValue() : ~0UL);
  });
  return iterations <= mostIterations;
}

namespace {

class Containment {
public:
  Containment(Shader &shader, const Numbering &numbering)
      : shader(shader), numbering(numbering), start(&shader.body().front()) {
    unsigned detailCount = shader.target.shader.loopLimit ? 1 : 0;
    shader.kernel.walk([&](AssertOp assertion) {
      detailCount = std::max<unsigned>(detailCount, assertion.getDetails().size());
    });
    failed = addVariable("failed", start.getI1Type());
    fields.push_back(addVariable("failure_site", start.getI32Type()));
    for (unsigned i = 0; i < detailCount; ++i)
      fields.push_back(addVariable("failure_detail", start.getI64Type()));
  }

  void run(bool probesLoopLimit) {
    Doubts doubts = visit(shader.body(), {});
    Emitter e(shader.body().getTerminator());
    if (probesLoopLimit)
      probeLoopLimit(e);
    if (doubts.unreported || probesLoopLimit)
      report(e);
    if (!firstStop)
      return;
    for (gpu::BarrierOp barrier : barriers) {
      e.setInsertionPoint(barrier);
      Scalar count = e.load(barriersPassed, 0);
      e.when(e.load(failed, 0), [&] {
        e.make<memref::AtomicRMWOp>(arith::AtomicRMWKind::minu, count, firstStop,
                                    Values{e.index(0)});
      });
      e.store(count + 1, barriersPassed, 0);
    }
  }

private:
  Value addVariable(StringRef name, Type type) {
    Value variable = shader.addVariable(Memory::Private, type, name);
    start.store(start.constant(0, type), variable, 0);
    return variable;
  }

  Doubts visit(Block &block, Doubts doubts) {
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
      Emitter e(op);
      if (isa<gpu::BarrierOp, gpu::ShuffleOp, BallotOp, FenceOp, PollOp>(op))
        reportIfDue(e, doubts);

      if (auto assertion = dyn_cast<AssertOp>(op)) {
        e.when(~(e(assertion.getCondition()) | e.load(failed, 0)), [&] {
          if (assertion.getMessage().empty())
            return e.store(e.constant(1, e.getI1Type()), failed, 0);
          fail(e, numbering.siteOf(op), assertion.getDetails());
        });
        op->erase();
        doubts = {true, true};
      } else if (isa<PollOp>(op)) {
        Value word = shader.runtimeBuffer(Binding::Kind::ErrorWord);
        failIf(e, e.fold<AtomicLoadOp>(e.getI32Type(), word, Values{e.index(0)}).ne(0));
        op->erase();
        doubts.failed = true;
      } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
        doubts = visitIf(e, branch, doubts);
      } else if (isa<scf::ForOp, scf::WhileOp>(op)) {
        doubts = visitLoop(e, op, doubts);
      } else if (std::optional<Access> access = Access::of(op); access && doubts.failed) {
        guard(e, *access);
      } else if (auto barrier = dyn_cast<gpu::BarrierOp>(op); barrier && doubts.failed) {
        barriers.push_back(barrier);
      }
    }
    return doubts;
  }

  Doubts visitIf(Emitter &e, scf::IfOp branch, Doubts doubts) {
    if (doubts.failed && holds<gpu::BarrierOp>(branch) && !survivesFailure(branch.getCondition())) {
      meet(e, doubts);
      branch.getConditionMutable().set(e(branch.getCondition()) & ~blockHasStopped(e));
    }
    Doubts after = visit(*branch.thenBlock(), doubts);
    after |= branch.elseBlock() ? visit(*branch.elseBlock(), doubts) : doubts;
    return after;
  }

  Doubts visitLoop(Emitter &e, Operation *op, Doubts doubts) {
    auto counted = dyn_cast<scf::ForOp>(op);
    bool polls = holds<PollOp>(op), hasBarrier = holds<gpu::BarrierOp>(op);
    bool lanesMeet = holds<gpu::ShuffleOp, BallotOp>(op);
    // A counted loop stays uniform with no further barrier if it has the same bounds for all.
    bool isSteady = counted && !counted.getBody()->getOps<gpu::BarrierOp>().empty();
    if (isSteady && doubts.failed && !survivesFailure(op->getOperands().take_front(3)))
      meet(e, doubts);

    doubts |= holds<AssertOp>(op) ? Doubts{true, true} : Doubts{polls, false};
    if (!doubts.failed)
      return doubts;
    bool runsOut = counted && !polls && isShort(counted);
    for (Region &region : op->getRegions())
      visit(region.front(), doubts);
    if (runsOut)
      return doubts;

    scf::ConditionOp test =
        (counted ? convertToWhile(counted) : cast<scf::WhileOp>(op)).getConditionOp();
    // A counter is gone, and a new value may take its address.
    ranges = {};
    e.setInsertionPoint(test);
    Doubts atTest = doubts;
    if (hasBarrier && !isSteady)
      meet(e, atTest);
    else if (polls || (lanesMeet && !hasBarrier))
      reportIfDue(e, atTest);
    Scalar stops = hasBarrier ? blockHasStopped(e) : e.load(failed, 0);
    if (lanesMeet && !hasBarrier)
      failIf(e, stops = e.fold<BallotOp>(stops).ne(0));
    test.getConditionMutable().set(e(test.getCondition()) & ~stops);
    return atTest;
  }

  void guard(Emitter &e, Access access) {
    Scalar index = e(access.index().get());
    if (access.memory() != Memory::Buffer) {
      int64_t size = cast<MemRefType>(access.root().get().getType()).getNumElements();
      if (!ranges.isBelow(index, size))
        access.index().set(e.select(index.isBelow(size), index, 0));
    } else if (!access.writes()) {
      access.index().set(e.select(e.load(failed, 0), e.index(0), index));
    } else {
      auto run = [&] { return Values(e.clone(*access.op)->getResults()); };
      auto skip = [&] { return access.reads() ? Values{e.constant(0, access.type())} : Values(); };
      replaceOp(access.op, e.choose(~e.load(failed, 0), run, skip));
    }
  }

  void fail(Emitter &e, int32_t site, ValueRange details) {
    e.store(e.constant(1, e.getI1Type()), failed, 0);
    e.store(e.constant(site + 1, e.getI32Type()), fields.front(), 0);
    for (auto [detail, field] : llvm::zip(details, llvm::drop_begin(fields)))
      e.store(e(detail).signedTo(e.getI64Type()), field, 0);
  }

  /// For a failure that another thread has reported.
  void failIf(Emitter &e, Value condition) { e.store(e.load(failed, 0) | condition, failed, 0); }

  void report(Emitter &e) {
    e.when(e.load(fields.front(), 0).ne(0), [&] {
      Scalar before = e.fold<memref::AtomicRMWOp>(
          arith::AtomicRMWKind::assign, e.constant(1, e.getI32Type()),
          shader.runtimeBuffer(Binding::Kind::ErrorWord), Values{e.index(0)});
      e.when(before.eq(0), [&] {
        for (auto [number, field] : llvm::enumerate(fields))
          e.store(e.load(field, 0).signedTo(e.getI64Type()),
                  shader.runtimeBuffer(Binding::Kind::Failure), number);
      });
    });
  }

  void reportIfDue(Emitter &e, Doubts &doubts) {
    if (std::exchange(doubts.unreported, false))
      report(e);
  }

  /// Adds a barrier, after which the whole block knows of any failure before it.
  void meet(Emitter &e, Doubts &doubts) {
    reportIfDue(e, doubts);
    barriers.push_back(e.make<gpu::BarrierOp>());
  }

  /// Whether a thread had failed by the last barrier, in which case this one fails too.
  Scalar blockHasStopped(Emitter &e) {
    Type word = e.getI32Type();
    if (!firstStop) {
      barriersPassed = addVariable("barriers_passed", word);
      firstStop = shader.addVariable(Memory::Shared, word, "first_stop");
      start.make<AtomicStoreOp>(start.constant(-1, word), firstStop, Values{start.index(0)});
      start.make<gpu::BarrierOp>();
    }
    Scalar first = e.fold<AtomicLoadOp>(word, firstStop, Values{e.index(0)});
    Scalar hasStopped = first.isBelow(e.load(barriersPassed, 0));
    failIf(e, hasStopped);
    return hasStopped;
  }

  /// Once a thread has used up its iterations, each of its loops runs at most once. So this runs a
  /// loop of two, which the driver cannot see through. Testing each loop's own condition afterwards
  /// would not do: the driver knows that it is false.
  void probeLoopLimit(Emitter &e) {
    Scalar two = (e.fold<gpu::BlockIdOp>(gpu::Dimension::x) >> 62) + 2;
    Values result = e.loop(0, two, 1, Values{e.constant(0, e.getI32Type())},
                           [&](Scalar, Values last) { return Values{e(last[0]) * 3 + 1}; });
    e.when(e(result[0]).ne(4), [&] {
      fail(e, numbering.siteOf(shader.kernel), Values{e.index(shader.target.shader.loopLimit)});
    });
  }

  Shader &shader;
  const Numbering &numbering;
  /// Emits before all that the kernel does.
  Emitter start;
  Ranges ranges;
  Value failed, barriersPassed, firstStop;
  /// The fields of a SarekFailure.
  Values fields;
  /// Those that a thread may reach after it has failed.
  SmallVector<gpu::BarrierOp> barriers;
};

} // namespace

/// A poll at the start can skip the whole kernel, unless part of a block might then miss a barrier.
static void skipAfterFailure(Shader &shader) {
  Block &body = shader.body();
  auto polls = body.getOps<PollOp>();
  if (polls.empty() || (holds<gpu::BarrierOp, gpu::ShuffleOp, BallotOp>(shader.kernel) &&
                        holds<AssertOp>(shader.kernel)))
    return;
  PollOp poll = *polls.begin();
  Emitter e(poll);
  Scalar word = e.load(shader.runtimeBuffer(Binding::Kind::ErrorWord), 0);
  runRestIf(e, word.eq(0), poll);
  poll.erase();
}

void sarek::containFailures(Shader &shader, const Numbering &numbering) {
  bool probesLoopLimit =
      shader.target.shader.loopLimit && holds<scf::ForOp, scf::WhileOp>(shader.kernel);
  skipAfterFailure(shader);
  if (probesLoopLimit || holds<AssertOp, PollOp>(shader.kernel))
    Containment(shader, numbering).run(probesLoopLimit);
}
