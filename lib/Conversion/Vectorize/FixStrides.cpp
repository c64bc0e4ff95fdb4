#include "Conversion/Vectorize/FixStrides.h"

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace sarek;

/// The values of `launch` that multiply a lane's place, with the commonest first.
static Values stridesOf(KernelOp kernel, LaunchOp launch) {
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
  Values strides(uses.keys());
  if (!uses.empty())
    std::swap(strides.front(),
              strides[llvm::max_element(uses, llvm::less_second()) - uses.begin()]);
  return strides;
}

static KernelOp withStride(KernelOp kernel, LaunchOp launch, ValueRange strides, int64_t fixed) {
  KernelOp version = kernel.clone();
  version.setName((kernel.getName() + "_stride" + Twine(fixed)).str());
  Value constant = Emitter(&version.front().front()).index(fixed);
  for (auto [argument, passed] : llvm::zip_equal(version.getArguments(), launch.getArguments()))
    if (llvm::is_contained(strides, passed))
      argument.replaceAllUsesWith(constant);
  return version;
}

/// Launches a version in the place of `launch` whenever all of `strides` are one small number.
static void addVersions(SymbolTable &symbols, KernelOp kernel, LaunchOp launch,
                        ValueRange strides) {
  for (int64_t fixed = 1; fixed <= longestFixedStride; ++fixed) {
    KernelOp version = withStride(kernel, launch, strides, fixed);
    symbols.insert(version, kernel->getIterator());
    Emitter e(launch);
    Scalar suits = e.constant(1, e.getI1Type());
    for (Value stride : strides)
      suits = e(stride).eq(fixed) & suits;
    e.when(
        suits, [&] { cast<LaunchOp>(e.clone(*launch)).setKernel(version.getName()); },
        [&] { launch->moveBefore(e.getInsertionBlock(), e.getInsertionPoint()); });
  }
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
    if (ops * std::ssize(alike) > mostOps)
      continue;
    for (LaunchOp launch : alike) {
      Values strides = stridesOf(kernel, launch);
      if (strides.size() > 1)
        addVersions(symbols, kernel, launch, strides);
      if (!strides.empty())
        addVersions(symbols, kernel, launch, strides.front());
    }
  }
}
