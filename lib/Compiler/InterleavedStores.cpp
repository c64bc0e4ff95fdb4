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

static std::optional<int64_t> bytesBetween(Value *from, Value *to, ScalarEvolution &evolution) {
  std::optional<APInt> bytes =
      evolution.computeConstantDifference(evolution.getSCEV(to), evolution.getSCEV(from));
  return bytes ? bytes->trySExtValue() : std::nullopt;
}

/// `alike` have one mask. Puts them in the order of their addresses, if those are neighbours.
static bool sortIfNeighbours(Stores &alike, ScalarEvolution &evolution) {
  IntrinsicInst *first = alike.front();
  SmallVector<std::pair<int64_t, IntrinsicInst *>> placed;
  for (IntrinsicInst *store : alike) {
    std::optional<int64_t> bytes = bytesBetween(addressOf(first), addressOf(store), evolution);
    if (!bytes || bitsOf(store) != bitsOf(first))
      return false;
    placed.emplace_back(*bytes, store);
  }
  sort(placed, less_first());
  for (auto [number, place] : enumerate(placed))
    if (place.first != placed.front().first + static_cast<int64_t>(number * bitsOf(first) / 8))
      return false;
  copy(make_second_range(placed), alike.begin());
  return true;
}

/// Whether all that is used of `load` lies between the elements that `store` writes.
static bool readsOtherFields(LoadInst *load, IntrinsicInst *store, ScalarEvolution &evolution) {
  std::optional<int64_t> bytes =
      bytesBetween(addressOf(store), load->getPointerOperand(), evolution);
  const int64_t elementBytes = bitsOf(store) / 8, stride = strideOf(maskOf(store));
  if (!bytes || *bytes % elementBytes != 0 ||
      load->getType()->getScalarSizeInBits() != bitsOf(store))
    return false;
  return all_of(load->uses(), [&](Use &use) {
    auto *shuffle = dyn_cast<ShuffleVectorInst>(use.getUser());
    return shuffle && none_of(shuffle->getShuffleMask(), [&](int64_t source) {
             int64_t length = lengthOf(load), element = source - use.getOperandNo() * length;
             return element >= 0 && element < length &&
                    (*bytes / elementBytes + element) % stride == 0;
           });
  });
}

/// Whether `stores`, in program order, can all wait until the last.
static bool canWait(ArrayRef<IntrinsicInst *> stores, AAResults &aliases,
                    ScalarEvolution &evolution) {
  for (IntrinsicInst *store : stores) {
    auto written = MemoryLocation::getBeforeOrAfter(addressOf(store), store->getAAMetadata());
    for (Instruction &between : make_range(store->getIterator(), stores.back()->getIterator())) {
      auto *load = dyn_cast<LoadInst>(&between);
      if (!is_contained(stores, &between) &&
          isModOrRefSet(aliases.getModRefInfo(&between, written)) &&
          !(load && readsOtherFields(load, store, evolution)))
        return false;
    }
  }
  return true;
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
  CallInst *merged = builder.CreateMaskedStore(
      builder.CreateShuffleVector(concatenateVectors(builder, values),
                                  createInterleaveMask(lanes, stride)),
      addressOf(fields.front()), Align(1),
      builder.CreateShuffleVector(perLane(mask), createReplicatedMask(stride, lanes)));
  AAMDNodes scopes = last->getAAMetadata();
  for (IntrinsicInst *store : fields) {
    scopes = scopes.intersect(store->getAAMetadata());
    store->eraseFromParent();
  }
  merged->setAAMetadata(scopes);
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
      auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
      if (canWait(fields, analyses.getResult<AAManager>(function), evolution) &&
          sortIfNeighbours(fields, evolution)) {
        merge(fields, store);
        alike.clear();
        changed = true;
      }
    }
  }
  return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
