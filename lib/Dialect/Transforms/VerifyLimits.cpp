#include "Dialect/Transforms/VerifyLimits.h"

#include "Sarek/IR/Dialect.h"
#include "Sarek/IR/Layout.h"

using namespace mlir;
using namespace sarek;

namespace {

class LimitVerifier {
public:
  LogicalResult verify(Operation *op, unsigned depth) {
    // A location that is too deep could not be printed.
    place = UnknownLoc::get(op->getContext());
    if (!fits<Attribute>(op->getLoc()))
      return failure();
    place = op->getLoc();
    auto typeFits = [&](Type type) { return fits(type); };
    if (!llvm::all_of(op->getResultTypes(), typeFits) ||
        !llvm::all_of(op->getAttrDictionary(),
                      [&](NamedAttribute named) { return fits(named.getValue()); }))
      return failure();
    if (op->getNumRegions() != 0 && depth > nestingLimit)
      return refuseNesting();
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        place = op->getLoc();
        if (!llvm::all_of(block.getArgumentTypes(), typeFits))
          return failure();
        for (Operation &inner : block)
          if (failed(verify(&inner, depth + 1)))
            return failure();
      }
    return success();
  }

private:
  template <typename Part>
  bool fits(Part part) {
    return succeeded(heightOf(part, 0));
  }

  /// The levels below a type or an attribute that lies `depth` levels down.
  template <typename Part>
  FailureOr<unsigned> heightOf(Part part, unsigned depth) {
    auto known = heights.find(part.getAsOpaquePointer());
    unsigned height = known == heights.end() ? 0 : known->second;
    if (depth + height > nestingLimit)
      return refuseNesting();
    if (known != heights.end())
      return height;

    bool allFit = true;
    auto visit = [&](auto inner) -> void {
      if (!allFit)
        return;
      FailureOr<unsigned> below = heightOf(inner, depth + 1);
      allFit = succeeded(below);
      height = std::max(height, below.value_or(0) + 1);
    };
    part.walkImmediateSubElements(visit, visit);
    if constexpr (std::is_same_v<Part, Type>)
      allFit = allFit && succeeded(verifyShape(part));
    if (!allFit)
      return failure();
    return heights[part.getAsOpaquePointer()] = height;
  }

  LogicalResult verifyShape(Type type) const {
    auto array = dyn_cast<ShapedType>(type);
    if (!array || !array.hasRank())
      return success();
    constexpr int64_t highestRank = 64;
    if (array.getRank() > highestRank)
      return emitError(place) << "an array of rank " << array.getRank() << " is over the limit of "
                              << highestRank;
    // An empty array counts too, since its strides are products of its other sizes.
    Type element = array.getElementType();
    auto bytes = static_cast<int64_t>(isElement(element) ? sizeOf(element) : 1);
    for (int64_t size : array.getShape())
      if (size > 0 && llvm::MulOverflow(bytes, size, bytes))
        return emitError(place) << "the size of " << type << " is over the limit of 2^63 - 1 bytes";
    return success();
  }

  LogicalResult refuseNesting() const {
    return emitError(place) << "nesting is deeper than the limit of " << nestingLimit;
  }

  LocationAttr place;
  DenseMap<const void *, unsigned> heights;
};

} // namespace

LogicalResult sarek::verifyLimits(ModuleOp module) { return LimitVerifier().verify(module, 0); }
