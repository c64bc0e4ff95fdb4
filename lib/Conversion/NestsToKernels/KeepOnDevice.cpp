#include "Conversion/NestsToKernels/KeepOnDevice.h"

#include "Conversion/NestsToKernels/Launcher.h"
#include "Dialect/Analysis/Origins.h"
#include "Dialect/Analysis/Updates.h"
#include "Dialect/Builder/Views.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sarek;

namespace {

/// A place where control flow passes a value on: any one of `sources` becomes `target`.
struct Passage {
  SmallVector<OpOperand *> sources;
  Value target;
  /// The result of a loop, which has the type of `target`, or null. To wait for it once is fine.
  Value exit;
};

/// What the host does with scalars.
class HostFlow {
public:
  explicit HostFlow(ModuleOp module) {
    module.walk<WalkOrder::PreOrder>([&](Operation *op) {
      addPassages(op);
      if (isa<tensor::ExtractOp, tensor::InsertOp>(op))
        accesses.push_back(op);
      return isa<FusedOp, KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
    });
    for (const Passage &passage : passages)
      for (OpOperand *source : passage.sources)
        targets[source] = passage.target;
  }

  /// Whether host code needs `scalar`, or anything that follows from it, to go on.
  bool isNeeded(Value scalar) const {
    constexpr size_t mostFollowed = 256;
    SetVector<Value> reached;
    reached.insert(scalar);
    for (size_t next = 0; next < reached.size(); ++next)
      for (OpOperand &use : Value(reached[next]).getUses()) {
        Operation *user = use.getOwner();
        if (isInBody(user) || (isa<tensor::InsertOp>(user) && use.getOperandNumber() == 0))
          continue;
        if (Value target = targets.lookup(&use))
          reached.insert(target);
        else if (isScalarArithmetic(user) && reached.size() < mostFollowed)
          reached.insert_range(user->getResults());
        else
          return true;
      }
    return false;
  }

  SmallVector<Passage> passages;
  SmallVector<Operation *> accesses;

private:
  void addPassages(Operation *op) {
    auto add = [&](SmallVector<OpOperand *> sources, Value target, Value exit = nullptr) {
      if (isScalar(target.getType()))
        passages.push_back({std::move(sources), target, exit});
    };
    auto yielded = [](Region &region, unsigned number) {
      return &region.front().getTerminator()->getOpOperand(number);
    };
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      for (auto [number, initial] : llvm::enumerate(loop.getInitArgsMutable()))
        add({&initial, yielded(loop.getRegion(), number)}, loop.getRegionIterArg(number),
            loop.getResult(number));
    } else if (auto repeat = dyn_cast<scf::WhileOp>(op)) {
      for (auto [number, argument] : llvm::enumerate(repeat.getBeforeArguments()))
        add({&op->getOpOperand(number), yielded(repeat.getAfter(), number)}, argument);
      for (auto [number, argument] : llvm::enumerate(repeat.getAfterArguments()))
        add({yielded(repeat.getBefore(), number + 1)}, argument, op->getResult(number));
    } else if (isa<scf::IfOp, scf::IndexSwitchOp>(op)) {
      for (OpResult result : op->getResults())
        add(llvm::map_to_vector(
                op->getRegions(),
                [&](Region &side) { return yielded(side, result.getResultNumber()); }),
            result);
    }
  }

  DenseMap<OpOperand *, Value> targets;
};

} // namespace

static bool comesFromDevice(Value scalar) {
  return followsFrom(scalar.getDefiningOp(), llvm::IsaPred<FusedOp, tensor::ExtractOp>);
}

/// An array of the one element that `element` gives within a kernel.
static Value box(Emitter &e, Type type, function_ref<Value()> element) {
  return tabulate(e, RankedTensorType::get(1, type), e.index(1),
                  [&](const Values &) { return element(); });
}

/// Makes `value` an array of one element, and gives the read that takes its place.
static Operation *unbox(Value value) {
  Emitter e(value.getLoc(), value.getContext());
  e.setInsertionPointAfterValue(value);
  value.setType(RankedTensorType::get(1, value.getType()));
  Operation *read = elementAt(e, value, e.index(0)).getDefiningOp();
  value.replaceAllUsesExcept(read->getResult(0), read);
  return read;
}

/// Gives the reads that it adds.
static SmallVector<Operation *> boxPassage(const Passage &passage) {
  Type scalar = passage.target.getType(), boxed = RankedTensorType::get(1, scalar);
  for (OpOperand *source : passage.sources) {
    Emitter e(source->getOwner());
    auto read = source->get().getDefiningOp<tensor::ExtractOp>();
    source->set(read && read.getTensor().getType() == boxed
                    ? read.getTensor()
                    : box(e, scalar, [&] { return source->get(); }));
  }
  SmallVector<Operation *> reads = {unbox(passage.target)};
  if (passage.exit)
    reads.push_back(unbox(passage.exit));
  return reads;
}

/// If the array is about to be updated, kernels read a copy of the element.
static void leaveToKernels(tensor::ExtractOp read) {
  Emitter e(read);
  Operation *load = read;
  if (readsBeforeUpdate(read, read->getBlock()->getTerminator())) {
    Value copy = box(e, read.getType(), [&] { return e.clone(*read)->getResult(0); });
    load = elementAt(e, copy, e.index(0)).getDefiningOp();
    read->replaceAllUsesWith(load);
    read.erase();
  }
  load->setAttr(totalLoadName, e.getUnitAttr());
}

static void insertInKernel(tensor::InsertOp insert) {
  Emitter e(insert);
  FusedOp loop = emitFused(e, e.index(1), insert.getType(), [&](const Values &point) {
    return concatenate(e.make<EmitOp>(insert.getType(), point, insert.getDest(),
                                      insert.getIndices(), insert.getScalar(), ValueRange(),
                                      /*unique=*/true)
                           .getResults());
  });
  insert->replaceAllUsesWith(loop);
  insert.erase();
}

void sarek::keepOnDevice(ModuleOp module) {
  HostFlow flow(module);
  auto staysOnDevice = [&](Value scalar) {
    return comesFromDevice(scalar) && !flow.isNeeded(scalar);
  };

  // A boxed value comes from the device, and so may be the reason to box another.
  auto boxIfWorthIt = [&](const Passage &passage) {
    if (llvm::none_of(passage.sources,
                      [&](OpOperand *source) { return staysOnDevice(source->get()); }))
      return false;
    flow.accesses.append(boxPassage(passage));
    return true;
  };
  for (SmallVector<Passage> left = flow.passages; !left.empty();) {
    size_t before = left.size();
    llvm::erase_if(left, boxIfWorthIt);
    if (left.size() == before)
      break;
  }

  SmallVector<tensor::InsertOp> inserts;
  for (Operation *access : flow.accesses)
    if (auto insert = dyn_cast<tensor::InsertOp>(access);
        insert && staysOnDevice(insert.getScalar()))
      inserts.push_back(insert);
  for (Operation *access : flow.accesses)
    if (auto read = dyn_cast<tensor::ExtractOp>(access); read && !flow.isNeeded(read))
      leaveToKernels(read);
  llvm::for_each(inserts, insertInKernel);
}
