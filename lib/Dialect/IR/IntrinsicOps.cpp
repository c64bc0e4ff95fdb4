#include "Sarek/IR/IntrinsicOps.h"

#include "Sarek/Registry.h"
#include "mlir/IR/Builders.h"

#include <mutex>

using namespace mlir;
using namespace sarek;

#define GET_OP_CLASSES
#include "Sarek/IR/IntrinsicOps.cpp.inc"

namespace {

/// Through this the dialect, and so the context, owns the registry. Most programs never ask for it.
struct RegistryOwner : DialectInterface::Base<RegistryOwner> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RegistryOwner)
  explicit RegistryOwner(Dialect *dialect) : Base(dialect) {}

  std::once_flag created;
  std::unique_ptr<Registry> registry;
};

} // namespace

Registry &Registry::of(MLIRContext &context) {
  auto *owner = context.getOrLoadDialect<SarekDialect>()->getRegisteredInterface<RegistryOwner>();
  std::call_once(owner->created, [&] { owner->registry.reset(new Registry(context)); });
  return *owner->registry;
}

void SarekDialect::addIntrinsicOps() {
  addOperations<IntrinsicOp>();
  addInterfaces<RegistryOwner>();
}
