#include "Compiler/Explain.h"

#include "Conversion/NestsToKernels/Launcher.h"
#include "Dialect/Builder/Nests.h"
#include "Dialect/IR/Marks.h"
#include "Dialect/Transforms/Fuse.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace mlir;
using namespace sarek;

namespace {

/// A place in the source. Places sort in reading order.
struct Place {
  explicit Place(Location location) : location(location) {
    if (auto inFile = location->findInstanceOf<FileLineColLoc>())
      position = {inFile.getFilename(), inFile.getLine(), inFile.getColumn()};
  }

  bool operator<(const Place &other) const { return position < other.position; }

  /// For a remark at `remark`.
  std::string spell(const Place &remark) const {
    auto [file, line, column] = position;
    std::string number = std::to_string(line);
    return file == std::get<0>(remark.position) ? "line " + number : (file + ":" + number).str();
  }

  Location location;
  std::tuple<StringRef, unsigned, unsigned> position;
};

using Check = std::pair<Place, StringRef>;

class Explanation {
public:
  /// Every op that the compiler derives from one of `source` keeps its location, and that is how
  /// the later stages are traced back.
  Explanation(ModuleOp asWritten, ModuleOp source) {
    // An op of `linalg` has become several by then, and is known by its own name.
    asWritten.walk([&](Operation *op) {
      if (op->getName().getDialectNamespace() == "linalg" && worksOnArrays(op))
        names.try_emplace(op->getLoc(), op->getName().stripDialect());
    });
    source.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (worksOnArrays(op)) {
        names.try_emplace(op->getLoc(), op->getName().stripDialect());
        op->walk([&](Operation *inner) { owners.insert_or_assign(inner->getLoc(), op->getLoc()); });
      }
    });
  }

  void addLoops(ModuleOp nests) {
    nests.walk([&](FusedOp producer) {
      Place place(producer.getLoc());
      if (auto around = producer->getParentOfType<FusedOp>();
          around && around.getLoc() != producer.getLoc())
        innerLoops.insert(producer.getLoc());
      for (FusedOp consumer : consumersOf(producer))
        if (consumer.getLoc() != producer.getLoc())
          remarks.emplace(place, Unfused,
                          "not fused with " + spellOp(Place(consumer.getLoc()), place) + ": " +
                              whyNotFused(producer, consumer).str());
    });
  }

  void addKernels(ModuleOp kernels) {
    SymbolTable symbols(kernels);
    llvm::MapVector<Location, SmallVector<LaunchOp>> launches;
    kernels.walk([&](LaunchOp launch) {
      launches[launch.getLoc()].push_back(launch);
      kernelOf[launch] = symbols.lookup<KernelOp>(launch.getKernel());
    });
    for (auto &[location, group] : launches) {
      addContents(Place(location), group);
      for (LaunchOp launch : group)
        addChecks(launch);
    }
  }

  void print() const {
    for (const auto &[place, topic, text] : remarks)
      emitRemark(place.location) << text;
  }

private:
  enum Topic : uint8_t { Contents, Unfused, Checks };

  static bool worksOnArrays(Operation *op) {
    if (isa<tensor::DimOp, tensor::CastOp, tensor::EmptyOp, CallOpInterface>(op) ||
        isa<scf::SCFDialect>(op->getDialect()) || op->hasTrait<OpTrait::ConstantLike>())
      return false;
    return llvm::any_of(op->getResultTypes(), isArray) ||
           (op->getNumRegions() != 0 && llvm::any_of(op->getOperandTypes(), isArray));
  }

  /// The loops that read an array of `producer` or, in host code, wait for a total of it.
  static SetVector<FusedOp> consumersOf(FusedOp producer) {
    SetVector<FusedOp> consumers;
    if (producer->hasAttr(unspecifiedName))
      return consumers;
    auto around = producer->getParentOfType<FusedOp>();
    SetVector<Value> values;
    for (Value result : producer.getResults())
      if (!around || isArray(result.getType()))
        values.insert(result);
    for (size_t next = 0; next < values.size(); ++next)
      for (Operation *user : values[next].getUsers()) {
        if (isa<tensor::DimOp>(user))
          continue;
        FusedOp outermost;
        for (Operation *op = user; op != producer->getParentOp(); op = op->getParentOp())
          if (auto loop = dyn_cast<FusedOp>(op))
            outermost = loop;
        if (outermost)
          consumers.insert(outermost);
        else if (user->getNumRegions() == 0)
          values.insert_range(user->getResults());
      }
    return consumers;
  }

  std::string spellOp(const Place &op, const Place &remark) const {
    return ("the " + names.lookup_or(op.location, "loop") + " on " + op.spell(remark)).str();
  }

  /// `group` has the launches that came from one loop: its passes, and its versions for each size.
  void addContents(const Place &place, ArrayRef<LaunchOp> group) {
    std::set<Place> ops;
    SetVector<StringRef> schedules;
    for (LaunchOp launch : group) {
      KernelOp kernel = kernelOf.at(launch);
      if (StringRef schedule = Launcher::scheduleOf(kernel); !schedule.empty())
        schedules.insert(schedule);
      kernel.walk([&](Operation *op) {
        auto owner = owners.find(op->getLoc());
        if (owner != owners.end() && !op->hasTrait<OpTrait::ConstantLike>() &&
            owner->second != place.location)
          ops.emplace(owner->second);
      });
    }
    if (schedules.empty())
      return;

    std::string contents = ("this " + names.lookup_or(place.location, "loop")).str();
    if (innerLoops.contains(place.location))
      contents = "if a few very long rows take turns on the whole device, " + contents;
    auto spell = [&](const Place &op) { return spellOp(op, place); };
    contents += ops.empty() ? " runs on its own"
                            : " is fused with " + llvm::join(llvm::map_to_vector(ops, spell), ", ");
    contents += schedules.size() == 1 ? "\n  one kernel: "
                                      : "\n  these kernels, as its sizes call for them:\n    ";
    remarks.emplace(place, Contents, contents + llvm::join(schedules, "\n    "));
  }

  std::set<Check> checksIn(LaunchOp launch) const {
    std::set<Check> checks;
    kernelOf.at(launch)->walk([&](AssertOp assertion) {
      if (!assertion.getMessage().empty())
        checks.emplace(Place(assertion.getLoc()), assertion.getMessage());
    });
    return checks;
  }

  /// Whether the host launches a copy without `check` instead, when a test passes.
  bool isTestedFirst(LaunchOp launch, const Check &check) const {
    for (Region *region = launch->getParentRegion(); region; region = region->getParentRegion()) {
      auto test = dyn_cast<scf::IfOp>(region->getParentOp());
      if (!test || region != &test.getElseRegion())
        continue;
      bool hasCopy = false, copyChecks = false;
      test.getThenRegion().walk([&](LaunchOp copy) {
        if (copy.getLoc() == launch.getLoc()) {
          hasCopy = true;
          copyChecks |= checksIn(copy).contains(check);
        }
      });
      if (hasCopy && !copyChecks)
        return true;
    }
    return false;
  }

  void addChecks(LaunchOp launch) {
    for (const Check &check : checksIn(launch)) {
      std::string text = "a check remains in the kernel of " +
                         Place(launch.getLoc()).spell(check.first) + ": \"" + check.second.str() +
                         "\"";
      if (isTestedFirst(launch, check))
        text += "\n  it is skipped if a test before the launch shows that it cannot fail";
      remarks.emplace(check.first, Checks, text);
    }
  }

  /// Of the ops on arrays in the source.
  DenseMap<Location, StringRef> names;
  /// For each op of the source, the innermost op on arrays that it is, or is part of.
  DenseMap<Location, Location> owners;
  DenseSet<Location> innerLoops;
  DenseMap<Operation *, KernelOp> kernelOf;
  std::set<std::tuple<Place, Topic, std::string>> remarks;
};

} // namespace

LogicalResult sarek::explain(ModuleOp source, const Settings &settings) {
  OwningOpRef<ModuleOp> module = source.clone();
  if (failed(runStages(*module, Stage::Resolved, Stage::Resolved, settings)))
    return failure();
  Explanation explanation(source, *module);
  if (failed(runStages(*module, Stage::Nests, Stage::Nests, settings)))
    return failure();
  explanation.addLoops(*module);
  if (failed(runStages(*module, Stage::Kernels, Stage::Kernels, settings)))
    return failure();
  explanation.addKernels(*module);
  explanation.print();
  return success();
}
