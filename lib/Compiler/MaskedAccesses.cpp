#include "Compiler/MaskedAccesses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

/// The operand at `pointers` is followed by the mask.
static void sendIdleLanesTo(Value *spare, IntrinsicInst *access, unsigned pointers) {
  IRBuilder<> builder(access);
  Value *mask = access->getArgOperand(pointers + 1);
  Value *spares =
      builder.CreateVectorSplat(cast<VectorType>(mask->getType())->getElementCount(), spare);
  access->setArgOperand(pointers,
                        builder.CreateSelect(mask, access->getArgOperand(pointers), spares));
  access->setArgOperand(pointers + 1, Constant::getAllOnesValue(mask->getType()));
  if (access->getType()->isVoidTy())
    return;
  builder.SetInsertPoint(access->getNextNode());
  auto *merged = builder.Insert(SelectInst::Create(mask, access, access->getArgOperand(2)));
  access->replaceUsesWithIf(merged, [&](Use &use) { return use.getUser() != merged; });
}

static void loadWholeWithinPage(IntrinsicInst *load) {
  constexpr uint64_t smallestPage = 4096;
  IRBuilder<> builder(load);
  Value *address = load->getArgOperand(0), *mask = load->getArgOperand(1);
  Type *type = load->getType();
  Value *inPage =
      builder.CreateAnd(builder.CreatePtrToInt(address, builder.getInt64Ty()), smallestPage - 1);
  Value *fits = builder.CreateICmpULE(
      inPage, builder.getInt64(smallestPage - load->getDataLayout().getTypeStoreSize(type)));

  Instruction *whole = nullptr, *byLanes = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateAnd(fits, builder.CreateOrReduce(mask)), load, &whole,
                                &byLanes,
                                MDBuilder(load->getContext()).createLikelyBranchWeights());
  builder.SetInsertPoint(load);
  PHINode *loaded = builder.CreatePHI(type, 2);
  load->replaceAllUsesWith(loaded);
  load->moveBefore(byLanes->getIterator());
  loaded->addIncoming(load, load->getParent());
  builder.SetInsertPoint(whole);
  Value *all = builder.CreateAlignedLoad(type, address, Align(1), /*isVolatile=*/true);
  loaded->addIncoming(builder.CreateSelect(mask, all, load->getArgOperand(2)), whole->getParent());
}

/// Whether the lanes of `value` differ only by their numbers, and not by what they have loaded.
static bool followsFromLanes(Value *value) {
  constexpr size_t mostOrigins = 64;
  SmallSetVector<Value *, 16> origins;
  origins.insert(value);
  for (size_t next = 0; next < origins.size(); ++next) {
    Value *origin = origins[next];
    if (isa<Constant>(origin) || !origin->getType()->isVectorTy() || getSplatValue(origin))
      continue;
    if (origins.size() > mostOrigins ||
        !isa<BinaryOperator, CastInst, CmpInst, FreezeInst, PHINode, SelectInst, ShuffleVectorInst>(
            origin))
      return false;
    origins.insert_range(cast<User>(origin)->operands());
  }
  return true;
}

static void storeWholeIfAllActive(IntrinsicInst *store) {
  IRBuilder<> builder(store);
  Instruction *whole = nullptr, *masked = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateAndReduce(store->getArgOperand(2)), store, &whole,
                                &masked,
                                MDBuilder(store->getContext()).createLikelyBranchWeights());
  store->moveBefore(masked->getIterator());
  builder.SetInsertPoint(whole);
  builder.CreateAlignedStore(store->getArgOperand(0), store->getArgOperand(1), Align(1));
}

static void storeEachActiveLane(IntrinsicInst *store) {
  IRBuilder<> builder(store);
  Value *values = store->getArgOperand(0);
  auto *type = cast<FixedVectorType>(values->getType());
  for (unsigned lane = 0; lane < type->getNumElements(); ++lane)
    if (cast<Constant>(store->getArgOperand(2))->getAggregateElement(lane)->isOneValue())
      builder.CreateAlignedStore(
          builder.CreateExtractElement(values, lane),
          builder.CreateConstGEP1_64(type->getElementType(), store->getArgOperand(1), lane),
          Align(1));
  store->eraseFromParent();
}

static void speedUpStore(IntrinsicInst *store) {
  Value *mask = store->getArgOperand(2);
  if (isa<Constant>(mask))
    storeEachActiveLane(store);
  else if (followsFromLanes(mask))
    storeWholeIfAllActive(store);
}

static void unmaskIn(Function &function, const TargetTransformInfo &processor,
                     bool hasMaskRegisters) {
  SmallVector<IntrinsicInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
      calls.push_back(call);

  Value *slot = nullptr;
  auto spare = [&] {
    IRBuilder<> entry(&function.getEntryBlock().front());
    return slot ? slot : slot = entry.CreateAlloca(entry.getInt64Ty());
  };
  for (IntrinsicInst *call : calls) {
    auto isMasked = [&](Intrinsic::ID kind, unsigned mask) {
      return call->getIntrinsicID() == kind && !isa<Constant>(call->getArgOperand(mask));
    };
    if (isMasked(Intrinsic::masked_gather, 1) &&
        !processor.isLegalMaskedGather(call->getType(), Align(1)))
      sendIdleLanesTo(spare(), call, 0);
    else if (isMasked(Intrinsic::masked_scatter, 2) &&
             !processor.isLegalMaskedScatter(call->getArgOperand(0)->getType(), Align(1)))
      sendIdleLanesTo(spare(), call, 1);
    else if (isMasked(Intrinsic::masked_load, 1) &&
             !processor.isLegalMaskedLoad(call->getType(), Align(1), /*AddressSpace=*/0))
      loadWholeWithinPage(call);
    else if (call->getIntrinsicID() == Intrinsic::masked_store && !hasMaskRegisters)
      speedUpStore(call);
  }
}

void sarek::unmaskAccesses(Module &module, const TargetMachine &machine, bool hasMaskRegisters) {
  for (Function &function : module)
    if (!function.isDeclaration())
      unmaskIn(function, machine.getTargetTransformInfo(function), hasMaskRegisters);
}
