#include "Dialect/Transforms/Derivatives/Expand.h"

#include "Dialect/Builder/Checks.h"
#include "Dialect/Builder/Nests.h"
#include "Sarek/IR/AggregateOps.h"
#include "Sarek/IR/ArrayOps.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/DerivativeOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

/// On the call in the body of a `sarek.custom`, whose rules are taken care of.
static constexpr StringLiteral plainName = "sarek.plain";

static bool hasDerivative(Value value) { return holdsFloats(value.getType()); }
static Values withFloats(ValueRange values) {
  return llvm::filter_to_vector(values, hasDerivative);
}

/// `values`, with the next of `replacements` for each that holds floats.
static Values replaceFloats(ValueRange values, ValueRange replacements) {
  auto next = replacements.begin();
  return llvm::map_to_vector(values,
                             [&](Value value) { return hasDerivative(value) ? *next++ : value; });
}

static void fill(Emitter &e, Region &region, TypeRange arguments,
                 function_ref<Values(Values)> body) {
  OpBuilder::InsertionGuard guard(e);
  Block *block =
      e.createBlock(&region, {}, arguments, SmallVector<Location>(arguments.size(), e.getLoc()));
  e.make<YieldOp>(body(concatenate(block->getArguments())));
}

/// Runs `onCase` with the tag and the payload of `variant`.
static ValueRange match(Emitter &e, Value variant, TypeRange results,
                        function_ref<Values(unsigned, Values)> onCase) {
  auto type = cast<VariantType>(variant.getType());
  auto tags = llvm::to_vector(llvm::seq(static_cast<int32_t>(type.getNumCases())));
  auto op = e.make<MatchOp>(results, variant, tags, tags.size());
  for (int32_t tag : tags)
    fill(e, op.getBodies()[tag], type.getPayload(tag),
         [&](const Values &payload) { return onCase(tag, payload); });
  return op.getResults();
}

static Values fieldsOf(Emitter &e, Value record) {
  Values fields;
  for (auto [number, type] : llvm::enumerate(cast<RecordType>(record.getType()).getFieldTypes()))
    fields.push_back(e.make<GetOp>(type, record, number));
  return fields;
}

/// `derivative`, with zero for each integer in it.
static Value clearIntegers(Emitter &e, Value derivative) {
  Type type = derivative.getType();
  auto clearAll = [&](const Values &parts) {
    return llvm::map_to_vector(parts, [&](Value part) { return clearIntegers(e, part); });
  };
  if (isa<FloatType>(getElementTypeOrSelf(type)))
    return derivative;
  if (isArray(type))
    return tabulate(e, type, e.dims(derivative), [&](const Values &at) {
      return clearIntegers(e, elementAt(e, derivative, at));
    });
  if (isa<RecordType>(type))
    return e.make<MakeOp>(type, clearAll(fieldsOf(e, derivative)));
  if (isa<VariantType>(type))
    return match(e, derivative, type, [&](unsigned tag, const Values &payload) {
      return Values{e.make<ConstructOp>(type, tag, clearAll(payload))};
    })[0];
  return e.constant(0, type);
}

static bool holdsVariants(Type type) {
  auto record = dyn_cast<RecordType>(getElementTypeOrSelf(type));
  return record ? llvm::any_of(record.getFieldTypes(), holdsVariants)
                : isa<VariantType>(getElementTypeOrSelf(type)) && holdsFloats(type);
}

/// Asserts that each variant in `derivatives` has the case of its one of `values`.
static void assertSameCases(Emitter &e, ValueRange values, ValueRange derivatives) {
  for (auto [value, derivative] : llvm::zip_equal(values, derivatives)) {
    if (!holdsVariants(value.getType()))
      continue;
    if (isArray(value.getType())) {
      Values sizes = e.dims(value);
      for (auto [size, other] : llvm::zip(sizes, e.dims(derivative)))
        assertSameLength(e, size, other);
      auto compare = [&](const Values &at) {
        Value element = elementAt(e, value, at);
        assertSameCases(e, element, elementAt(e, derivative, at));
        return Values();
      };
      if (sizes.empty())
        compare({});
      else
        emitFused(e, sizes, {}, compare);
    } else if (isa<RecordType>(value.getType())) {
      Values fields = fieldsOf(e, value);
      assertSameCases(e, fields, fieldsOf(e, derivative));
    } else {
      match(e, value, {}, [&](unsigned tag, const Values &payload) {
        return match(e, derivative, {}, [&](unsigned otherTag, const Values &otherPayload) {
          if (tag == otherTag)
            assertSameCases(e, payload, otherPayload);
          else
            e.make<AssertOp>(e.constant(0, e.getI1Type()),
                             "a variant has case {}, but its derivative has case {}",
                             Values{e.index(tag), e.index(otherTag)});
          return Values();
        });
      });
    }
  }
}

/// The results of `function` and then the derivatives, as a `sarek.vjp` or a `sarek.jvp` gives
/// them. The function takes `inputs`.
static Values derive(Emitter &e, bool isReverse, ValueRange inputs, ValueRange seeds,
                     TypeRange results, function_ref<Values(Values)> function) {
  // The results that have seeds come first.
  SmallVector<size_t> order, rest;
  for (auto [number, type] : llvm::enumerate(results))
    (holdsFloats(type) ? order : rest).push_back(number);
  size_t floats = order.size();
  order.append(rest);
  auto types = llvm::map_to_vector(order, [&](size_t number) { return results[number]; });
  llvm::append_range(types, isReverse ? llvm::to_vector(inputs.getTypes())
                                      : llvm::filter_to_vector(results, holdsFloats));

  auto op = e.make<DeriveOp>(types, inputs, seeds, isReverse);
  fill(e, op.getRegion(), inputs.getTypes(), [&](const Values &arguments) {
    Values given = function(arguments);
    return llvm::map_to_vector(order, [&](size_t number) { return given[number]; });
  });
  assertSameCases(e, isReverse ? op.getResults().take_front(floats) : inputs, seeds);

  Values all(results.size());
  for (auto [number, result] : llvm::zip(order, op.getResults()))
    all[number] = result;
  for (Value derivative : op.getResults().drop_front(results.size()))
    all.push_back(clearIntegers(e, derivative));
  return all;
}

namespace {

class Expander {
public:
  Expander(Operation *op, SymbolTable &symbols) : e(op), symbols(symbols) {}

  template <typename Op>
  Values expand(Op op) {
    auto callee = symbols.lookup<func::FuncOp>(op.getCallee());
    return derive(e, std::is_same_v<Op, VjpOp>, withFloats(op.getArguments()), op.getSeeds(),
                  callee.getResultTypes(), [&](const Values &floats) {
                    return call(callee, replaceFloats(op.getArguments(), floats));
                  });
  }

  /// Each rule is null unless it is needed. With `transposes`, the one given for reverse mode is
  /// that of forward mode.
  Values expand(func::CallOp op, func::FuncOp jvp, func::FuncOp vjp, bool transposes) {
    auto custom = e.make<CustomOp>(op.getResultTypes(), op.getOperands());
    fill(e, custom.getBody(), op.getOperandTypes(), [&](const Values &arguments) {
      return call(symbols.lookup<func::FuncOp>(op.getCallee()), arguments);
    });
    calls.back()->setAttr(plainName, e.getUnitAttr());
    if (jvp)
      fillRule(custom, custom.getJvp(), jvp, false);
    if (vjp)
      fillRule(custom, custom.getVjp(), vjp, transposes);
    return custom.getResults();
  }

  SmallVector<Operation *> calls;

private:
  Values call(func::FuncOp function, ValueRange arguments) {
    calls.push_back(e.make<func::CallOp>(function, arguments));
    return calls.back()->getResults();
  }

  void fillRule(CustomOp custom, Region &region, func::FuncOp rule, bool transposes) {
    bool isReverse = &region == &custom.getVjp();
    ValueRange inputs = custom.getInputs(), results = custom.getResults();
    Values like = concatenate(inputs, results, isReverse ? results : inputs);
    fill(e, region, ValueRange(like).getTypes(), [&](const Values &arguments) {
      ValueRange known = ValueRange(arguments).take_front(inputs.size() + results.size());
      ValueRange targets =
          isReverse ? known.take_front(inputs.size()) : known.take_back(results.size());
      Values seeds, derivatives, floats = withFloats(targets);
      for (Value seed : withFloats(ValueRange(arguments).drop_front(known.size())))
        seeds.push_back(clearIntegers(e, seed));
      auto apply = [&](const Values &given) { return call(rule, concatenate(known, given)); };
      // A rule is linear in its seeds, so it has the same derivative at any point.
      derivatives =
          transposes ? derive(e, true, floats, seeds, rule.getResultTypes(), apply) : apply(seeds);
      ValueRange last = ValueRange(derivatives).take_back(floats.size());
      assertSameCases(e, floats, last);
      return replaceFloats(targets, last);
    });
  }

  Emitter e;
  SymbolTable &symbols;
};

} // namespace

/// The function that `attribute` of `function` names, or null if there is no such attribute.
static FailureOr<func::FuncOp> findRule(func::FuncOp function, StringRef attribute,
                                        SymbolTable &symbols) {
  if (!function->hasAttr(attribute))
    return func::FuncOp();
  auto name = function->getAttrOfType<FlatSymbolRefAttr>(attribute);
  auto rule = name ? symbols.lookup<func::FuncOp>(name.getValue()) : nullptr;
  if (!rule || rule.isExternal())
    return emitError(function.getLoc())
           << "expected '" << attribute << "' to name a function that has a body";

  ArrayRef<Type> seeded = function.getArgumentTypes(), derived = function.getResultTypes();
  auto arguments = llvm::to_vector(llvm::concat<const Type>(seeded, derived));
  if (attribute == vjpRuleName)
    std::swap(seeded, derived);
  llvm::copy_if(seeded, std::back_inserter(arguments), holdsFloats);
  auto expected = FunctionType::get(function.getContext(), arguments,
                                    llvm::filter_to_vector(derived, holdsFloats));
  if (rule.getFunctionType() != expected)
    return emitError(rule.getLoc())
           << "as the '" << attribute << "' of @" << function.getName() << ", " << name
           << " must have the type " << expected << ", but has " << rule.getFunctionType();
  return rule;
}

/// Whether each derivative that will be taken of `op` is in reverse mode, from the outermost in.
static SmallVector<bool> modesAround(Operation *op) {
  Operation *parent = op->getParentOp();
  if (!parent)
    return {};
  SmallVector<bool> modes = modesAround(parent);
  if (auto derivative = dyn_cast<DeriveOp>(parent))
    modes.push_back(derivative.getReverse());
  // Only the derivatives around the one that applies a rule see inside it.
  if (auto custom = dyn_cast<CustomOp>(parent);
      custom && op->getParentRegion() != &custom.getBody())
    while (!modes.empty() && modes.pop_back_val() != (op->getParentRegion() == &custom.getVjp())) {
    }
  return modes;
}

static LogicalResult verifyDepth(Operation *op) {
  constexpr unsigned deepest = 256;
  unsigned depth = 0;
  for (Operation *around = op; around; around = around->getParentOp())
    depth += isa<DeriveOp, CustomOp>(around);
  if (depth <= deepest)
    return success();
  return emitError(op->getLoc()) << "derivatives nest more than " << deepest
                                 << " deep: a function may not take its own derivative";
}

FailureOr<SmallVector<Operation *>> sarek::expandDerivative(Operation *op, SymbolTable &symbols) {
  auto name = op->getAttrOfType<FlatSymbolRefAttr>("callee");
  auto callee = symbols.lookup<func::FuncOp>(name.getValue());
  if (callee.isExternal())
    return emitError(op->getLoc()) << name << " has no body";

  if (callee->isAncestor(op))
    return emitError(op->getLoc(), "a function may not take its own derivative");

  Expander expander(op, symbols);
  Values results;
  if (auto call = dyn_cast<func::CallOp>(op)) {
    FailureOr<func::FuncOp> jvp = findRule(callee, jvpRuleName, symbols);
    FailureOr<func::FuncOp> vjp = findRule(callee, vjpRuleName, symbols);
    if (failed(jvp) || failed(vjp))
      return failure();
    if ((!*jvp && !*vjp) || op->hasAttr(plainName))
      return expander.calls;
    SmallVector<bool> modes = modesAround(op);
    if (modes.empty())
      return expander.calls;
    func::FuncOp forward, reverse;
    if (llvm::is_contained(modes, false))
      forward = *jvp;
    if (llvm::is_contained(modes, true))
      reverse = *vjp ? *vjp : *jvp;
    results = expander.expand(call, forward, reverse, !*vjp);
  } else {
    results = isa<VjpOp>(op) ? expander.expand(cast<VjpOp>(op)) : expander.expand(cast<JvpOp>(op));
  }
  if (failed(verifyDepth(op)))
    return failure();
  op->replaceAllUsesWith(results);
  op->erase();
  return expander.calls;
}
