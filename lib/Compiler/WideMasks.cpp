#include "Compiler/WideMasks.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

unsigned sarek::laneBitsOfMask(Type *type) {
  auto *lanes = dyn_cast<FixedVectorType>(type);
  if (!lanes || !lanes->getElementType()->isIntegerTy(1))
    return 0;
  // More lanes than this belong to narrow elements, whose masks are best left narrow.
  return lanes->getNumElements() <= 16 ? 32 : 8;
}

static bool isMask(Type *type) { return sarek::laneBitsOfMask(type) == 32; }

static Type *wideTypeOf(Value *mask) { return mask->getType()->getWithNewBitWidth(32); }

/// The element widths of the comparisons behind `mask`. Each is a power of two, and so one bit.
static unsigned comparedWidths(Value *mask, unsigned depth = 4) {
  if (auto *comparison = dyn_cast<CmpInst>(mask))
    return comparison->getOperand(0)->getType()->getScalarSizeInBits();
  unsigned widths = 0;
  if (isa<BinaryOperator, SelectInst>(mask) && depth > 0)
    for (Value *operand : cast<User>(mask)->operands())
      widths |= comparedWidths(operand, depth - 1);
  return widths;
}

namespace {

class Widening {
public:
  explicit Widening(Function &function) : builder(function.getContext()) {
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
      for (Instruction &instruction : *block)
        if (isMask(instruction.getType()))
          masks.push_back(&instruction);
  }

  void run() {
    for (Instruction *mask : masks)
      widenIfItPays(mask);
    for (Instruction *mask : masks)
      if (auto *phi = dyn_cast<PHINode>(mask))
        for (auto [value, from] : zip_equal(phi->incoming_values(), phi->blocks()))
          cast<PHINode>(wide(phi))->addIncoming(wide(value), from);
    for (auto [mask, wide] : widened)
      narrowAtUses(mask, wide);
    for (auto [mask, wide] : widened)
      if (isReplaced(mask))
        mask->replaceAllUsesWith(PoisonValue::get(mask->getType()));
    for (auto [mask, wide] : widened)
      if (isReplaced(mask))
        cast<Instruction>(mask)->eraseFromParent();
  }

private:
  static bool isLogic(Value *mask) {
    return isa<SelectInst>(mask) ||
           (isa<BinaryOperator>(mask) && cast<BinaryOperator>(mask)->isBitwiseLogicOp());
  }

  /// The others are the sources of their wide forms.
  bool isReplaced(Value *mask) const {
    return widened.contains(mask) && (isa<PHINode>(mask) || isLogic(mask));
  }

  void widenIfItPays(Instruction *mask) {
    bool leavesBlock = any_of(mask->users(), [&](User *user) {
      return isa<PHINode>(user) || cast<Instruction>(user)->getParent() != mask->getParent();
    });
    bool joinsWide = isLogic(mask) && any_of(mask->operands(), [&](Value *operand) {
                       return widened.contains(operand);
                     });
    bool joinsWidths = isLogic(mask) && comparedWidths(mask) == (32 | 64);
    if (!isa<PHINode>(mask) && !leavesBlock && !joinsWide && !joinsWidths)
      return;
    builder.SetInsertPoint(isa<PHINode>(mask) ? mask : mask->getNextNode());
    Value *wide = isa<PHINode>(mask) ? builder.CreatePHI(wideTypeOf(mask), 2) : emitWide(mask);
    widened[mask] = wide;
  }

  Value *wide(Value *mask) {
    Value *known = widened.lookup(mask);
    if (known || !isLogic(mask))
      return known ? known : emitWide(mask);
    // Logic that feeds a wide mask is widened once, where it stands.
    IRBuilder<>::InsertPointGuard guard(builder);
    builder.SetInsertPoint(cast<Instruction>(mask));
    known = emitWide(mask);
    return widened[mask] = known;
  }

  Value *emitWide(Value *mask) {
    if (auto *choice = dyn_cast<SelectInst>(mask)) {
      Value *condition = choice->getCondition();
      Value *then = wide(choice->getTrueValue()), *otherwise = wide(choice->getFalseValue());
      if (!isMask(condition->getType()))
        return builder.CreateSelect(condition, then, otherwise);
      // A lane that is not chosen may be poison, which logic would spread.
      condition = wide(condition);
      if (match(choice, m_LogicalAnd()))
        return builder.CreateAnd(condition, builder.CreateFreeze(then));
      if (match(choice, m_LogicalOr()))
        return builder.CreateOr(condition, builder.CreateFreeze(otherwise));
      return builder.CreateOr(
          builder.CreateAnd(condition, builder.CreateFreeze(then)),
          builder.CreateAnd(builder.CreateNot(condition), builder.CreateFreeze(otherwise)));
    }
    if (auto *logic = dyn_cast<BinaryOperator>(mask); logic && isLogic(logic)) {
      Value *left = wide(logic->getOperand(0));
      return builder.CreateBinOp(logic->getOpcode(), left, wide(logic->getOperand(1)));
    }
    if (Value *bit = getSplatValue(mask))
      return builder.CreateVectorSplat(cast<VectorType>(mask->getType())->getElementCount(),
                                       builder.CreateSExt(bit, builder.getInt32Ty()));
    Value *extended = builder.CreateSExt(mask, wideTypeOf(mask));
    extensions.insert(extended);
    return extended;
  }

  void narrowAtUses(Value *mask, Value *wide) {
    for (Use &use : make_early_inc_range(mask->uses())) {
      auto *user = cast<Instruction>(use.getUser());
      bool isBeside =
          !isReplaced(mask) && user->getParent() == cast<Instruction>(mask)->getParent();
      if (isReplaced(user) || extensions.contains(user) || isBeside)
        continue;
      builder.SetInsertPoint(user);
      use.set(builder.CreateIsNeg(wide));
    }
  }

  IRBuilder<> builder;
  SmallVector<Instruction *> masks;
  MapVector<Value *, Value *> widened;
  DenseSet<Value *> extensions;
};

} // namespace

void sarek::widenMasks(Module &module) {
  for (Function &function : module)
    if (!function.isDeclaration()) {
      EliminateUnreachableBlocks(function);
      Widening(function).run();
    }
}
