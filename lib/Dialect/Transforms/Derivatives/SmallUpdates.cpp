#include "Dialect/Transforms/Derivatives/SmallUpdates.h"

#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Transforms/Derivatives/Loops.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sarek;

/// The array that `array` is an update of, or null.
static Value versionBefore(Value array) {
  auto result = dyn_cast<OpResult>(array);
  if (!result)
    return nullptr;
  Operation *op = result.getOwner();
  unsigned number = result.getResultNumber();
  // What a body started from, to yield this result.
  auto sourceIn = [&](Region &body) {
    Value version = body.front().getTerminator()->getOperand(number);
    while (version && version.getParentRegion() == &body && isa<OpResult>(version))
      version = versionBefore(version);
    return version;
  };
  if (auto write = dyn_cast<tensor::InsertOp>(op))
    return write.getDest();
  if (auto emit = dyn_cast<EmitOp>(op))
    return emit.getInto()[number];
  if (isa<tensor::CastOp>(op))
    return op->getOperand(0);
  if (auto loop = dyn_cast<FusedOp>(op))
    return loop.isTotal(number) ? sourceIn(loop.getRegion()) : nullptr;
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return sourceIn(loop.getRegion()) == loop.getRegionIterArg(number) ? loop.getInitArgs()[number]
                                                                       : nullptr;
  Value source = isa<scf::IfOp>(op) ? sourceIn(op->getRegion(0)) : nullptr;
  return source && source == sourceIn(op->getRegion(1)) ? source : nullptr;
}

/// Whether `version` comes from writing a block that is the same on each trip, as a stencil does.
static bool isLargeUpdate(Value version, Block &body) {
  auto loop = version.getDefiningOp<FusedOp>();
  if (!loop)
    return false;
  auto emit = loop.getYielded()[cast<OpResult>(version).getResultNumber()].getDefiningOp<EmitOp>();
  Lookahead ahead(body.getParentOp());
  ahead.allow(loop.getIndices());
  return emit.getAt().size() == loop.getSizes().size() &&
         llvm::all_of(emit.getAt(), [&](Value index) { return ahead.canCompute(index); });
}

SetVector<Value> sarek::versionsWithSmallUpdates(Block &body, unsigned count) {
  SetVector<Value> all;
  for (auto [first, last] :
       llvm::zip(body.getArguments().slice(1, count), body.getTerminator()->getOperands())) {
    Values versions = {last};
    while (versions.back() && versions.back() != first && versions.back().getParentBlock() == &body)
      versions.push_back(versionBefore(versions.back()));
    if (versions.back() == first && isArray(first.getType()) &&
        llvm::none_of(versions, [&](Value version) { return isLargeUpdate(version, body); }))
      all.insert_range(versions);
  }
  return all;
}

/// Reads ahead of `top`, into an array over those of the maps around `read` that its place follows.
static void separate(tensor::ExtractOp read, Operation *top) {
  Values axes, sizes;
  for (Operation *op = read; op != top;) {
    op = op->getParentOp();
    if (auto loop = dyn_cast<FusedOp>(op)) {
      axes.insert(axes.begin(), loop.getIndices().begin(), loop.getIndices().end());
      sizes.insert(sizes.begin(), loop.getSizes().begin(), loop.getSizes().end());
    } else if (!isa<scf::IfOp>(op)) {
      return;
    }
  }
  Lookahead ahead(top);
  auto isEnough = [&](ValueRange given) {
    ahead.allow(given);
    return llvm::all_of(read.getIndices(), [&](Value index) { return ahead.canCompute(index); });
  };
  if (!isDefinedOutside(read.getTensor(), top) || !isEnough(axes))
    return;
  for (size_t number = axes.size(); number-- > 0;)
    if (isEnough(concatenate(ArrayRef(axes).take_front(number),
                             ArrayRef(axes).drop_front(number + 1)))) {
      axes.erase(axes.begin() + number);
      sizes.erase(sizes.begin() + number);
    }

  Emitter e(read.getLoc(), top);
  for (Value &size : sizes)
    if (size = Lookahead(top).computeSize(e, size); !size)
      return;
  auto readAt = [&](const Values &point) {
    IRMapping mapping;
    mapping.map(axes, point);
    Values at = llvm::map_to_vector(read.getIndices(),
                                    [&](Value index) { return ahead.compute(e, index, mapping); });
    return Values{elementOr(e, read.getTensor(), at, 0)};
  };
  Value found = axes.empty() ? readAt({})[0] : emitLoop(e, sizes, readAt)[0];

  e.setInsertionPoint(read);
  if (!axes.empty())
    found = elementAt(e, found, axes);
  for (Value index : read.getIndices())
    if (auto check = index.getDefiningOp<CheckOp>())
      found = CheckOp::create(e, check.getLoc(), found.getType(), found, check.getCondition(),
                              check.getMessage(), check.getDetails());
  read.replaceAllUsesWith(found);
  read.erase();
}

void sarek::separateReads(Block &body, unsigned count) {
  SetVector<Value> versions = versionsWithSmallUpdates(body, count);
  for (Operation &top : body) {
    SmallVector<tensor::ExtractOp> reads;
    // Integers are read ahead too, since they may be places.
    top.walk([&](tensor::ExtractOp read) {
      if (read != &top && (versions.contains(read.getTensor()) || read.getType().isIntOrIndex()))
        reads.push_back(read);
    });
    if (llvm::any_of(reads,
                     [&](tensor::ExtractOp read) { return versions.contains(read.getTensor()); }))
      for (tensor::ExtractOp read : reads)
        separate(read, &top);
  }
}
