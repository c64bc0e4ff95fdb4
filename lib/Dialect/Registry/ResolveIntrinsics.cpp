#include "Dialect/Registry/ResolveIntrinsics.h"

#include "Dialect/Builder/Emitter.h"
#include "Dialect/IR/Body.h"
#include "Dialect/Registry/Library.h"
#include "Dialect/Registry/Names.h"
#include "Dialect/Registry/Overloads.h"
#include "Sarek/IR/ArrayOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

namespace {

/// The list of what is left to do grows as ops are emitted and functions are copied.
class Resolver : OpBuilder::Listener {
public:
  Resolver(ModuleOp module, Platform platform) : symbols(module), platform(platform) {
    module.walk([&](IntrinsicOp op) { pending.push_back({op, 0}); });
  }

  LogicalResult run();

private:
  /// How deep generators may use one another, which stops one that uses itself.
  static constexpr unsigned deepestExpansion = 256;

  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint previous) final {
    if (auto intrinsic = dyn_cast<IntrinsicOp>(op); intrinsic && !previous.isSet())
      pending.push_back({intrinsic, depth + 1});
  }

  LogicalResult resolve(IntrinsicOp op);
  Values emit(Emitter &e, const Registry::Entry &entry, ValueRange operands);
  Operation *import(Operation *original);
  void importUsedSymbols();

  SymbolTable symbols;
  Platform platform;
  SymbolTableCollection librarySymbols;
  /// From a library's function or kernel to its copy. The first `linked` use only copies.
  llvm::MapVector<Operation *, Operation *> copies;
  size_t linked = 0;
  SmallVector<std::pair<IntrinsicOp, unsigned>> pending;
  unsigned depth = 0;
};

} // namespace

Operation *Resolver::import(Operation *original) {
  if (Operation *copy = copies.lookup(original))
    return copy;
  Operation *copy = copies[original] = original->clone();
  StringRef library = original->getParentOfType<ModuleOp>().getName().value_or("");
  SymbolTable::setSymbolName(copy,
                             (library + "." + SymbolTable::getSymbolName(copy).getValue()).str());
  SymbolTable::setSymbolVisibility(copy, SymbolTable::Visibility::Private);
  copy->removeAttr(itemNameAttribute);
  copy->removeAttr(itemDeviceAttribute);
  symbols.insert(copy);
  copy->walk([&](IntrinsicOp op) { pending.push_back({op, 0}); });
  return copy;
}

void Resolver::importUsedSymbols() {
  for (; linked < copies.size(); ++linked) {
    auto [original, copy] = copies.begin()[linked];
    Operation *library = original->getParentOp();
    AttrTypeReplacer renamer;
    renamer.addReplacement([&](FlatSymbolRefAttr use) -> std::pair<Attribute, WalkResult> {
      Operation *used = librarySymbols.lookupSymbolIn(library, use);
      return {used ? FlatSymbolRefAttr::get(import(used)) : use, WalkResult::skip()};
    });
    renamer.recursivelyReplaceElementsIn(copy);
  }
}

Values Resolver::emit(Emitter &e, const Registry::Entry &entry, ValueRange operands) {
  if (const Registry::Generator *generator = entry.generator.find(platform))
    return (*generator)(e, operands);
  auto function = cast<func::FuncOp>(import(*entry.body.find(platform)));
  importUsedSymbols();
  return e.make<func::CallOp>(function, operands).getResults();
}

/// Maps `body` over the elements of the operands that are tensors; it sees the others as they are.
static Values mapElements(Emitter &e, Values operands, TypeRange results,
                          function_ref<Values(ValueRange)> body) {
  auto rowOf = [](Type array) { return rowType(array); };
  auto isTensor = [](Value value) { return isArray(value.getType()); };
  Values arrays = llvm::filter_to_vector(operands, isTensor);
  if (arrays.empty())
    return body(operands);

  auto map = e.make<MapOp>(results, arrays);
  OpBuilder::InsertionGuard guard(e);
  Block *block = e.createBlock(&map.getRegion());
  for (Value &operand : operands)
    if (isTensor(operand))
      operand = block->addArgument(rowOf(operand.getType()), e.getLoc());
  e.make<YieldOp>(mapElements(e, operands, llvm::map_to_vector(results, rowOf), body));
  return map.getResults();
}

LogicalResult Resolver::resolve(IntrinsicOp op) {
  FailureOr<Overload> overload = chooseOverload(op);
  if (failed(overload))
    return failure();
  const Registry::Entry &entry = *overload->entry;
  auto error = [&] { return emitError(op.getLoc()) << "intrinsic '" << entry.name << "' "; };
  if (!entry.generator.find(platform) && !entry.body.find(platform))
    return error() << "has no body for the device '" << platformName(platform) << "'";
  if (depth > deepestExpansion)
    return error() << "expands to intrinsics more than " << deepestExpansion << " deep";

  bool wellTyped = true;
  Emitter e(op);
  e.setListener(this);
  auto apply = [&](ValueRange operands) {
    Values results = emit(e, entry, operands);
    wellTyped = !llvm::is_contained(results, Value()) &&
                TypeRange(ValueRange(results)) == cast<FunctionType>(entry.type).getResults();
    return wellTyped ? results : Values();
  };
  Values results = overload->mappedRank > 0
                       ? mapElements(e, op.getOperands(), op.getResultTypes(), apply)
                       : apply(op.getOperands());
  if (!wellTyped)
    return error() << "has a generator whose results do not fit " << entry.type;
  op->replaceAllUsesWith(results);
  op.erase();
  return success();
}

LogicalResult Resolver::run() {
  for (size_t next = 0; next < pending.size(); ++next) {
    depth = pending[next].second;
    if (failed(resolve(pending[next].first)))
      return failure();
  }
  return success();
}

LogicalResult sarek::resolveIntrinsics(ModuleOp module, Platform platform) {
  module.getContext()->loadDialect<func::FuncDialect, math::MathDialect, scf::SCFDialect>();
  return Resolver(module, platform).run();
}
