#include "Conversion/KernelsToTasks/KernelsToTasks.h"

#include "Conversion/Vectorize/Lanes.h"
#include "Conversion/Vectorize/SplitBlocks.h"
#include "Dialect/Analysis/Holds.h"
#include "Dialect/Transforms/VerifyKernels.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

/// Roughly how many instructions one thread runs.
static double estimateCost(Block &block) {
  constexpr double libraryCall = 30, unknownTrips = 256;
  double cost = 0;
  for (Operation &op : block) {
    double trips = isa<LoopLikeOpInterface>(op) ? unknownTrips : 1;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      if (std::optional<APInt> count = loop.getStaticTripCount())
        trips = count->roundToDouble();
    cost += isLibraryCall(&op) ? libraryCall : !op.hasTrait<OpTrait::ConstantLike>();
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        cost += trips * estimateCost(inner);
  }
  return cost;
}

namespace {

/// One kernel in one shape of block. Its work is a 3-D space of items, which are threads if the
/// kernel uses only global ids and blocks if not. A task takes `grain` of them: a piece of a row
/// along x, or several whole rows.
class TaskBuilder {
public:
  TaskBuilder(KernelOp source, LaunchOp example, const Target &target)
      : source(source), e(source), rank(example.getSizes().size()),
        shape(example.isRange() ? BlockShape{1, 1, 1} : example.getBlockShape()),
        byBlock(holds(source, needsBlock)), width(lanesFor(source.getOperation(), target)) {
    while (!byBlock && rank < 3 && (shape[rank] > 1 || shape[2] > 1))
      ++rank;
  }

  KernelOp emitKernel();
  void replaceLaunch(LaunchOp launch, KernelOp task);

private:
  struct Partition {
    Scalar rows, piecesPerRow, rowsPerTask;
  };

  int64_t threads() const { return shape[0] * shape[1] * shape[2]; }
  Partition partition(ValueRange sizes, Scalar grain);
  Scalar chooseGrain(Scalar items);
  void emitRow(Scalar from, Scalar to, Values place, ValueRange sizes);
  void emitThreads(Scalar first, Value active, Values place);
  void emitBlock(ValueRange place, ValueRange sizes);
  void emitBody(function_ref<Value(Operation *)> replacement);

  KernelOp source;
  Emitter e;
  unsigned rank;
  BlockShape shape;
  bool byBlock;
  int64_t width;
  Values arguments;
};

} // namespace

TaskBuilder::Partition TaskBuilder::partition(ValueRange sizes, Scalar grain) {
  // Not `ceilDiv`, which overflows for the largest sizes.
  Scalar length = e(sizes.front()).max(1), pieces = (length - 1).floorDiv(grain) + 1;
  return {e.product(sizes.drop_front()), pieces,
          rank == 1 ? e.index(1) : grain.floorDiv(length).max(1)};
}

/// Enough items to outweigh claiming a task. Loops make the estimate a guess, so a large launch
/// takes more, while still leaving plenty of tasks to even out between cores.
Scalar TaskBuilder::chooseGrain(Scalar items) {
  constexpr int64_t instructionsPerTask = 1 << 17, mostThreads = 1 << 14, plentyOfTasks = 1 << 10;
  int64_t unit = byBlock ? 1 : width, threadsPerItem = byBlock ? threads() : 1;
  auto enough = static_cast<int64_t>(instructionsPerTask / estimateCost(source.front()));
  Scalar grain =
      items.floorDiv(plentyOfTasks).max(enough / threadsPerItem).min(mostThreads / threadsPerItem);
  return grain.max(1).ceilDiv(unit) * unit;
}

void TaskBuilder::replaceLaunch(LaunchOp launch, KernelOp task) {
  e.setInsertionPoint(launch);
  e.setLoc(launch.getLoc());
  // If one size is 0 then all are, so that the others cannot overflow.
  Scalar isEmpty = e.constant(0, e.getI1Type());
  for (Value size : launch.getSizes())
    isEmpty = (e(size) <= 0) | isEmpty;
  Values sizes;
  for (unsigned axis = 0; axis < rank; ++axis) {
    Scalar size = axis < launch.getSizes().size()
                      ? e.select(isEmpty, e.index(0), launch.getSizes()[axis])
                      : e.index(1);
    sizes.push_back(byBlock ? size : size * shape[axis]);
  }

  Scalar grain = chooseGrain(e.product(sizes));
  auto [rows, piecesPerRow, rowsPerTask] = partition(sizes, grain);
  Value tasks = e.select(isEmpty, e.index(0), piecesPerRow * rows.ceilDiv(rowsPerTask));
  launch.setKernel(task.getName());
  launch.removeBlockAttr();
  launch.getSizesMutable().assign(tasks);
  launch.getArgumentsMutable().append(concatenate(sizes, Values{grain}));
}

KernelOp TaskBuilder::emitKernel() {
  SmallVector<Type> types(source.getArgumentTypes());
  types.append(rank + 1, e.getIndexType());
  auto task = e.make<KernelOp>(source.getName(), types);
  task->setDiscardableAttrs(source->getDiscardableAttrDictionary());
  task->setAttr(KernelOp::taskName, e.getUnitAttr());
  task.setVisibility(source.getVisibility());
  for (unsigned number = 0; number < source.getNumArguments(); ++number)
    function_interface_impl::setArgAttrs(task, number, source.getArgAttrDict(number));

  e.setInsertionPointToStart(&task.front());
  arguments = concatenate(task.getArguments().take_front(source.getNumArguments()));
  Values sizes = concatenate(task.getArguments().slice(arguments.size(), rank));
  Scalar grain = e(task.getArguments().back()), number = e(e.make<GlobalIdOp>(Axis::X));
  Partition parts = partition(sizes, grain);
  Scalar from = (rank == 1 ? number : number.mod(parts.piecesPerRow)) * grain;
  Scalar to = from + grain.min(e(sizes.front()) - from);
  if (rank == 1) {
    emitRow(from, to, {from, e.index(0), e.index(0)}, sizes);
  } else {
    Scalar first = number.floorDiv(parts.piecesPerRow) * parts.rowsPerTask;
    e.loop(first, parts.rows.min(first + parts.rowsPerTask), 1, [&](Scalar row) {
      Values place = rank == 2 ? Values{from, row, e.index(0)}
                               : Values{from, row.mod(sizes[1]), row.floorDiv(sizes[1])};
      emitRow(from, to, place, sizes);
    });
  }
  e.make<ReturnOp>();

  // A core has one kind of memory.
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [](MemRefType type) -> Type { return MemRefType::Builder(type).setMemorySpace({}); });
  replacer.recursivelyReplaceElementsIn(task, false, false, /*replaceTypes=*/true);
  return task;
}

void TaskBuilder::emitRow(Scalar from, Scalar to, Values place, ValueRange sizes) {
  if (byBlock)
    return e.loop(from, to, 1, [&](Scalar x) { emitBlock({x, place[1], place[2]}, sizes); });

  // A second copy of a long body costs more time to compile than its masks cost to run.
  constexpr int longBody = 400;
  int ops = 0;
  source.walk([&](Operation *) { ++ops; });
  if (ops > longBody && width > 1)
    return e.loop(from, to, width, [&](Scalar first) { emitThreads(first, to - first, place); });

  Scalar rest = (to - from).mod(width);
  e.loop(from, to - rest, width, [&](Scalar first) { emitThreads(first, nullptr, place); });
  if (width > 1)
    emitThreads(to - rest, rest, place);
}

void TaskBuilder::emitThreads(Scalar first, Value active, Values place) {
  emitLanes(e, width, active, [&](Scalar lane) {
    place.front() = first + lane;
    emitBody([&](Operation *op) {
      auto id = dyn_cast<GlobalIdOp>(op);
      return id ? place[static_cast<unsigned>(id.getAxis())] : Value();
    });
  });
}

void TaskBuilder::emitBlock(ValueRange place, ValueRange sizes) {
  auto along = [](auto op) { return static_cast<unsigned>(op.getAxis()); };
  auto thread = [&](auto op) {
    return shape[along(op)] == 1 ? e.index(0) : e(e.make<ThreadIdOp>(op.getAxis()));
  };
  LanesOp block = emitLanes(e, threads(), nullptr, [&](Scalar) {
    emitBody([&](Operation *op) {
      return llvm::TypeSwitch<Operation *, Value>(op)
          .Case([&](ThreadIdOp id) { return thread(id); })
          .Case([&](GlobalIdOp id) { return e(place[along(id)]) * shape[along(id)] + thread(id); })
          .Case([&](BlockIdOp id) { return place[along(id)]; })
          .Case([&](BlockDimOp size) { return e.index(shape[along(size)]); })
          .Case(
              [&](GridDimOp size) { return along(size) < rank ? sizes[along(size)] : e.index(1); })
          .Case([&](SubgroupSizeOp) { return e.index(Uniformity::subgroupSize); })
          .Case([&](SharedOp shared) {
            e.setInsertionPointToStart(&op->getParentOfType<KernelOp>().front());
            return e.make<memref::AllocaOp>(shared.getType(), e.getI64IntegerAttr(64));
          })
          .Default(Value());
    });
  });
  block->setAttr(blockShapeName, e.getDenseI64ArrayAttr(shape));
}

/// Emits the source kernel's body, less the ops for which there is a replacement.
void TaskBuilder::emitBody(function_ref<Value(Operation *)> replacement) {
  e.inlineBlock(source.front(), arguments);
  OpBuilder::InsertionGuard guard(e);
  e.getBlock()->walk([&](Operation *op) {
    e.setInsertionPoint(op);
    if (Value value = replacement(op)) {
      op->getResult(0).replaceAllUsesWith(value);
      op->erase();
    }
  });
}

void sarek::kernelsToTasks(ModuleOp module, const Target &target) {
  SymbolTable symbols(module);
  using Version = std::pair<Attribute, unsigned>;
  DenseMap<Operation *, llvm::MapVector<Version, SmallVector<LaunchOp>>> launches;
  module.walk([&](LaunchOp launch) {
    Version version = {launch.getBlockAttr(), launch.getSizes().size()};
    launches[symbols.lookup(launch.getKernel())][version].push_back(launch);
  });

  for (KernelOp kernel : llvm::to_vector(module.getOps<KernelOp>())) {
    if (kernel.isTask())
      continue;
    // The first version takes over the name.
    symbols.remove(kernel);
    for (auto &[version, alike] : launches[kernel]) {
      TaskBuilder builder(kernel, alike.front(), target);
      KernelOp task = builder.emitKernel();
      symbols.insert(task);
      for (LaunchOp launch : alike)
        builder.replaceLaunch(launch, task);
    }
    kernel.erase();
  }
}
