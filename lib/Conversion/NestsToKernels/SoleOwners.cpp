#include "Conversion/NestsToKernels/SoleOwners.h"

#include "Sarek/IR/BufferOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace sarek;

bool sarek::isView(Operation *op) {
  return isa_and_present<memref::CastOp, memref::ReinterpretCastOp>(op);
}

static bool isAccess(Operation *op) {
  return isa<memref::LoadOp, memref::StoreOp, memref::DimOp>(op) ||
         (isView(op) && isOnlyAccessed(op->getResult(0)));
}

bool sarek::isOnlyAccessed(Value buffer) { return llvm::all_of(buffer.getUsers(), isAccess); }

/// Adds the ops of `block` that need the elements of `buffer`, or hold one that does.
static void findUsers(Value buffer, Block &block, SmallVectorImpl<Operation *> &users) {
  for (Operation *user : buffer.getUsers())
    if (isView(user) && isAccess(user))
      findUsers(user->getResult(0), block, users);
    else if (Operation *top = block.findAncestorOpInBlock(*user); top && !isa<memref::DimOp>(user))
      users.push_back(top);
}

/// The op that hands `buffer` on, if all other uses in `block` are accesses before or inside it.
static Operation *heirOf(Value buffer, Block &block) {
  Operation *heir = nullptr;
  for (Operation *user : buffer.getUsers())
    if (Operation *top = isAccess(user) ? nullptr : block.findAncestorOpInBlock(*user)) {
      if (heir && heir != top)
        return nullptr;
      heir = top;
    }
  SmallVector<Operation *> users;
  findUsers(buffer, block, users);
  // Only the sides of a branch are followed further.
  auto isLate = [&](Operation *user) { return heir->isBeforeInBlock(user); };
  return heir && llvm::none_of(users, isLate) &&
                 (isa<scf::IfOp>(heir) || llvm::count(users, heir) == 1)
             ? heir
             : nullptr;
}

namespace {

/// Follows one buffer for as long as it has one name at a time.
class Succession {
public:
  /// Gives the operand by which the buffer leaves `block`, or -1.
  int follow(Value buffer, Block &block) {
    while (Operation *heir = buffer ? heirOf(buffer, block) : nullptr) {
      int operand = std::distance(heir->operand_begin(), llvm::find(heir->getOperands(), buffer));
      if (heir == block.getTerminator())
        return operand;
      size_t known = links.size();
      buffer = through(heir, buffer, operand);
      if (!buffer)
        links.truncate(known);
    }
    return -1;
  }

  void shortCircuit() {
    // A link that has gone leaves the later ones with the value that it was given.
    for (const Link &link : llvm::reverse(links))
      bypass(link);
  }

private:
  /// `op` is given `buffer`, as `operand` if it is a loop, and gives it back as `result`.
  struct Link {
    Operation *op;
    Value buffer;
    int operand, result;
  };

  static scf::IfOp copyIfShared(TakeOp take) {
    for (Operation *user : take->getUsers())
      if (isa<IsSharedOp>(user))
        return cast<scf::IfOp>(*user->user_begin());
    llvm_unreachable("a buffer is taken in order to be tested");
  }

  /// The next name of `buffer`, or null.
  Value through(Operation *op, Value buffer, int operand) {
    if (isa<memref::CastOp>(op))
      return op->getResult(0);
    size_t link = links.size();
    links.push_back({op, buffer, operand, -1});
    if (auto take = dyn_cast<TakeOp>(op))
      return copyIfShared(take).getResult(0);

    int result = -1, back = -1;
    if (auto branch = dyn_cast<scf::IfOp>(op); branch && op->getNumResults() != 0) {
      result = follow(buffer, *branch.thenBlock());
      back = follow(buffer, *branch.elseBlock());
    } else if (auto loop = dyn_cast<scf::ForOp>(op); loop && isOperand(op, operand)) {
      result = operand - loop.getNumControlOperands();
      back = follow(loop.getRegionIterArg(result), *loop.getBody());
    } else if (auto repeat = dyn_cast<scf::WhileOp>(op); repeat && isOperand(op, operand)) {
      result = follow(repeat.getBeforeArguments()[operand], *repeat.getBeforeBody()) - 1;
      if (result >= 0 &&
          follow(repeat.getAfterArguments()[result], *repeat.getAfterBody()) == operand)
        back = result;
    }
    links[link].result = result;
    // The buffer will stand for the result, whose type a cast on the way may have changed.
    return result >= 0 && result == back && op->getResult(result).getType() == buffer.getType()
               ? op->getResult(result)
               : Value();
  }

  static bool isOperand(Operation *op, int number) {
    return std::cmp_less(number, op->getNumOperands());
  }

  static void bypass(Link link) {
    auto [op, buffer, operand, result] = link;
    if (auto take = dyn_cast<TakeOp>(op)) {
      scf::IfOp copy = copyIfShared(take);
      Operation *test = copy.getCondition().getDefiningOp();
      copy.getResult(0).replaceAllUsesWith(buffer);
      take->getResult(0).replaceAllUsesWith(buffer);
      for (Operation *dead : {copy.getOperation(), test, op})
        dead->erase();
      return;
    }
    auto dropArgument = [&](Block &block, int number) {
      block.getArgument(number).replaceAllUsesWith(buffer);
      block.eraseArgument(number);
    };
    Block &first = op->getRegion(0).front();
    if (isa<scf::WhileOp>(op)) {
      Block &after = op->getRegion(1).front();
      first.back().eraseOperand(result + 1);
      after.back().eraseOperand(operand);
      dropArgument(first, operand);
      dropArgument(after, result);
    } else {
      for (Region &region : op->getRegions())
        region.front().back().eraseOperand(result);
      if (isa<scf::ForOp>(op))
        dropArgument(first, result + 1);
    }
    if (!isa<scf::IfOp>(op))
      op->eraseOperand(operand);
    op->getResult(result).replaceAllUsesWith(buffer);
    IRRewriter(op).eraseOpResults(op, BitVector(op->getNumResults()).set(result));
  }

  /// An op comes before those inside it and those after it.
  SmallVector<Link> links;
};

} // namespace

void sarek::keepSoleOwnersInPlace(Operation *scope) {
  SmallVector<AllocOp> buffers;
  scope->walk([&](AllocOp buffer) {
    // The copy that an update may make goes when its test does.
    auto branch = dyn_cast<scf::IfOp>(buffer->getParentOp());
    if (!branch || !branch.getCondition().getDefiningOp<IsSharedOp>())
      buffers.push_back(buffer);
  });
  for (AllocOp buffer : buffers) {
    Succession succession;
    succession.follow(buffer, *buffer->getBlock());
    succession.shortCircuit();
  }
}
