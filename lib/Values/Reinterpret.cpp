#include "Values/Reinterpret.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

/// Gives each of `values` the element type and the rank that `types` has for it.
static void retype(std::vector<HostValue> &values, TypeRange types) {
  for (auto [value, type] : llvm::zip_equal(values, types)) {
    auto array = dyn_cast<ShapedType>(type);
    SmallVector<int64_t> shape(array ? array.getShape() : ArrayRef<int64_t>());
    for (auto [size, actual] : llvm::zip(shape, value.shape()))
      size = actual;
    value.reinterpret(getElementTypeOrSelf(type), shape);
  }
}

namespace {

class Reinterpreted final : public Executable {
public:
  Reinterpreted(std::unique_ptr<Executable> inner, FunctionType lowered, FunctionType original)
      : inner(std::move(inner)), lowered(lowered), original(original) {}

  llvm::Error setInputs(std::vector<HostValue> inputs) final {
    retype(inputs, lowered.getInputs());
    return inner->setInputs(std::move(inputs));
  }

  llvm::Expected<std::vector<HostValue>> takeResults() final {
    llvm::Expected<std::vector<HostValue>> results = inner->takeResults();
    if (results)
      retype(*results, original.getResults());
    return results;
  }

  llvm::Expected<RunStatistics> run() final { return inner->run(); }
  double compileMilliseconds() const final { return inner->compileMilliseconds(); }

private:
  std::unique_ptr<Executable> inner;
  FunctionType lowered, original;
};

} // namespace

std::unique_ptr<Executable> sarek::reinterpret(std::unique_ptr<Executable> inner,
                                               FunctionType lowered, FunctionType original) {
  return std::make_unique<Reinterpreted>(std::move(inner), lowered, original);
}
