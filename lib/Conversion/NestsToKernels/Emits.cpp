#include "Conversion/NestsToKernels/Emits.h"

#include "Dialect/Builder/Views.h"
#include "Dialect/IR/Marks.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

using Kind = arith::AtomicRMWKind;

/// The atomic update that does what `combine` does, if that is one op on its two arguments.
static std::optional<Kind> atomicKindOf(Block &combine) {
  Operation *op = combine.getTerminator()->getOperand(0).getDefiningOp();
  if (op != &combine.front() || op->getNextNode() != combine.getTerminator() ||
      op->getNumOperands() != 2 || !llvm::all_of(combine.getArguments(), [&](Value side) {
        return llvm::is_contained(op->getOperands(), side);
      }))
    return std::nullopt;
  return TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case([](arith::AddFOp) { return Kind::addf; })
      .Case([](arith::AddIOp) { return Kind::addi; })
      .Case([](arith::AndIOp) { return Kind::andi; })
      .Case([](arith::OrIOp) { return Kind::ori; })
      .Case([](arith::XOrIOp) { return Kind::xori; })
      .Case([](arith::MaxSIOp) { return Kind::maxs; })
      .Case([](arith::MaxUIOp) { return Kind::maxu; })
      .Case([](arith::MinSIOp) { return Kind::mins; })
      .Case([](arith::MinUIOp) { return Kind::minu; })
      .Default(std::nullopt);
}

static bool hasAtomics(const Target &target, Type type) {
  return scalarBytes(type) == 4 ||
         (scalarBytes(type) == 8 && (!target.isVulkan() || target.shader.int64Atomics));
}

static void combineAtomically(Emitter &e, Block &combine, Value value, Value bins, ValueRange at) {
  Type type = value.getType();
  if (std::optional<Kind> kind = atomicKindOf(combine); kind && !type.isIndex()) {
    e.make<memref::AtomicRMWOp>(*kind, value, bins, at);
    return;
  }
  e.loopWhile(
      Values{e.make<AtomicLoadOp>(type, bins, at), e.constant(1, e.getI1Type())},
      [](Values state) { return state.back(); },
      [&](Values state) {
        Value expected = state.front();
        Value desired = e.inlineBlock(combine, {expected, value}).front();
        Value found = e.make<AtomicCasOp>(type, expected, desired, bins, at);
        return Values{found, e.toBits(found).ne(e.toBits(expected))};
      });
}

static Scalar positionOf(Emitter &e, ValueRange at, ValueRange sizes) {
  Scalar position = e.index(0);
  for (auto [index, size] : llvm::zip_equal(at, sizes))
    position = position * size + index;
  return position;
}

namespace {

/// For each bin, a list of the values that go to it. A link is the number of a point plus one.
class Chains {
public:
  Chains(Launcher &launcher, EmitOp emit)
      : launcher(launcher), emit(emit), sizes(launcher.e.dims(emit.getInto().front())) {
    Emitter &e = launcher.e;
    Scalar points = e.product(emit.getParentOp().getSizes());
    link = e.getI64Type();
    if (!hasAtomics(launcher.target, link)) {
      link = e.getI32Type();
      e.make<AssertOp>(
          points <= INT32_MAX,
          "a device without 64-bit atomics cannot combine {} values with this operator",
          ValueRange(Values{points}));
    }
    heads = launcher.allocateZeros(link, e.product(sizes));
    links = launcher.allocate(link, points).front();
    values = launcher.allocate(emit.getInputs().getTypes(), points);
  }

  /// Adds this point to its bin's list.
  void add(Emitter &e) {
    Scalar point = positionOf(e, emit.getPoint(), emit.getParentOp().getSizes());
    e.storeEach(emit.getInputs(), values, point);
    e.store(e.make<memref::AtomicRMWOp>(Kind::assign, (point + 1).unsignedTo(link), heads,
                                        Values{positionOf(e, emit.getAt(), sizes)}),
            links, point);
  }

  /// Launches the kernel that combines each list into its bin.
  void combine() {
    Emitter &e = launcher.e;
    Value count = e.product(sizes);
    launcher.range(count, [&] {
      Value bin = e.fold<GlobalIdOp>(Axis::X);
      Values at = reshapeIndex(e, bin, count, sizes), state;
      for (Value bins : emit.getInto())
        state.push_back(e.make<memref::LoadOp>(bins, at));
      state.push_back(e.load(heads, bin));
      state = e.loopWhile(
          state, [&](Values now) { return e(now.back()).ne(0); },
          [&](Values now) {
            Scalar point = e(now.pop_back_val()).unsignedTo(e.getIndexType()) - 1;
            now.append(e.loadEach(values, point));
            return concatenate(e.inlineBlock(emit.getRegion().front(), now),
                               Values{e.load(links, point)});
          });
      for (auto [value, bins] : llvm::zip(state, emit.getInto()))
        e.make<memref::StoreOp>(value, bins, at);
    });
  }

private:
  Launcher &launcher;
  EmitOp emit;
  Values sizes, values;
  Type link;
  Value heads, links;
};

} // namespace

static void lower(Launcher &launcher, EmitOp emit) {
  ValueRange into = emit.getInto(), at = emit.getAt(), values = emit.getInputs();
  Values sizes = launcher.e.dims(into.front());
  Emitter e(emit);
  auto ifInside = [&](function_ref<void()> write) { e.when(isInside(e, at, sizes), write); };

  if (!emit.hasOperator())
    return ifInside([&] {
      for (auto [value, buffer] : llvm::zip(values, into))
        if (auto store = e.make<memref::StoreOp>(value, buffer, at); !emit.getUnique())
          store->setAttr(anyWinsName, e.getUnitAttr());
    });
  if (into.size() == 1 && hasAtomics(launcher.target, values.front().getType()))
    return ifInside(
        [&] { combineAtomically(e, emit.getRegion().front(), values.front(), into.front(), at); });

  Chains chains(launcher, emit);
  ifInside([&] { chains.add(e); });
  OpBuilder::InsertionGuard guard(launcher.e);
  launcher.e.setInsertionPointAfter(emit.getParentOp());
  chains.combine();
}

FusedOp sarek::dropEmittedResults(FusedOp loop, Values &destinations) {
  BitVector emitted;
  Values others;
  for (auto [value, destination] : llvm::zip_equal(loop.getYielded(), destinations)) {
    emitted.push_back(isa_and_present<EmitOp>(value.getDefiningOp()));
    if (!emitted.back())
      others.push_back(destination);
  }
  destinations = others;
  loop.getBody()->getTerminator()->eraseOperands(emitted);
  return cast<FusedOp>(IRRewriter(loop).eraseOpResults(loop, emitted));
}

void sarek::emitsToStores(Launcher &launcher, FusedOp loop) {
  for (EmitOp emit : llvm::make_early_inc_range(loop.getOps<EmitOp>())) {
    lower(launcher, emit);
    emit.erase();
  }
}
