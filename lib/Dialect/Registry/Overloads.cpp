#include "Dialect/Registry/Overloads.h"

#include "Dialect/Registry/Names.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

using Entries = SmallVector<const Registry::Entry *>;
using Kind = Registry::Kind;

static constexpr Kind calledKinds[] = {Kind::Function, Kind::Constant, Kind::Item};

static bool isSubscript(Type type) {
  return type.isIndex() || type.isSignlessInteger(32) || type.isSignlessInteger(64);
}

static bool accepts(ArrayRef<Type> parameters, ArrayRef<Type> operands) {
  for (Type parameter : parameters) {
    if (operands.empty())
      return false;
    Type operand = operands.consume_front();
    auto element = dyn_cast<UnrankedMemRefType>(parameter);
    if (!element) {
      if (operand != parameter)
        return false;
      continue;
    }
    auto buffer = dyn_cast<MemRefType>(operand);
    if (!buffer || buffer.getElementType() != element.getElementType() ||
        std::cmp_less(operands.size(), buffer.getRank()) ||
        !llvm::all_of(operands.take_front(buffer.getRank()), isSubscript))
      return false;
    operands = operands.drop_front(buffer.getRank());
  }
  return operands.empty();
}

static Entries fitting(const Entries &entries, FunctionType use) {
  return llvm::filter_to_vector(entries, [&](const Registry::Entry *entry) {
    auto signature = cast<FunctionType>(entry->type);
    return signature.getResults() == use.getResults() &&
           accepts(signature.getInputs(), use.getInputs());
  });
}

/// The rank of the op's results, if they and at least one operand are tensors of one shape, and
/// its other operands are elements; else 0.
static int64_t elementwiseRank(FunctionType use) {
  auto arrays = llvm::filter_to_vector(use.getInputs(), [](Type type) { return !isElement(type); });
  if (arrays.empty() || use.getNumResults() == 0)
    return 0;
  llvm::append_range(arrays, use.getResults());
  if (!llvm::all_of(arrays, isArray) || failed(verifyCompatibleShapes(arrays)))
    return 0;
  return cast<ShapedType>(arrays.front()).getRank();
}

static FunctionType onElements(FunctionType use) {
  auto elements = [](ArrayRef<Type> types) {
    return llvm::map_to_vector(types, [](Type type) { return getElementTypeOrSelf(type); });
  };
  return FunctionType::get(use.getContext(), elements(use.getInputs()), elements(use.getResults()));
}

static void listCandidates(InFlightDiagnostic &error, const Entries &entries) {
  for (const Registry::Entry *entry : entries) {
    std::string line;
    llvm::raw_string_ostream(line) << "\n  " << entry->name << " : " << entry->type;
    error << line;
  }
}

static LogicalResult reportUnknown(IntrinsicOp op, const Registry &registry) {
  StringRef name = op.getEntry();
  InFlightDiagnostic error = emitError(op.getLoc());
  if (registry.contains(Kind::Type, name) || registry.contains(Kind::Record, name))
    return error << "'" << name << "' is a type: expected a function or a constant";
  error << "unknown intrinsic '" << name << "'";
  Entries all;
  for (Kind kind : calledKinds)
    llvm::append_range(all, registry.list(kind));
  std::string nearest = nearestName(name, all);
  if (!nearest.empty())
    return error << "; did you mean '" << nearest << "'?";
  return error << "; 'sarek-opt --list-registry' lists them, and '--library' adds more";
}

FailureOr<Overload> sarek::chooseOverload(IntrinsicOp op) {
  const Registry &registry = Registry::of(*op.getContext());
  StringRef name = op.getEntry();
  Entries named;
  for (Kind kind : calledKinds)
    llvm::append_range(named, registry.find(kind, name));
  if (named.empty())
    return reportUnknown(op, registry);

  auto use = FunctionType::get(op.getContext(), op.getOperandTypes(), op.getResultTypes());
  Entries fit = fitting(named, use);
  int64_t mappedRank = fit.empty() ? elementwiseRank(use) : 0;
  if (mappedRank > 0)
    fit = fitting(named, onElements(use));
  // A name in full means that entry, though it may also be the end of a longer one.
  for (const Registry::Entry *entry : fit)
    if (fit.size() == 1 || (entry->name == name && name.contains('.')))
      return Overload{entry, mappedRank};

  InFlightDiagnostic error = emitError(op.getLoc());
  if (fit.empty())
    error << "no intrinsic '" << name << "' has the type " << use << "; the name fits";
  else
    error << "intrinsic '" << name << "' is ambiguous; the name and the type fit";
  listCandidates(error, fit.empty() ? named : fit);
  return error;
}
