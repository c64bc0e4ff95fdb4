// Launches, and what the threads of a kernel can do.
#include "Sarek/IR/KernelOps.h"

#include "Dialect/IR/PrintFormat.h"
#include "Interpreter/Arithmetic.h"
#include "Interpreter/Decoder.h"
#include "Interpreter/Launch.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::interp;
using State = Thread::State;

static void decode(Decoder &d, LaunchOp op) {
  std::optional<Point> blockShape = op.isRange() ? std::nullopt : std::optional(op.getBlockShape());
  d.emit([blockShape, kernel = &d.program.lookUp(op, op.getKernelAttr()),
          sizes = d.slots(op.getSizes()), arguments = d.slots(op.getArguments())](Thread &t) {
    Point shape = {1, 1, 1};
    llvm::copy(t.indices(sizes), shape.begin());
    if (t.lane) {
      t.fail("a kernel cannot launch a kernel");
      return;
    }
    for (Slot argument : arguments)
      if (t[argument].array && !t.checkAlive(*t.array(argument).buffer))
        return;
    if (!t.checkSizes(shape) || llvm::is_contained(shape, 0))
      return;
    int64_t threads = 1;
    for (const Point &factors : {shape, blockShape.value_or(Point{1, 1, 1})})
      for (int64_t factor : factors)
        if (llvm::MulOverflow(threads, factor, threads)) {
          t.fail("this launch is over the limit of 2^63 - 1 threads");
          return;
        }
    ++t.run.launches;
    Launch(t, *kernel, t.data(arguments), shape, blockShape).run();
  });
}

static void decode(Decoder &d, ReturnOp) {
  d.emit([](Thread &t) { t.returnWith({}); });
}

/// Emits `action(thread, lane)` for an op that only a kernel can run.
template <typename Action>
static void emitInKernel(Decoder &d, Action action) {
  d.emit([=](Thread &t) {
    if (t.lane)
      action(t, *t.lane);
    else
      t.fail("'" + t.op()->getName().getStringRef() + "' can only run in a kernel");
  });
}

template <typename Action>
static void emitInBlock(Decoder &d, Action action) {
  emitInKernel(d, [=](Thread &t, Lane &lane) {
    if (lane.launch.blockShape)
      action(t, lane);
    else
      t.fail("'" + t.op()->getName().getStringRef() + "' needs a launch over a grid, not a range");
  });
}

static void decode(Decoder &d, GlobalIdOp op) {
  emitInKernel(d, [to = d.slot(op), axis = static_cast<size_t>(op.getAxis())](
                      Thread &t, Lane &lane) { t.bits(to) = lane.globalId[axis]; });
}

template <typename PositionOp>
static void emitPosition(Decoder &d, PositionOp op, Point (*pointOf)(const Lane &)) {
  emitInBlock(d, [pointOf, to = d.slot(op), axis = static_cast<size_t>(op.getAxis())](
                     Thread &t, Lane &lane) { t.bits(to) = pointOf(lane)[axis]; });
}

static void decode(Decoder &d, ThreadIdOp op) {
  emitPosition(d, op, [](const Lane &lane) { return lane.threadId; });
}

static void decode(Decoder &d, BlockIdOp op) {
  emitPosition(d, op, [](const Lane &lane) { return lane.block.id; });
}

static void decode(Decoder &d, BlockDimOp op) {
  emitPosition(d, op, [](const Lane &lane) { return *lane.launch.blockShape; });
}

static void decode(Decoder &d, GridDimOp op) {
  emitPosition(d, op, [](const Lane &lane) { return lane.launch.sizes; });
}

static void decode(Decoder &d, SharedOp op) {
  emitInBlock(d, [to = d.slot(op), element = Element::of(op.getType()),
                  shape = op.getType().getShape()](Thread &t, Lane &lane) {
    ArrayPtr &array = lane.block.sharedArrays[t.op()];
    if (!array)
      array = t.allocateUnwritten(element, shape, Buffer::Kind::Shared);
    t[to].array = array;
  });
}

static void decode(Decoder &d, BarrierOp) {
  emitInBlock(d, [](Thread &t, Lane &) { t.stop(State::AtBarrier); });
}

static void decode(Decoder &d, FenceOp op) {
  emitInKernel(d, [isDeviceWide = op.getScope() == Scope::Device](Thread &, Lane &lane) {
    lane.launch.races.fence(lane.clock, isDeviceWide);
  });
}

static void letOthersRun(Thread &t) {
  if (t.lane)
    t.stop(State::Paused);
}

static void decode(Decoder &d, PollOp) {
  d.function.polls = true;
  d.emit([](Thread &t) { letOthersRun(t); });
}

/// Emits an atomic read into `result`, then a write of what `update(thread, old bits)` gives, if it
/// gives anything.
template <typename AtomicOp, typename Update>
static void emitAtomicUpdate(Decoder &d, AtomicOp op, Update update) {
  d.emit([update, result = d.slot(op), memref = d.slot(op.getMemref()),
          indices = d.slots(op.getIndices())](Thread &t) {
    const Array &array = t.array(memref);
    std::optional<int64_t> offset = t.offsetOf(array, indices);
    if (!offset || !t.load(array, *offset, t[result], Access::AtomicRead))
      return;
    if (std::optional<uint64_t> bits = update(t, t.bits(result)))
      t.store(array, *offset, {*bits}, Access::AtomicWrite);
    letOthersRun(t);
  });
}

static void decode(Decoder &d, AtomicLoadOp op) {
  emitAtomicUpdate(d, op, [](Thread &, uint64_t) { return std::nullopt; });
}

static void decode(Decoder &d, AtomicCasOp op) {
  Slot expected = d.slot(op.getExpected()), desired = d.slot(op.getDesired());
  emitAtomicUpdate(d, op, [=](Thread &t, uint64_t old) {
    return old == t.bits(expected) ? std::optional(t.bits(desired)) : std::nullopt;
  });
}

static ScalarFunction functionOf(arith::AtomicRMWKind kind) {
  if (kind == arith::AtomicRMWKind::assign)
    return [](const Operands &in) { return in.b; };
  // Each other kind is named after its op, but `maxs` and the like lack the final `i`.
  std::string name = ("arith." + stringifyEnum(kind)).str();
  const ScalarOp *op = findScalarOp(name);
  return (op ? op : findScalarOp(name + "i"))->compute;
}

static void decode(Decoder &d, memref::AtomicRMWOp op) {
  Format format = Format::of(op.getType());
  emitAtomicUpdate(d, op,
                   [function = functionOf(op.getKind()), value = d.slot(op.getValue()),
                    signature = Signature{format, format, format}](Thread &t, uint64_t old) {
                     return function({signature, old, t.bits(value)}) & signature.result.mask;
                   });
}

static void decode(Decoder &d, AtomicStoreOp op) {
  d.emit([value = d.slot(op.getValue()), memref = d.slot(op.getMemref()),
          indices = d.slots(op.getIndices())](Thread &t) {
    const Array &array = t.array(memref);
    std::optional<int64_t> offset = t.offsetOf(array, indices);
    if (!offset)
      return;
    if (t.lane)
      t.lane->launch.races.endChain(array.buffer->bytes + *offset);
    t.store(array, *offset, t[value], Access::AtomicWrite);
    letOthersRun(t);
  });
}

static void decode(Decoder &d, LaneIdOp op) {
  emitInBlock(
      d, [to = d.slot(op)](Thread &t, Lane &lane) { t.bits(to) = lane.number % subgroupSize; });
}

static void decode(Decoder &d, SubgroupSizeOp op) {
  d.emit([to = d.slot(op)](Thread &t) { t.bits(to) = subgroupSize; });
}

/// Waits until the whole subgroup has offered a value.
static void emitOffer(Decoder &d, Value value) {
  emitInBlock(d, [value = d.slot(value)](Thread &t, Lane &lane) {
    lane.offering = t.bits(value);
    t.stop(State::AtSubgroupOp);
  });
}

static uint64_t otherLane(ShuffleMode mode, uint64_t lane, uint64_t operand) {
  switch (mode) {
  case ShuffleMode::Index:
    return operand;
  case ShuffleMode::Xor:
    return lane ^ operand;
  case ShuffleMode::Up:
    return lane - operand;
  case ShuffleMode::Down:
    return lane + operand;
  }
  llvm_unreachable("every mode is handled");
}

static void decode(Decoder &d, ShuffleOp op) {
  emitOffer(d, op.getValue());
  d.emit([to = d.slot(op), operand = d.slot(op.getOperand()), mode = op.getMode()](Thread &t) {
    Lane &lane = *t.lane;
    ArrayRef<Lane> subgroup = lane.block.subgroupOf(lane.number);
    uint64_t other = otherLane(mode, lane.number % subgroupSize, t.bits(operand));
    t.bits(to) = (other < subgroup.size() ? subgroup[other] : lane).offered;
  });
}

static void decode(Decoder &d, BallotOp op) {
  emitOffer(d, op.getPredicate());
  d.emit([to = d.slot(op)](Thread &t) {
    t.bits(to) = 0;
    for (const Lane &lane : t.lane->block.subgroupOf(t.lane->number))
      t.bits(to) |= lane.offered << (lane.number % subgroupSize);
  });
}

/// The length of the shortest start of a widened format that holds a conversion.
static size_t throughFirstConversion(StringRef format) {
  size_t percent = format.find('%');
  while (format[percent + 1] == '%')
    percent = format.find('%', percent + 2);
  return format.find_first_of("diuxXfFeEgG", percent) + 1;
}

static void decode(Decoder &d, PrintfOp op) {
  SmallVector<bool> isUnsigned;
  std::string widened =
      llvm::cantFail(widenFormat(op.getFormat(), op.getValues().getTypes(), &isUnsigned));
  StringRef rest = widened;
  for (auto [value, hasNoSign] : llvm::zip(op.getValues(), isUnsigned)) {
    std::string piece = rest.take_front(throughFirstConversion(rest)).str();
    rest = rest.drop_front(piece.size());
    d.emit([piece, hasNoSign = hasNoSign, slot = d.slot(value),
            format = Format::of(value.getType())](Thread &t) {
      long long integer = hasNoSign ? t.index(slot) : format.toSigned(t.bits(slot));
      if (format.semantics)
        llvm::outs() << llvm::format(piece.c_str(), format.toReal(t.bits(slot)));
      else
        llvm::outs() << llvm::format(piece.c_str(), integer);
    });
  }
  d.emit(
      [piece = rest.str()](Thread &) { (llvm::outs() << llvm::format(piece.c_str(), 0)).flush(); });
}

bool sarek::interp::decodeKernelOp(Decoder &d, Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<LaunchOp, ReturnOp, GlobalIdOp, ThreadIdOp, BlockIdOp, BlockDimOp, GridDimOp, SharedOp,
            BarrierOp, FenceOp, PollOp, AtomicLoadOp, AtomicStoreOp, AtomicCasOp,
            memref::AtomicRMWOp, LaneIdOp, SubgroupSizeOp, ShuffleOp, BallotOp, PrintfOp>(
          [&](auto known) {
            decode(d, known);
            return true;
          })
      .Default(false);
}
