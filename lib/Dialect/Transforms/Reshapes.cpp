#include "Dialect/Transforms/Reshapes.h"

#include "Dialect/Analysis/Cost.h"
#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/SizeEqualities.h"
#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Analysis/Updates.h"
#include "Dialect/Builder/Views.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sarek;

static bool readsOwnElement(Operation *op, FusedOp loop) {
  auto read = dyn_cast_if_present<tensor::ExtractOp>(op);
  return read && llvm::equal(read.getIndices(), loop.getIndices()) &&
         isDefinedOutside(read.getTensor(), loop);
}

/// The reads of a loop that uses its indices only to walk arrays of its own shape.
static std::optional<SetVector<Operation *>> elementwiseReads(FusedOp loop) {
  SizeEqualities equalities(loop);
  SetVector<Operation *> reads;
  for (Value index : loop.getIndices())
    for (Operation *user : index.getUsers()) {
      if (!readsOwnElement(user, loop) ||
          !equalities.hasSizes(user->getOperand(0), loop.getSizes()))
        return std::nullopt;
      reads.insert(user);
    }
  return reads;
}

static void fuseWithSource(ReshapeOp reshape) {
  auto loop = reshape.getSource().getDefiningOp<FusedOp>();
  if (!loop || !isMap(loop) || loop->getBlock() != reshape->getBlock() ||
      !llvm::all_of(loop.getYielded().getTypes(), isScalar) || !isMemoryEffectFree(loop) ||
      readsBeforeUpdate(loop, reshape))
    return;
  auto isOnlyUser = [&](Operation *user) { return user == reshape || isa<tensor::DimOp>(user); };
  bool isRead = llvm::all_of(reshape->getUsers(), llvm::IsaPred<tensor::ExtractOp, tensor::DimOp>);
  if (!isRead || !llvm::all_of(loop->getUsers(), isOnlyUser))
    return;
  // A contraction is tiled only while its columns have an index of their own.
  if (loop.getSizes().size() > 1 && !isInBody(loop) && Cost(*loop.getBody()).hasLoop &&
      (reshape.getSizes().empty() ||
       Size::of(loop.getSizes().back()) != Size::of(reshape.getSizes().back())))
    return;

  Emitter e(reshape);
  e.setLoc(loop.getLoc());
  std::optional<SetVector<Operation *>> reads = elementwiseReads(loop);
  SmallVector<ReshapeOp> inputs;
  for (Operation *read : reads.value_or(SetVector<Operation *>()))
    inputs.push_back(e.make<ReshapeOp>(reshape.getType().clone(read->getResult(0).getType()),
                                       read->getOperand(0), reshape.getSizes()));

  Value fused = tabulate(e, reshape.getType(), reshape.getSizes(), [&](const Values &at) {
    IRMapping mapping;
    Values old = reads ? Values(loop.getSizes().size(), at.front())
                       : reshapeIndex(e, at, reshape.getSizes(), loop.getSizes());
    Values yielded = e.inlineBlock(*loop.getBody(), old, mapping);
    for (auto [number, input] : llvm::enumerate(inputs))
      mapping.lookup((*reads)[number])->setOperands(concatenate(Values{input}, at));
    return yielded[cast<OpResult>(reshape.getSource()).getResultNumber()];
  });
  reshape.replaceAllUsesWith(fused);
  reshape.erase();
  if (loop->use_empty())
    loop.erase();
  llvm::for_each(inputs, fuseWithSource);
}

void sarek::fuseReshapes(Operation *root) {
  SmallVector<ReshapeOp> reshapes;
  root->walk([&](ReshapeOp reshape) { reshapes.push_back(reshape); });
  llvm::for_each(reshapes, fuseWithSource);
}

/// Whether `index`, or a part of it, is only ever an index of arrays that the host has.
static bool indexesStoredArrays(Value index) {
  return llvm::all_of(index.getUsers(), [](Operation *user) {
    if (isa<arith::DivUIOp, arith::RemUIOp>(user))
      return indexesStoredArrays(user->getResult(0));
    return isa<TotalOp>(user) || (isa<tensor::ExtractOp>(user) &&
                                  !isInBody(&user->getOperand(0).getParentBlock()->front()));
  });
}

/// Gives the outer of the two loops, or null if `loop` stays as it is.
static FusedOp splitFlatTotal(FusedOp loop) {
  auto product = loop.getSizes().front().getDefiningOp<arith::MulIOp>();
  auto totals = loop.getOps<TotalOp>();
  if (!product || !llvm::hasSingleElement(totals) || !isInBody(loop) ||
      !llvm::equal(loop.getYielded(), (*totals.begin()).getResults()) ||
      holds<PrefixOp, EmitOp>(loop))
    return nullptr;
  TotalOp total = *totals.begin();
  Value index = loop.getIndices().front(), width = product.getRhs();
  auto parts =
      llvm::filter_to_vector(index.getUsers(), [&](Operation *user) { return user != total; });
  auto isPart = [&](Operation *op) {
    return isa<arith::DivUIOp, arith::RemUIOp>(op) && op->getOperand(1) == width;
  };
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(total->getRegions(), captured);
  if (getConstantIntValue(width).value_or(1) < 1 || !llvm::all_of(parts, isPart) ||
      indexesStoredArrays(index) ||
      !llvm::all_of(captured, [&](Value value) { return isDefinedOutside(value, loop); }))
    return nullptr;

  Emitter e(loop);
  FusedOp outer = emitFused(e, product.getLhs(), loop.getResultTypes(), [&](const Values &row) {
    for (Operation *part : parts) {
      part->getResult(0).replaceAllUsesWith(isa<arith::DivUIOp>(part) ? row[0] : index);
      part->erase();
    }
    loop->setOperand(0, width);
    Values ofRow = e.clone(*loop)->getResults();
    Operation *again = e.clone(*total);
    again->setOperands(concatenate(row, ofRow, total.getNeutral()));
    return concatenate(again->getResults());
  });
  loop->replaceAllUsesWith(outer);
  loop.erase();
  return outer;
}

bool sarek::splitFlatTotals(Operation *root) {
  SmallVector<FusedOp> loops;
  root->walk([&](FusedOp loop) { loops.push_back(loop); });
  bool changed = false;
  for (FusedOp loop : loops)
    // The user's own product may wrap, and then has other rows than its factors say.
    if (isElementCount(loop.getSizes().front(), loop))
      while ((loop = splitFlatTotal(loop)))
        changed = true;
  return changed;
}

/// Lets a read at `[p / m, p % m]`, of two dimensions of which the second has size `m`, be a read
/// at `[p]` of a reshape, which only the host can make. Says whether it did.
static bool undoDivision(tensor::ExtractOp read) {
  Value array = read.getTensor();
  Values at = read.getIndices();
  for (size_t inner = 1; inner < at.size(); ++inner) {
    auto quotient = at[inner - 1].getDefiningOp<arith::DivUIOp>();
    auto remainder = at[inner].getDefiningOp<arith::RemUIOp>();
    if (!quotient || !remainder ||
        !llvm::equal(quotient->getOperands(), remainder->getOperands()) ||
        Size::of(quotient.getRhs()) != Size::of(array, inner) ||
        isInBody(&array.getParentBlock()->front()))
      continue;
    Emitter e(read);
    e.setInsertionPointAfterValue(array);
    Values sizes = e.dims(array);
    sizes[inner - 1] = e(sizes[inner - 1]) * sizes[inner];
    sizes.erase(sizes.begin() + inner);
    at[inner - 1] = quotient.getLhs();
    at.erase(at.begin() + inner);
    auto type =
        RankedTensorType::get(SmallVector(sizes.size(), ShapedType::kDynamic), read.getType());
    read->setOperands(concatenate(Values{e.make<ReshapeOp>(type, array, sizes)}, at));
    return true;
  }
  return false;
}

static void shareLeadingRows(ModuleOp module) {
  module.walk<WalkOrder::PreOrder>([](FusedOp loop) {
    for (auto [result, yielded] : llvm::zip(loop.getResults(), loop.getYielded())) {
      Operation *read = yielded.getDefiningOp();
      if (!readsOwnElement(read, loop) ||
          readsBeforeUpdate(loop, loop->getBlock()->getTerminator()))
        continue;
      Emitter e(loop);
      Value source = read->getOperand(0);
      Values sizes = e.dims(source);
      if (SizeEqualities(loop).areEqual(ValueRange(sizes).drop_front(),
                                        loop.getSizes().drop_front()))
        result.replaceAllUsesWith(e.make<ReshapeOp>(result.getType(), source, loop.getSizes()));
    }
    return WalkResult::skip();
  });
}

void sarek::reshapeStoredArrays(ModuleOp module) {
  module.walk([](tensor::ExtractOp read) {
    while (undoDivision(read)) {
    }
  });
  shareLeadingRows(module);
}
