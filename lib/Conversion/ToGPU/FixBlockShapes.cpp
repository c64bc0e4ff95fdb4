#include "Conversion/ToGPU/FixBlockShapes.h"

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

#include <map>

using namespace mlir;
using namespace sarek;

namespace {

using BlockShape = std::array<int64_t, 3>;

/// How the threads of a grid stand for those that a launch asked for.
enum class Mapping : uint8_t {
  Grid,
  /// Threads past the end of the range do nothing.
  Range,
  /// The points of the range are numbered in order along x, so a short x wastes no threads.
  NumberedRange,
};

class Specializer {
public:
  Specializer(ModuleOp module, unsigned subgroupSize)
      : symbols(module), subgroupSize(subgroupSize) {}

  void rewrite(LaunchOp launch, bool oneVersion) {
    Emitter e(launch);
    Values sizes = concatenate(launch.getSizes());
    sizes.resize(3, e.index(1));
    auto cover = [&](Mapping mapping, BlockShape block, ValueRange points) {
      Values grid;
      for (auto [size, threads] : llvm::zip(points, block))
        grid.push_back(e(size).ceilDiv(threads));
      relaunch(e, launch, mapping, block, grid, sizes);
    };

    if (!launch.isRange())
      relaunch(e, launch, Mapping::Grid, launch.getBlockShape(), sizes, sizes);
    else if (launch.getSizes().size() == 1)
      cover(Mapping::Range, {256, 1, 1}, sizes);
    else if (oneVersion)
      cover(Mapping::Range, {32, 8, 1}, sizes);
    else
      e.when((e(sizes[0]) >= 32) & (e(sizes[1]) >= 8),
             [&] { cover(Mapping::Range, {32, 8, 1}, sizes); },
             [&] {
               cover(Mapping::NumberedRange, {256, 1, 1},
                     Values{e.product(sizes), e.index(1), e.index(1)});
             });
    launch.erase();
  }

  /// The first version of each kernel takes its name.
  void replaceOriginals() {
    for (auto [original, version] : firstVersions) {
      StringAttr name = original.getSymNameAttr();
      symbols.erase(original);
      symbols.remove(version);
      version.setSymNameAttr(name);
      symbols.insert(version);
      for (LaunchOp launch : launchesOf.lookup(version))
        launch.setKernel(name);
    }
  }

private:
  void relaunch(Emitter &e, LaunchOp launch, Mapping mapping, BlockShape block, ValueRange grid,
                ValueRange sizes) {
    auto kernel = symbols.lookup<KernelOp>(launch.getKernel());
    unsigned rank = launch.getSizes().size();
    KernelOp &version = versions[{kernel, mapping, block, rank}];
    if (!version) {
      version = kernel.clone();
      symbols.insert(version, kernel->getIterator());
      specialize(version, mapping, block, rank);
      firstVersions.try_emplace(kernel, version);
    }
    launchesOf[version].push_back(
        e.make<LaunchOp>(version.getName(), grid, e.getDenseI64ArrayAttr(block),
                         concatenate(launch.getArguments(), sizes.take_front(rank))));
  }

  /// Appends the launch's sizes to the arguments, and rewrites the ids in their terms.
  void specialize(KernelOp kernel, Mapping mapping, BlockShape block, unsigned rank) const {
    SmallVector<Operation *> original;
    kernel.walk([&](Operation *op) { original.push_back(op); });
    Block &body = kernel.front();
    Block::iterator firstOriginal = body.begin();
    Emitter e(&body.front());

    Values sizes, threadIds, blockIds, globalIds;
    for (unsigned axis = 0; axis < 3; ++axis) {
      StringAttr name =
          e.getStringAttr((mapping == Mapping::Grid ? "grid_" : "range_") + Twine("xyz"[axis]));
      if (axis < rank)
        (void)kernel.insertArgument(body.getNumArguments(), e.getIndexType(), {},
                                    NameLoc::get(name, e.getLoc()));
      sizes.push_back(axis < rank ? Value(body.getArguments().back()) : e.index(1));
      threadIds.push_back(block[axis] > 1 ? e.fold<ThreadIdOp>(Axis(axis)) : e.index(0));
      blockIds.push_back(axis < rank ? e.fold<BlockIdOp>(Axis(axis)) : e.index(0));
      globalIds.push_back(e(blockIds.back()) * block[axis] + threadIds.back());
    }
    if (mapping == Mapping::NumberedRange) {
      Scalar number = e(globalIds[0]), row = number.floorDiv(sizes[0]);
      globalIds = {number - row * sizes[0], rank == 2 ? row : row.mod(sizes[1]),
                   rank == 2 ? e.index(0) : row.floorDiv(sizes[1])};
    }
    Scalar inside = e.constant(1, e.getI1Type());
    for (auto [id, size] : llvm::zip(globalIds, sizes))
      inside = inside & (e(id) < size);
    Value lanes = e.index(subgroupSize);
    Values blockSizes = {e.index(block[0]), e.index(block[1]), e.index(block[2])};

    for (Operation *op : original) {
      auto along = [](const Values &values) {
        return [&](auto id) { return values[static_cast<unsigned>(id.getAxis())]; };
      };
      if (Value replacement = TypeSwitch<Operation *, Value>(op)
                                  .Case<GlobalIdOp>(along(globalIds))
                                  .Case<ThreadIdOp>(along(threadIds))
                                  .Case<BlockIdOp>(along(blockIds))
                                  .Case<BlockDimOp>(along(blockSizes))
                                  .Case<GridDimOp>(along(sizes))
                                  .Case([&](SubgroupSizeOp) { return lanes; })
                                  .Default(nullptr))
        op->getResult(0).replaceAllUsesWith(replacement);
    }
    if (mapping != Mapping::Grid) {
      Block *guarded = e.make<scf::IfOp>(inside, /*withElseRegion=*/false).thenBlock();
      guarded->getOperations().splice(guarded->begin(), body.getOperations(), firstOriginal,
                                      std::prev(body.end()));
    }
  }

  SymbolTable symbols;
  unsigned subgroupSize;
  std::map<std::tuple<Operation *, Mapping, BlockShape, unsigned>, KernelOp> versions;
  llvm::MapVector<KernelOp, KernelOp> firstVersions;
  /// Searching the module for the uses of each kernel would take quadratic time.
  DenseMap<KernelOp, SmallVector<LaunchOp>> launchesOf;
};

} // namespace

void sarek::fixBlockShapes(ModuleOp module, const Target &target, bool oneVersion) {
  SmallVector<LaunchOp> launches;
  module.walk([&](LaunchOp launch) { launches.push_back(launch); });
  Specializer specializer(module, target.subgroupSize);
  for (LaunchOp launch : launches)
    specializer.rewrite(launch, oneVersion);
  specializer.replaceOriginals();
}
