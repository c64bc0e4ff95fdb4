#include "Compiler/Export/Entries.h"

#include "Compiler/Export/Names.h"
#include "Dialect/Builder/Emitter.h"
#include "Dialect/Transforms/VerifyKernels.h"
#include "Sarek/IR/KernelOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

/// On an added function: the name of its kernel.
constexpr StringLiteral launchesName = "sarek.launches";
constexpr unsigned axes = 3;

static func::FuncOp addLauncher(KernelOp kernel, SymbolTable &symbols) {
  Emitter e(kernel.getLoc(), kernel.getContext());
  SmallVector<Type> types(kernel.getArgumentTypes());
  types.append(axes, e.getIndexType());
  auto function =
      e.make<func::FuncOp>((kernel.getName() + ".launch").str(), e.getFunctionType(types, {}));
  function->setAttr(launchesName, kernel.getSymNameAttr());
  symbols.insert(function);

  e.setInsertionPointToStart(function.addEntryBlock());
  for (auto [argument, original] : llvm::zip(function.getArguments(), kernel.getArguments()))
    argument.setLoc(original.getLoc());
  ValueRange arguments = function.getArguments();
  e.make<LaunchOp>(kernel.getName(), arguments.take_back(axes), e.getDenseI64ArrayAttr(256),
                   arguments.drop_back(axes));
  e.make<func::ReturnOp>();
  return function;
}

std::string sarek::chooseEntries(ModuleOp module, StringRef entry) {
  SymbolTable symbols(module);
  if (!entry.empty()) {
    auto kernel = symbols.lookup<KernelOp>(entry);
    return (kernel ? addLauncher(kernel, symbols).getName() : entry).str();
  }

  if (auto main = symbols.lookup<func::FuncOp>("main"); main && !main.isExternal())
    for (auto function : module.getOps<func::FuncOp>())
      if (function != main)
        function.setPrivate();
  llvm::StringSet<> launched;
  module.walk([&](LaunchOp launch) { launched.insert(launch.getKernel()); });
  for (KernelOp kernel : llvm::to_vector(module.getOps<KernelOp>()))
    if (!launched.contains(kernel.getName()))
      addLauncher(kernel, symbols);
  return "";
}

static void shapeLaunch(func::FuncOp function, SymbolTable &symbols) {
  LaunchOp launch = *function.getOps<LaunchOp>().begin();
  unsigned rank = 1;
  bool isGrid = false;
  Operation *acrossBlock = nullptr;
  SetVector<Operation *> reached;
  reached.insert(symbols.lookup(launch.getKernel()));
  for (unsigned next = 0; next < reached.size(); ++next)
    reached[next]->walk([&](Operation *op) {
      isGrid |= needsBlock(op);
      TypeSwitch<Operation *>(op)
          .Case([&](func::CallOp call) { reached.insert(symbols.lookup(call.getCallee())); })
          .Case<GlobalIdOp, ThreadIdOp, BlockIdOp, BlockDimOp, GridDimOp>([&](auto id) {
            rank = std::max(rank, static_cast<unsigned>(id.getAxis()) + 1);
            if (isa<ThreadIdOp>(op) && id.getAxis() != Axis(0))
              acrossBlock = op;
          });
    });
  if (acrossBlock)
    emitWarning(acrossBlock->getLoc())
        << "nothing launches @" << launch.getKernel()
        << ", so its blocks have the default shape, 256x1x1; launch it to choose another";

  unsigned firstSize = function.getNumArguments() - axes;
  launch.getSizesMutable().erase(rank, axes - rank);
  if (!isGrid)
    launch.removeBlockAttr();
  while (function.getNumArguments() > firstSize + rank)
    (void)function.eraseArgument(firstSize + rank);
  for (auto [size, axis] : llvm::zip(launch.getSizes(), StringRef("xyz")))
    SourceName{(isGrid ? "grid_" : "range_") + std::string(1, axis), size.getType()}.giveTo(size);
}

void sarek::shapeLaunches(ModuleOp module) {
  SymbolTable symbols(module);
  for (auto function : module.getOps<func::FuncOp>())
    if (function->hasAttr(launchesName))
      shapeLaunch(function, symbols);
}

StringRef sarek::exportedName(func::FuncOp function) {
  auto kernel = function->getAttrOfType<StringAttr>(launchesName);
  return kernel ? kernel.getValue() : function.getName();
}
