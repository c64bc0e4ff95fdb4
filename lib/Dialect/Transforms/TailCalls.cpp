#include "Dialect/Transforms/TailCalls.h"

#include "Dialect/Builder/Emitter.h"
#include "Dialect/Builder/Views.h"
#include "Sarek/IR/AggregateOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace sarek;

using func::CallOp;
using func::FuncOp;

namespace {

/// Functions that all reach one another through calls.
class Cycle {
public:
  explicit Cycle(SmallVector<FuncOp> functions) : functions(std::move(functions)) {
    for (FuncOp function : this->functions)
      numbers.try_emplace(function.getSymNameAttr(), numbers.size());
  }

  /// The number of the function that an op calls, if it is a call within the cycle.
  std::optional<unsigned> calleeOf(Operation *op) const {
    auto call = dyn_cast<CallOp>(op);
    auto found = call ? numbers.find(call.getCalleeAttr().getAttr()) : numbers.end();
    return found == numbers.end() ? std::nullopt : std::optional(found->second);
  }

  SmallVector<CallOp> callsIn(Operation *op) const {
    SmallVector<CallOp> calls;
    op->walk([&](CallOp call) {
      if (calleeOf(call))
        calls.push_back(call);
    });
    return calls;
  }

  std::string describe(unsigned caller, unsigned callee) const;

  const SmallVector<FuncOp> functions;

private:
  DenseMap<StringAttr, unsigned> numbers;
};

/// Where the loop's state holds each function's arguments, and the results. Values of one type
/// share slots, so an array that is passed along and then returned stays in one.
struct Slots {
  explicit Slots(const Cycle &cycle);

  SmallVector<Type> types;
  SmallVector<SmallVector<unsigned>> ofArguments;
  SmallVector<unsigned> ofResults;
  /// The slots that some call gives another value.
  llvm::BitVector varying;

private:
  SmallVector<unsigned> assign(TypeRange wanted, llvm::BitVector available);
};

} // namespace

/// The shortest cycle that starts with this call, as `@a -> @b -> @a`.
std::string Cycle::describe(unsigned caller, unsigned callee) const {
  llvm::MapVector<unsigned, unsigned> calledBy;
  calledBy[callee] = caller;
  for (unsigned next = 0; !calledBy.contains(caller); ++next) {
    unsigned from = calledBy.begin()[next].first;
    for (CallOp call : callsIn(functions[from]))
      calledBy.try_emplace(*calleeOf(call), from);
  }
  auto nameOf = [&](unsigned number) { return "@" + FuncOp(functions[number]).getName().str(); };
  std::string path = nameOf(caller);
  unsigned at = caller;
  do {
    at = calledBy[at];
    path.insert(0, nameOf(at) + " -> ");
  } while (at != caller);
  return path;
}

static MemRefType placeholderType(MemRefType type) {
  SmallVector<int64_t> shape(type.getShape());
  llvm::replace(shape, ShapedType::kDynamic, int64_t{1});
  return MemRefType::get(shape, type.getElementType(), AffineMap(), type.getMemorySpace());
}

/// A slot states no layout that its placeholder lacks.
static Type slotType(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer ||
      memref::CastOp::areCastCompatible(TypeRange(placeholderType(buffer)), TypeRange(type)))
    return type;
  SmallVector<int64_t> strides(buffer.getRank(), ShapedType::kDynamic);
  return MemRefType::Builder(buffer).setLayout(
      StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, strides));
}

SmallVector<unsigned> Slots::assign(TypeRange wanted, llvm::BitVector available) {
  SmallVector<unsigned> assigned;
  for (Type type : llvm::map_range(wanted, slotType)) {
    auto free = available.set_bits();
    auto slot = llvm::find_if(free, [&](unsigned candidate) { return types[candidate] == type; });
    if (slot == free.end()) {
      assigned.push_back(types.size());
      types.push_back(type);
    } else {
      assigned.push_back(*slot);
      available.reset(assigned.back());
    }
  }
  return assigned;
}

Slots::Slots(const Cycle &cycle) {
  for (FuncOp function : cycle.functions)
    ofArguments.push_back(assign(function.getArgumentTypes(), llvm::BitVector(types.size(), true)));

  varying.resize(types.size());
  for (auto [function, own] : llvm::zip(cycle.functions, ofArguments)) {
    DenseMap<unsigned, Value> held;
    for (auto [slot, argument] : llvm::zip(own, FuncOp(function).getArguments()))
      held[slot] = argument;
    for (CallOp call : cycle.callsIn(function))
      for (auto [slot, operand] : llvm::zip(ofArguments[*cycle.calleeOf(call)], call.getOperands()))
        if (held.lookup(slot) != operand)
          varying.set(slot);
  }
  // Results keep out of the other slots, which stay the same all through the loop.
  ofResults = assign(FuncOp(cycle.functions.front()).getResultTypes(), varying);
  varying.resize(types.size());
}

static bool isBranch(Operation *op) { return isa<scf::IfOp, scf::IndexSwitchOp, MatchOp>(op); }

static bool isInTailPosition(Operation *op) {
  Operation *end = op->getBlock()->getTerminator();
  if (op->getNextNode() != end || !llvm::equal(op->getResults(), end->getOperands()))
    return false;
  Operation *parent = op->getParentOp();
  return isa<func::ReturnOp>(end) || (isBranch(parent) && isInTailPosition(parent));
}

/// The memrefs that may be views of an array that lives only as long as one call of the function.
static SetVector<Value> viewsOfLocalArrays(FuncOp function) {
  SetVector<Value> views;
  function.walk([&](memref::AllocaOp array) { views.insert(array); });
  auto add = [&](ValueRange values) {
    views.insert_range(
        llvm::make_filter_range(values, [](Value v) { return isa<MemRefType>(v.getType()); }));
  };
  for (unsigned next = 0; next < views.size(); ++next) {
    for (Operation *user : views[next].getUsers()) {
      Operation *passer = user->hasTrait<OpTrait::IsTerminator>() ? user->getParentOp() : user;
      add(passer->getResults());
      if (passer != function)
        for (Region &region : passer->getRegions())
          add(region.getArguments());
    }
  }
  return views;
}

/// This step runs before the source is verified, so it may meet what the language lacks.
static bool canBecomeLoop(Operation *op, ModuleOp module) {
  auto function = dyn_cast<FuncOp>(op);
  auto hasPlaceholder = [](Type type) {
    auto buffer = dyn_cast<MemRefType>(type);
    return isElement(type) || isArray(type) || (buffer && buffer.isStrided());
  };
  return function && op->getParentOp() == module && function.getBody().hasOneBlock() &&
         llvm::all_of(function.getArgumentTypes(), hasPlaceholder) &&
         llvm::all_of(function.getResultTypes(), hasPlaceholder);
}

static LogicalResult verifyOnlyTailCalls(const Cycle &cycle) {
  for (auto [caller, function] : llvm::enumerate(cycle.functions)) {
    SetVector<Value> local = viewsOfLocalArrays(function);
    for (CallOp call : cycle.callsIn(function)) {
      StringRef reason;
      if (!isInTailPosition(call))
        reason = "it must come last in its function, which returns its results as they are";
      else if (llvm::any_of(call.getOperands(), [&](Value v) { return local.contains(v); }))
        reason = "it passes on a 'memref.alloca', which the caller would have to keep";
      if (!reason.empty())
        return emitError(call.getLoc())
               << "recursion (" << cycle.describe(caller, *cycle.calleeOf(call))
               << ") needs a tail call: " << reason;
    }
  }
  return success();
}

static Value placeholderBuffer(Emitter &e, MemRefType type) {
  MemRefType own = placeholderType(type);
  return castTo(
      e, own.getMemorySpace() ? Value(e.make<SharedOp>(own)) : Value(e.make<memref::AllocaOp>(own)),
      type);
}

/// A value for a slot that nothing reads before it is written.
static Value placeholder(Emitter &e, Type type) {
  auto each = [&](ArrayRef<Type> types) {
    return llvm::map_to_vector(types, [&](Type part) { return placeholder(e, part); });
  };
  if (auto record = dyn_cast<RecordType>(type))
    return e.make<MakeOp>(record, each(record.getFieldTypes()));
  if (auto variant = dyn_cast<VariantType>(type))
    return e.make<ConstructOp>(variant, 0U, each(variant.getPayload(0)));
  if (auto array = dyn_cast<RankedTensorType>(type))
    return e.make<tensor::EmptyOp>(array, Values(array.getNumDynamicDims(), e.index(0)));
  if (auto buffer = dyn_cast<MemRefType>(type))
    return placeholderBuffer(e, buffer);
  return e.constant(0, type);
}

namespace {

/// The loop's state is the number of the function that runs next, or `done`, and then the slots.
class LoopBuilder {
public:
  LoopBuilder(const Cycle &cycle) : cycle(cycle), slots(cycle) {}

  /// Moves the bodies of the cycle's functions into a new function, which they then call.
  void build(SymbolTable &symbols);

private:
  static constexpr int64_t done = -1;

  Values runOneFunction(Emitter &e, ValueRange state);
  void endWithNextState(Block &block, ValueRange held);
  Operation *branchToNextState(Operation *branch, ValueRange held);
  void callLoop(unsigned number, FuncOp loop);

  const Cycle &cycle;
  Slots slots;
  SmallVector<Type> stateTypes;
};

} // namespace

/// Makes a block in tail position yield the next state in place of the function's results.
void LoopBuilder::endWithNextState(Block &block, ValueRange held) {
  Operation *end = block.getTerminator(), *last = end->getPrevNode();
  bool recurses = last && !cycle.callsIn(last).empty();
  Emitter e(end);
  auto stateOf = [&](int64_t next, ArrayRef<unsigned> places, ValueRange values) {
    Values state = concatenate(Values{e.constant(next, e.getI32Type())}, held);
    // An array that was kept although it is dead could not be updated in place.
    for (unsigned slot : slots.varying.set_bits())
      if (isa<TensorType>(slots.types[slot]) && !llvm::is_contained(places, slot))
        state[1 + slot] = placeholder(e, slots.types[slot]);
    for (auto [slot, value] : llvm::zip_equal(places, values))
      state[1 + slot] = castTo(e, value, slots.types[slot]);
    return state;
  };

  if (!recurses)
    return end->setOperands(stateOf(done, slots.ofResults, end->getOperands()));
  if (std::optional<unsigned> callee = cycle.calleeOf(last))
    end->setOperands(stateOf(*callee, slots.ofArguments[*callee], last->getOperands()));
  else
    end->setOperands(branchToNextState(last, held)->getResults());
  last->erase();
}

Operation *LoopBuilder::branchToNextState(Operation *branch, ValueRange held) {
  Emitter e(branch);
  OperationState copy(branch->getLoc(), branch->getName(), branch->getOperands(), stateTypes,
                      branch->getAttrs());
  for (Region &region : branch->getRegions()) {
    // Only an `scf.if` with no results can lack a side.
    if (region.empty())
      scf::IfOp::ensureTerminator(region, e, branch->getLoc());
    endWithNextState(region.front(), held);
    copy.addRegion()->takeBody(region);
  }
  return e.create(copy);
}

static Values readSlots(Emitter &e, ValueRange held, ArrayRef<unsigned> places, TypeRange types) {
  Values values;
  for (auto [slot, type] : llvm::zip_equal(places, types))
    values.push_back(castTo(e, held[slot], type));
  return values;
}

Values LoopBuilder::runOneFunction(Emitter &e, ValueRange state) {
  ValueRange held = state.drop_front();
  auto run = [&](unsigned number) {
    Block &body = FuncOp(cycle.functions[number]).front();
    endWithNextState(body, held);
    return e.inlineBlock(body,
                         readSlots(e, held, slots.ofArguments[number], body.getArgumentTypes()));
  };
  unsigned count = cycle.functions.size();
  if (count == 1)
    return run(0);

  auto cases = llvm::to_vector(llvm::seq<int64_t>(1, count));
  auto choice = e.make<scf::IndexSwitchOp>(stateTypes, e(state[0]).signedTo(e.getIndexType()),
                                           cases, cases.size());
  OpBuilder::InsertionGuard guard(e);
  // The default region comes first.
  for (auto [number, region] : llvm::enumerate(choice->getRegions())) {
    e.createBlock(&region);
    e.make<scf::YieldOp>(run(number));
  }
  return choice.getResults();
}

void LoopBuilder::callLoop(unsigned number, FuncOp loop) {
  FuncOp function = cycle.functions[number];
  Block &body = function.front();
  body.clear();
  Emitter e(function.getLoc(), &body, body.end());
  Values held(slots.types.size());
  for (auto [slot, argument] : llvm::zip(slots.ofArguments[number], body.getArguments()))
    held[slot] = castTo(e, argument, slots.types[slot]);
  for (auto [type, value] : llvm::zip(slots.types, held)) {
    if (value)
      continue;
    // Any buffer of the type will do, and costs nothing.
    const auto *alike = llvm::find(function.getArgumentTypes(), type);
    value = isa<MemRefType>(type) && alike != function.getArgumentTypes().end()
                ? body.getArgument(alike - function.getArgumentTypes().begin())
                : placeholder(e, type);
  }
  auto call = e.make<CallOp>(loop, concatenate(Values{e.constant(number, e.getI32Type())}, held));
  e.make<func::ReturnOp>(call.getResults());
}

void LoopBuilder::build(SymbolTable &symbols) {
  FuncOp first = cycle.functions.front();
  Emitter e(first);
  stateTypes = {e.getI32Type()};
  llvm::append_range(stateTypes, slots.types);

  auto loop = e.make<FuncOp>((first.getName() + ".loop").str(),
                             e.getFunctionType(stateTypes, first.getResultTypes()));
  loop.setPrivate();
  symbols.insert(loop);
  e.setInsertionPointToEnd(loop.addEntryBlock());
  auto repeat = e.make<scf::WhileOp>(stateTypes, loop.getArguments(), nullptr, nullptr);
  e.make<func::ReturnOp>(
      readSlots(e, repeat.getResults().drop_front(), slots.ofResults, first.getResultTypes()));

  e.setInsertionPointToEnd(repeat.getBeforeBody());
  Values next = runOneFunction(e, repeat.getBeforeArguments());
  Value finished = e.constant(done, e.getI32Type());
  e.make<scf::ConditionOp>(e.make<arith::CmpIOp>(arith::CmpIPredicate::ne, next[0], finished),
                           next);
  e.setInsertionPointToEnd(repeat.getAfterBody());
  e.make<scf::YieldOp>(repeat.getAfterArguments());

  for (unsigned number = 0; number < cycle.functions.size(); ++number)
    callLoop(number, loop);
}

LogicalResult sarek::lowerTailCalls(ModuleOp module) {
  module.getContext()->loadDialect<SarekDialect, scf::SCFDialect>();
  SmallVector<Cycle, 0> cycles;
  const CallGraph graph(module);
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle())
      continue;
    SmallVector<FuncOp> functions;
    for (const CallGraphNode *node : *component) {
      Operation *function = node->getCallableRegion()->getParentOp();
      if (!canBecomeLoop(function, module))
        return emitError(function->getLoc(),
                         "expected a recursive function to be a top-level 'func.func' with one "
                         "block, over scalars, aggregates and ranked arrays");
      functions.push_back(cast<FuncOp>(function));
    }
    llvm::sort(functions, [](FuncOp a, FuncOp b) { return a->isBeforeInBlock(b); });
    if (failed(verifyOnlyTailCalls(cycles.emplace_back(functions))))
      return failure();
  }

  SymbolTable symbols(module);
  for (const Cycle &cycle : cycles)
    LoopBuilder(cycle).build(symbols);
  return success();
}
