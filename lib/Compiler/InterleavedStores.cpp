#include "Compiler/InterleavedStores.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <numeric>

using namespace llvm;

using Stores = SmallVector<IntrinsicInst *>;

static IntrinsicInst *asMaskedStore(Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == Intrinsic::masked_store ? call : nullptr;
}

static Value *valueOf(IntrinsicInst *store) { return store->getArgOperand(0); }
static Value *addressOf(IntrinsicInst *store) { return store->getArgOperand(1); }
static Value *maskOf(IntrinsicInst *store) { return store->getArgOperand(2); }
static unsigned bitsOf(IntrinsicInst *store) {
  return valueOf(store)->getType()->getScalarSizeInBits();
}
static unsigned lengthOf(Value *vector) {
  return cast<FixedVectorType>(vector->getType())->getNumElements();
}

/// The largest number whose multiples are the only places that `mask` may let through.
static unsigned strideOf(Value *mask) {
  unsigned stride = lengthOf(mask);
  for (unsigned place = 1; place < lengthOf(mask); ++place)
    if (findScalarElement(mask, place) != ConstantInt::getFalse(mask->getContext()))
      stride = std::gcd(stride, place);
  return stride;
}

/// `alike` have one mask. Puts them in the order of their addresses, if those are neighbours.
static bool sortIfNeighbours(Stores &alike, ScalarEvolution &evolution) {
  IntrinsicInst *first = alike.front();
  SmallVector<std::pair<int64_t, IntrinsicInst *>> placed;
  for (IntrinsicInst *store : alike) {
    std::optional<APInt> bytes = evolution.computeConstantDifference(
        evolution.getSCEV(addressOf(store)), evolution.getSCEV(addressOf(first)));
    if (!bytes || bitsOf(store) != bitsOf(first))
      return false;
    placed.emplace_back(bytes->getSExtValue(), store);
  }
  sort(placed, less_first());
  for (auto [number, place] : enumerate(placed))
    if (place.first != placed.front().first + static_cast<int64_t>(number * bitsOf(first) / 8))
      return false;
  copy(make_second_range(placed), alike.begin());
  return true;
}

/// Whether `stores`, in program order, can all wait until the last.
static bool canWait(ArrayRef<IntrinsicInst *> stores, AAResults &aliases) {
  AAMDNodes scopes = stores.front()->getAAMetadata();
  for (IntrinsicInst *store : stores)
    scopes = scopes.intersect(store->getAAMetadata());
  auto written = MemoryLocation::getBeforeOrAfter(addressOf(stores.front()), scopes);
  return none_of(make_range(stores.front()->getIterator(), stores.back()->getIterator()),
                 [&](Instruction &between) {
                   return !is_contained(stores, &between) &&
                          isModOrRefSet(aliases.getModRefInfo(&between, written));
                 });
}

/// Replaces `fields`, which are in the order of their addresses, by one store where `last` is.
static void merge(ArrayRef<IntrinsicInst *> fields, IntrinsicInst *last) {
  IRBuilder<> builder(last);
  Value *mask = maskOf(last);
  unsigned stride = fields.size(), lanes = lengthOf(mask) / stride;
  auto perLane = [&](Value *spread) {
    return builder.CreateShuffleVector(spread, createStrideMask(0, stride, lanes));
  };
  SmallVector<Value *> values;
  for (IntrinsicInst *store : fields)
    values.push_back(
        builder.CreateBitCast(perLane(valueOf(store)), perLane(valueOf(last))->getType()));
  builder.CreateMaskedStore(
      builder.CreateShuffleVector(concatenateVectors(builder, values),
                                  createInterleaveMask(lanes, stride)),
      addressOf(fields.front()), Align(1),
      builder.CreateShuffleVector(perLane(mask), createReplicatedMask(stride, lanes)));
  for (IntrinsicInst *store : fields)
    store->eraseFromParent();
}

PreservedAnalyses sarek::UnrollShortRows::run(Function &function,
                                              FunctionAnalysisManager &analyses) {
  constexpr size_t mostInstructions = 1000;
  for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    unsigned stride = 1;
    size_t instructions = 0;
    for (BasicBlock *block : loop->blocks())
      for (Instruction &instruction : *block) {
        ++instructions;
        if (IntrinsicInst *store = asMaskedStore(instruction);
            store && isa<Constant>(maskOf(store)))
          stride = strideOf(maskOf(store));
      }
    if (stride > 1 && instructions * stride <= mostInstructions &&
        analyses.getResult<ScalarEvolutionAnalysis>(function).getSmallConstantTripCount(loop) ==
            stride)
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", stride);
  }
  return PreservedAnalyses::all();
}

PreservedAnalyses sarek::InterleaveStores::run(Function &function,
                                               FunctionAnalysisManager &analyses) {
  bool changed = false;
  for (BasicBlock &block : function) {
    // The stores so far, for each mask and each array.
    DenseMap<std::pair<Value *, const Value *>, Stores> open;
    for (Instruction &instruction : make_early_inc_range(block)) {
      IntrinsicInst *store = asMaskedStore(instruction);
      if (!store || bitsOf(store) % 8 != 0)
        continue;
      unsigned stride = strideOf(maskOf(store));
      Stores &alike = open[{maskOf(store), getUnderlyingObject(addressOf(store))}];
      alike.push_back(store);
      if (stride == 1 || alike.size() < stride)
        continue;
      Stores fields(ArrayRef(alike).take_back(stride));
      if (canWait(fields, analyses.getResult<AAManager>(function)) &&
          sortIfNeighbours(fields, analyses.getResult<ScalarEvolutionAnalysis>(function))) {
        merge(fields, store);
        alike.clear();
        changed = true;
      }
    }
  }
  return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
