#include "Compiler/MixedModule.h"

#include "Conversion/LinalgToArrays/Companions.h"
#include "Dialect/Analysis/Holds.h"
#include "Dialect/Transforms/VerifySource.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/Types.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace sarek;

namespace {

using Ops = SetVector<Operation *>;

/// Which ops at the top of a module name which others.
class SymbolGraph {
public:
  explicit SymbolGraph(ModuleOp module);

  Ops withUsers(Ops ops) const { return closure(std::move(ops), users); }
  Ops withUsed(Ops ops) const { return closure(std::move(ops), used); }
  bool isUsedFrom(Operation *symbol, const Ops &ops) const {
    return llvm::any_of(users.lookup(symbol), [&](Operation *user) { return ops.contains(user); });
  }

private:
  using Edges = DenseMap<Operation *, SmallVector<Operation *>>;

  static Ops closure(Ops ops, const Edges &edges) {
    for (size_t next = 0; next < ops.size(); ++next)
      ops.insert_range(edges.lookup(ops[next]));
    return ops;
  }

  Edges users, used;
};

} // namespace

// Not SymbolTable::getSymbolUses, which gives up at an unregistered op that has a region.
SymbolGraph::SymbolGraph(ModuleOp module) {
  SymbolTable symbols(module);
  for (Operation &top : *module.getBody())
    top.walk<WalkOrder::PreOrder>([&](Operation *op) {
      op->getAttrDictionary().walk<WalkOrder::PreOrder>([&](SymbolRefAttr name) {
        if (Operation *symbol = symbols.lookup(name.getRootReference())) {
          users[symbol].push_back(&top);
          used[&top].push_back(symbol);
        }
        return WalkResult::skip();
      });
      return op->hasTrait<OpTrait::SymbolTable>() ? WalkResult::skip() : WalkResult::advance();
    });
}

static Ops topOps(ModuleOp module, function_ref<bool(Operation *)> wanted) {
  Ops ops;
  ops.insert_range(llvm::make_filter_range(llvm::make_pointer_range(*module.getBody()), wanted));
  return ops;
}

template <typename... Types>
static bool worksOn(Operation *function) {
  auto any = [](TypeRange types) { return llvm::any_of(types, llvm::IsaPred<Types...>); };
  return any(cast<FunctionOpInterface>(function).getArgumentTypes()) ||
         holds(function, [&](Operation *op) { return any(op->getResultTypes()); });
}

static bool isFunction(Operation *op) {
  return isa<func::FuncOp, KernelOp>(op) && !op->getRegion(0).empty();
}

static bool holdsSarekOp(Operation *op) {
  return isFunction(op) && holds(op, [](Operation *inner) {
           return isa_and_present<SarekDialect>(inner->getDialect());
         });
}

static bool isInLanguage(Operation *op) {
  if (op->getName().getDialectNamespace() == "linalg")
    return llvm::none_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>);
  return isSource(op) || isCompanion(op);
}

/// The ops that the pipeline may replace or erase.
static Ops findOwnPart(ModuleOp module, const SymbolGraph &graph) {
  Ops foreign = graph.withUsers(topOps(module, [](Operation *op) {
    return !isFunction(op) || holds(op, std::not_fn(isInLanguage));
  }));
  Ops own = topOps(module, holdsSarekOp);
  if (own.empty())
    own = topOps(module,
                 [&](Operation *op) { return !foreign.contains(op) && worksOn<TensorType>(op); });
  for (Operation *caller : graph.withUsers(own))
    if (!foreign.contains(caller))
      own.insert(caller);
  if (!foreign.empty())
    return own;

  // The module is all one program, but for functions of scalars that it only exports.
  return graph.withUsed(topOps(module, [&](Operation *op) {
    auto symbol = cast<SymbolOpInterface>(op);
    return own.empty() || own.contains(op) || symbol.isPrivate() || symbol.getName() == "main" ||
           worksOn<ShapedType, RecordType, VariantType>(op);
  }));
}

/// Makes `function` an entry, which is public and has no callers.
static void makeEntry(func::FuncOp function, SymbolTable &program) {
  function.setPublic();
  if (function.symbolKnownUseEmpty(program.getOp()))
    return;
  func::FuncOp copy = function.clone();
  copy.setPrivate();
  StringAttr name = program.insert(copy);
  (void)SymbolTable::replaceAllSymbolUses(function, name, program.getOp());
}

static bool isDeclaration(Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return function && function.isExternal();
}

/// Moves what `program` holds into `module`, in the place of the ops in `replaced`.
static LogicalResult merge(ModuleOp program, ModuleOp module, const Ops &replaced,
                           const Ops &calledFromOutside) {
  SymbolTable theirs(module), ours(program);
  Ops declared = calledFromOutside;
  SmallVector<std::pair<Operation *, Operation *>> places;
  Operation *place = replaced.back();
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(llvm::reverse(*program.getBody())))) {
    Operation *namesake = theirs.lookup(SymbolTable::getSymbolName(op));
    bool isReplacement = replaced.contains(namesake);
    if (isReplacement)
      place = namesake;
    if (calledFromOutside.contains(namesake)) {
      auto function = dyn_cast<func::FuncOp>(op), original = cast<func::FuncOp>(namesake);
      isReplacement = function && function.getFunctionType() == original.getFunctionType();
      if (isReplacement) {
        function.setVisibility(original.getVisibility());
        declared.remove(original);
      }
    }
    if (namesake && !isReplacement && isDeclaration(op)) {
      // A function of the runtime or of C has only the one name.
      if (namesake->getName() == op->getName() &&
          namesake->getAttr("function_type") == op->getAttr("function_type"))
        continue;
      return namesake->emitError() << "Sarek's code needs the name of this symbol, for a function "
                                   << "of type " << op->getAttr("function_type");
    }
    if (namesake && !isReplacement && failed(ours.renameToUnique(op, {&theirs})))
      return failure();
    places.emplace_back(op, place);
  }

  for (auto [op, before] : llvm::reverse(places))
    op->moveBefore(before);
  for (Operation *op : replaced) {
    if (!declared.contains(op)) {
      op->erase();
      continue;
    }
    cast<func::FuncOp>(op).eraseBody();
    cast<func::FuncOp>(op).setPrivate();
  }
  for (NamedAttribute attribute : program->getDiscardableAttrs())
    module->setAttr(attribute.getName(), attribute.getValue());
  return success();
}

LogicalResult sarek::transformOwnPart(ModuleOp module,
                                      function_ref<LogicalResult(ModuleOp)> transform) {
  SymbolGraph graph(module);
  Ops own = findOwnPart(module, graph);
  if (own.empty())
    return success();
  if (own.size() == module.getBody()->getOperations().size())
    return transform(module);

  // A helper that is not Sarek's is copied. It stays too, unless nothing else can reach it.
  Ops needed = graph.withUsed(own);
  Ops outside = topOps(module, [&](Operation *op) {
    return !own.contains(op) &&
           !(needed.contains(op) && isFunction(op) && cast<SymbolOpInterface>(op).isPrivate());
  });
  for (size_t count = 0; count != outside.size();) {
    count = outside.size();
    outside.insert_range(topOps(
        module, [&](Operation *op) { return !own.contains(op) && graph.isUsedFrom(op, outside); }));
  }

  OwningOpRef<ModuleOp> program = ModuleOp::create(module.getLoc());
  SymbolTable symbols(*program);
  Ops calledFromOutside;
  for (Operation *op : topOps(module, [&](Operation *op) { return needed.contains(op); })) {
    symbols.insert(op->clone());
    if (!own.contains(op) || !graph.isUsedFrom(op, outside))
      continue;
    if (!isa<func::FuncOp>(op))
      return op->emitError("a kernel may be named only by the functions that Sarek compiles");
    calledFromOutside.insert(op);
  }
  for (Operation *function : calledFromOutside)
    makeEntry(symbols.lookup<func::FuncOp>(SymbolTable::getSymbolName(function)), symbols);
  if (failed(transform(*program)))
    return failure();
  return merge(*program, module,
               topOps(module, [&](Operation *op) { return !outside.contains(op); }),
               calledFromOutside);
}
