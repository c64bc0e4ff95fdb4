#include "Compiler/SplitFunctions.h"

#include "Compiler/WideMasks.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace {

/// In instructions. Up to here LLVM's time is close to linear.
constexpr size_t longestFunction = 3000, longestPiece = 1000;
/// Tiles, whose blocks are the longest that are worth scheduling, have about 600.
constexpr size_t longestBlock = 800, longestPart = 128;
constexpr Align frameAlignment = Align::Constant<64>();

size_t lengthOf(ArrayRef<BasicBlock *> blocks) {
  size_t length = 0;
  for (BasicBlock *block : blocks)
    length += block->size();
  return length;
}

/// Returns the new blocks. Phis, the stack's arrays and a tail call's return stay where they are.
SmallVector<BasicBlock *> cutEvery(size_t length, BasicBlock &block) {
  SmallVector<Instruction *> cuts;
  for (auto [position, instruction] :
       enumerate(make_range(block.getFirstNonPHIOrDbgOrAlloca(), std::prev(block.end()))))
    if (position != 0 && position % length == 0)
      cuts.push_back(&instruction);
  return map_to_vector(reverse(cuts), [&](Instruction *cut) { return block.splitBasicBlock(cut); });
}

/// One that left the entry block would no longer have a fixed place on the stack.
void gatherAllocations(BasicBlock &block) {
  for (Instruction &instruction : make_early_inc_range(block))
    if (auto *array = dyn_cast<AllocaInst>(&instruction); array && array->isStaticAlloca())
      array->moveBefore(block.begin());
}

class Splitter {
public:
  Splitter(Function &whole, bool hasMaskRegisters)
      : whole(whole), hasMaskRegisters(hasMaskRegisters), builder(whole.getContext()) {}

  void run() {
    EliminateUnreachableBlocks(whole);
    separateAllocations();
    for (BasicBlock *block : to_vector(make_pointer_range(drop_begin(whole))))
      cutEvery(longestPiece / 4, *block);
    movePieces(choosePieces());
    for (BasicBlock *block : moved)
      connect(*block);
    for (Function *piece : pieces)
      passValuesTo(*piece);
    passValuesTo(whole);
    frame->setAllocatedType(ArrayType::get(builder.getInt8Ty(), frameBytes));
    for (Function *piece : pieces)
      piece->addDereferenceableParamAttr(0, frameBytes);
  }

private:
  using Blocks = SmallVector<BasicBlock *>;

  /// The stack's arrays have to outlive each piece, so they alone stay in the function.
  void separateAllocations() {
    BasicBlock &head = whole.getEntryBlock();
    gatherAllocations(head);
    head.splitBasicBlock(head.getFirstNonPHIOrDbgOrAlloca());
    builder.SetInsertPoint(head.getTerminator());
    frame = builder.CreateAlloca(builder.getInt8Ty());
    frame->setAlignment(frameAlignment);
  }

  SmallVector<Blocks> choosePieces() const {
    DominatorTree dominators(whole);
    LoopInfo loops(dominators);
    SmallVector<Blocks> chosen(1);
    size_t length = 0;
    DenseSet<BasicBlock *> placed = {&whole.getEntryBlock()};
    // This order meets a loop's header before the loops within it.
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&whole)) {
      if (placed.contains(block))
        continue;
      ArrayRef<BasicBlock *> unit = block;
      if (loops.isLoopHeader(block))
        if (ArrayRef<BasicBlock *> loop = loops.getLoopFor(block)->getBlocks();
            loop.size() <= longestPiece && lengthOf(loop) <= longestPiece)
          unit = loop;
      size_t added = lengthOf(unit);
      if (length != 0 && length + added > longestPiece) {
        chosen.emplace_back();
        length = 0;
      }
      length += added;
      append_range(chosen.back(), unit);
      placed.insert_range(unit);
    }
    return chosen;
  }

  /// Each piece takes the frame, and the number of the block to start at.
  void movePieces(ArrayRef<Blocks> chosen) {
    auto *type = FunctionType::get(whole.getReturnType(),
                                   {builder.getPtrTy(), builder.getInt32Ty()}, /*isVarArg=*/false);
    for (const Blocks &blocks : chosen) {
      Function *piece = pieces.emplace_back(
          Function::Create(type, Function::InternalLinkage,
                           whole.getName() + "." + Twine(pieces.size()), whole.getParent()));
      piece->addFnAttrs(AttrBuilder(whole.getContext(), whole.getAttributes().getFnAttrs()));
      piece->addParamAttr(0, Attribute::NoAlias);
      piece->addParamAttr(0, Attribute::getWithAlignment(whole.getContext(), frameAlignment));
      BasicBlock *start = addBlock(*piece), *never = addBlock(*piece);
      builder.CreateUnreachable();
      builder.SetInsertPoint(start);
      builder.CreateSwitch(piece->getArg(1), never);
      for (BasicBlock *block : blocks) {
        piece->splice(piece->end(), &whole, block->getIterator());
        moved.push_back(block);
      }
    }
  }

  /// Turns the branches that reach `target` from other pieces into calls.
  void connect(BasicBlock &target) {
    Function &piece = *target.getParent();
    MapVector<BasicBlock *, BasicBlock *> exits;
    for (BasicBlock *source : predecessors(&target))
      if (source->getParent() != &piece && !exits.contains(source))
        exits[source] = addBlock(*source->getParent());
    if (exits.empty())
      return;

    BasicBlock *entry = addBlock(piece);
    for (PHINode &phi : target.phis()) {
      uint64_t slot = addSlot(phi.getType());
      for (auto [source, value] : zip(phi.blocks(), phi.incoming_values()))
        if (BasicBlock *exit = exits.lookup(source)) {
          builder.SetInsertPoint(exit);
          store(value, slot);
        }
      phi.removeIncomingValueIf([&](unsigned n) { return exits.contains(phi.getIncomingBlock(n)); },
                                /*DeletePHIIfEmpty=*/false);
      builder.SetInsertPoint(entry);
      phi.addIncoming(load(phi.getType(), slot), entry);
    }
    builder.SetInsertPoint(entry);
    builder.CreateBr(&target);
    auto *entries = cast<SwitchInst>(piece.getEntryBlock().getTerminator());
    ConstantInt *number = builder.getInt32(entries->getNumCases());
    entries->addCase(number, entry);

    for (auto [source, exit] : exits) {
      source->getTerminator()->replaceSuccessorWith(&target, exit);
      builder.SetInsertPoint(exit);
      CallInst *call = builder.CreateCall(&piece, {frameHere(), number});
      if (exit->getParent() != &whole)
        call->setTailCallKind(CallInst::TCK_MustTail);
      builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
    }
  }

  /// A value comes from the frame wherever a path to its use may have left the piece that made it.
  void passValuesTo(Function &piece) {
    DominatorTree dominators(piece);
    SmallVector<Use *> uses;
    DenseMap<Value *, unsigned> foreignUses;
    for (Instruction &user : instructions(piece))
      for (Use &use : user.operands()) {
        auto *argument = dyn_cast<Argument>(use);
        auto *made = dyn_cast<Instruction>(use);
        bool isForeign =
            argument ? argument->getParent() != &piece : made && made->getFunction() != &piece;
        if (isForeign)
          ++foreignUses[use];
        if (isForeign || (made && !dominators.dominates(made, use)))
          uses.push_back(&use);
      }

    // A phi needs one value for all the edges from a block.
    DenseMap<std::pair<Instruction *, Value *>, Value *> loads;
    for (Use *use : uses) {
      auto *place = cast<Instruction>(use->getUser());
      if (auto *phi = dyn_cast<PHINode>(place))
        place = phi->getIncomingBlock(*use)->getTerminator();
      Value *value = use->get();
      // It cannot change while this piece runs, and LLVM is slow to merge so many loads.
      constexpr unsigned mostLoads = 8;
      if (foreignUses.lookup(value) > mostLoads)
        place = piece.getEntryBlock().getTerminator();
      Value *&loaded = loads[{place, value}];
      if (!loaded) {
        uint64_t slot = slotOf(value);
        builder.SetInsertPoint(place);
        loaded = load(value->getType(), slot);
      }
      use->set(loaded);
    }
  }

  /// The first call for a value stores it, as soon as it is made.
  uint64_t slotOf(Value *value) {
    auto [found, isNew] = slots.try_emplace(value);
    if (isNew) {
      found->second = addSlot(value->getType());
      auto *made = dyn_cast<Instruction>(value);
      if (made && made->getFunction() != &whole)
        builder.SetInsertPoint(*made->getInsertionPointAfterDef());
      else
        builder.SetInsertPoint(whole.getEntryBlock().getTerminator());
      store(value, found->second);
    }
    return found->second;
  }

  /// A mask that lives in vector registers would take many instructions to pack into bits.
  Type *storedTypeOf(Type *type) const {
    unsigned bits = hasMaskRegisters ? 0 : sarek::laneBitsOfMask(type);
    return bits == 0 ? type : type->getWithNewBitWidth(bits);
  }

  Align alignmentOf(Type *type) const {
    return std::min(whole.getDataLayout().getPrefTypeAlign(storedTypeOf(type)), frameAlignment);
  }

  uint64_t addSlot(Type *type) {
    uint64_t slot = alignTo(frameBytes, alignmentOf(type));
    frameBytes = slot + whole.getDataLayout().getTypeAllocSize(storedTypeOf(type));
    return slot;
  }

  Value *frameHere() const {
    Function *here = builder.GetInsertBlock()->getParent();
    return here == &whole ? cast<Value>(frame) : here->getArg(0);
  }

  Value *addressOf(uint64_t slot) {
    return builder.CreateInBoundsPtrAdd(frameHere(), builder.getInt64(slot));
  }

  void store(Value *value, uint64_t slot) {
    Type *type = value->getType();
    Value *stored = builder.CreateSExt(value, storedTypeOf(type));
    builder.CreateAlignedStore(stored, addressOf(slot), alignmentOf(type));
  }

  Value *load(Type *type, uint64_t slot) {
    Value *stored =
        builder.CreateAlignedLoad(storedTypeOf(type), addressOf(slot), alignmentOf(type));
    return stored->getType() == type ? stored : builder.CreateIsNeg(stored);
  }

  /// The builder goes on in the new block.
  BasicBlock *addBlock(Function &function) {
    builder.SetInsertPoint(BasicBlock::Create(whole.getContext(), "", &function));
    return builder.GetInsertBlock();
  }

  Function &whole;
  bool hasMaskRegisters;
  IRBuilder<> builder;
  SmallVector<Function *> pieces;
  Blocks moved;
  AllocaInst *frame = nullptr;
  uint64_t frameBytes = 0;
  DenseMap<Value *, uint64_t> slots;
};

/// Whether it ties memory to a part of the function, which a jump between pieces would free.
bool isScopedMemory(const Instruction &instruction) {
  const auto *array = dyn_cast<AllocaInst>(&instruction);
  return array ? !array->isStaticAlloca() : instruction.isLifetimeStartOrEnd();
}

} // namespace

bool sarek::splitLongBlocks(Module &module) {
  bool changed = false;
  for (Function &function : module)
    for (BasicBlock *block : to_vector(make_pointer_range(function)))
      if (block->size() > longestBlock) {
        gatherAllocations(*block);
        for (BasicBlock *part : cutEvery(longestPart, *block)) {
          // LLVM would join the parts again, but not one whose address is taken.
          BlockAddress::get(part);
          changed = true;
        }
      }
  return changed;
}

void sarek::splitLongFunctions(Module &module, bool hasMaskRegisters) {
  for (Function *function : to_vector(make_pointer_range(module))) {
    if (function->getInstructionCount() > longestFunction &&
        none_of(instructions(*function), isScopedMemory))
      Splitter(*function, hasMaskRegisters).run();
  }
}
