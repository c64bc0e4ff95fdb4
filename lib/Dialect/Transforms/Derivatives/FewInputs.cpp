#include "Dialect/Transforms/Derivatives/FewInputs.h"

#include "Dialect/Analysis/Holds.h"
#include "Dialect/Analysis/Uses.h"
#include "Dialect/Transforms/Derivatives/Forward.h"
#include "Dialect/Transforms/Derivatives/Reverse.h"
#include "Dialect/Transforms/Derivatives/ScalarRules.h"
#include "Sarek/IR/DerivativeOps.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sarek;

bool sarek::hasFewInputs(Operation *op, const Activity &activity) {
  if (!isa<scf::ForOp, scf::WhileOp>(op) || !activity.hasAnyResultOf(op))
    return false;
  // As many tangents as cost about what the way back would. That of a while loop counts its trips
  // first, and inside a map has a tape of another length for each point.
  constexpr size_t mostForArrays = 2, mostForScalars = 4, mostForWhile = 8;
  size_t most = isa<scf::WhileOp>(op) ? mostForWhile : mostForScalars;
  if (llvm::any_of(op->getResultTypes(), isArray))
    most = mostForArrays;
  SetVector<Value> inputs = valuesUsedBy(op);
  inputs.remove_if([&](Value input) { return !activity.has(input); });
  return inputs.size() <= most &&
         llvm::all_of(inputs, [](Value input) { return isa<FloatType>(input.getType()); }) &&
         !holds(op, [&](Operation *inner) {
           return isa<CustomOp>(inner) && activity.hasAnyResultOf(inner);
         });
}

/// The sum of each seed times its tangent, over the axes that `at` has no index for.
static Value weigh(Emitter &e, Value seed, Value tangent, const Values &sizes, Values at) {
  if (at.size() < sizes.size())
    return sumOver(e, sizes[at.size()], [&](Scalar index) {
      return weigh(e, seed, tangent, sizes, concatenate(at, Values{index}));
    });
  if (!isArray(seed.getType()))
    return scale(e, seed, tangent, /*isSymmetric=*/true);
  Value factor = elementAt(e, seed, at);
  return scale(e, factor, elementAt(e, tangent, at), /*isSymmetric=*/true);
}

void Reverse::pullByTangents(Operation *loop) {
  Values inputs = llvm::filter_to_vector(valuesUsedBy(loop), isActive), seeds, outputs;
  for (Value result : loop->getResults())
    if (Value seed = takeSum(result)) {
      seeds.push_back(seed);
      outputs.push_back(result);
    }

  // Forward mode takes a block, whose arguments stand for the inputs.
  auto holder = Emitter(loop).make<DeriveOp>(TypeRange(), inputs, ValueRange(), false);
  Emitter before(holder);
  Block &body = holder.getRegion().emplaceBlock();
  Operation *end = Emitter(loop->getLoc(), &body, body.end()).make<YieldOp>(outputs);
  loop->moveBefore(end);
  for (Value input : inputs)
    replaceAllUsesInRegionWith(input, body.addArgument(input.getType(), input.getLoc()),
                               holder.getRegion());

  // Each push replaces the loop by a longer one, whose results take over all uses.
  for (auto [number, argument] : llvm::enumerate(body.getArguments())) {
    Values direction(inputs.size());
    direction[number] = before.constant(1, argument.getType());
    Activity along(holder, argument, end->getOperands());
    Value adjoint;
    for (auto [seed, tangent] : llvm::zip(seeds, pushForward(body, along, direction)))
      if (tangent) {
        Real share = Real(e, weigh(e, seed, tangent, sizesOf(e, tangent), {}))
                         .to(cast<FloatType>(argument.getType()));
        adjoint = adjoint ? Real(e, adjoint) + share : share;
      }
    add(inputs[number], adjoint);
  }
  moveBody(before, body, inputs);
  holder.erase();
}
