#include "Conversion/Vectorize/FixStrides.h"

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace sarek;

/// The value of `launch` that most often multiplies a lane's place, or null if none does.
static Value commonestStride(KernelOp kernel, LaunchOp launch) {
  SetVector<Value> places;
  kernel.walk([&](LanesOp lanes) { places.insert(lanes.getBody()->getArgument(0)); });
  llvm::MapVector<Value, unsigned> uses;
  for (size_t next = 0; next < places.size(); ++next)
    for (Operation *user : places[next].getUsers()) {
      if (isa<arith::AddIOp, arith::SubIOp, arith::MinSIOp, arith::MaxSIOp, arith::SelectOp>(user))
        places.insert(user->getResult(0));
      if (!isa<arith::MulIOp>(user))
        continue;
      for (Value factor : user->getOperands())
        if (auto argument = dyn_cast<BlockArgument>(factor);
            argument && argument.getOwner() == &kernel.front())
          ++uses[launch.getArguments()[argument.getArgNumber()]];
    }
  return uses.empty() ? Value() : llvm::max_element(uses, llvm::less_second())->first;
}

static KernelOp withStride(KernelOp kernel, LaunchOp launch, Value stride, int64_t fixed) {
  KernelOp version = kernel.clone();
  version.setName((kernel.getName() + "_stride" + Twine(fixed)).str());
  Value constant = Emitter(&version.front().front()).index(fixed);
  for (auto [argument, passed] : llvm::zip_equal(version.getArguments(), launch.getArguments()))
    if (passed == stride)
      argument.replaceAllUsesWith(constant);
  return version;
}

void sarek::fixStrides(ModuleOp module) {
  // Beside this much arithmetic, a gather hardly shows.
  constexpr int mostOps = 1000;
  SymbolTable symbols(module);
  llvm::MapVector<StringRef, SmallVector<LaunchOp>> launches;
  module.walk([&](LaunchOp launch) { launches[launch.getKernel()].push_back(launch); });

  for (auto &[name, alike] : launches) {
    auto kernel = symbols.lookup<KernelOp>(name);
    int ops = 0;
    kernel.walk([&](Operation *) { ++ops; });
    for (LaunchOp launch : alike) {
      Value stride = ops * std::ssize(alike) <= mostOps ? commonestStride(kernel, launch) : Value();
      if (!stride)
        continue;
      for (int64_t fixed = 1; fixed <= longestFixedStride; ++fixed) {
        KernelOp version = withStride(kernel, launch, stride, fixed);
        symbols.insert(version, kernel->getIterator());
        Emitter e(launch);
        e.when(
            e(stride).eq(fixed),
            [&] { cast<LaunchOp>(e.clone(*launch)).setKernel(version.getName()); },
            [&] { launch->moveBefore(e.getInsertionBlock(), e.getInsertionPoint()); });
      }
    }
  }
}
