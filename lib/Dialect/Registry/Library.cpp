#include "Dialect/Registry/Library.h"

#include "Dialect/Registry/Names.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/Types.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace sarek;

using func::FuncOp;

Registry::Entry sarek::recordEntry(StringRef module, Type recordOrVariant) {
  auto record = dyn_cast<RecordType>(recordOrVariant);
  StringRef name = record ? record.getName() : cast<VariantType>(recordOrVariant).getName();
  return {
      .kind = Registry::Kind::Record, .name = (module + "." + name).str(), .type = recordOrVariant};
}

namespace {

class LibraryReader {
public:
  LogicalResult readModule(ModuleOp module, StringRef outerPath);

  SmallVector<LibraryEntry, 0> entries;

private:
  /// An item's portable body is under no platform.
  using Bodies = std::map<std::optional<Platform>, FuncOp>;
  /// By name and type.
  using Items = llvm::MapVector<std::pair<StringAttr, Type>, Bodies>;

  static LogicalResult readFunction(FuncOp function, Items &items);
  void addItems(const Items &items, StringRef path);
  void addRecords(ModuleOp module, StringRef path);
};

} // namespace

static FailureOr<std::optional<Platform>> platformOf(FuncOp function) {
  Attribute device = function->getAttr(itemDeviceAttribute);
  if (!device)
    return std::optional<Platform>();
  for (Platform platform : allPlatforms)
    if (device == StringAttr::get(function.getContext(), platformName(platform)))
      return std::optional(platform);
  return emitError(function.getLoc()) << "expected '" << itemDeviceAttribute
                                      << R"(' to be "cpu", "cuda" or "vulkan", but got )" << device;
}

LogicalResult LibraryReader::readFunction(FuncOp function, Items &items) {
  Attribute given = function->getAttr(itemNameAttribute);
  if (!function.isPublic()) {
    if (given || function->hasAttr(itemDeviceAttribute))
      return emitError(function.getLoc(), "expected the body of an item to be a public function");
    return success();
  }
  StringAttr name = given ? dyn_cast<StringAttr>(given) : function.getSymNameAttr();
  if (!name)
    return emitError(function.getLoc())
           << "expected '" << itemNameAttribute << "' to be a string, but got " << given;
  FailureOr<std::optional<Platform>> platform = platformOf(function);
  if (failed(platform))
    return failure();

  auto [body, isNew] = items[{name, function.getFunctionType()}].try_emplace(*platform, function);
  if (isNew)
    return success();
  InFlightDiagnostic error = emitError(function.getLoc());
  error << "'" << name.getValue() << "' has two bodies of the same type for the same devices";
  error.attachNote(body->second.getLoc()) << "the other one";
  return error;
}

void LibraryReader::addItems(const Items &items, StringRef path) {
  for (const auto &[key, bodies] : items) {
    Registry::Entry entry{.kind = Registry::Kind::Item,
                          .name = (path + "." + key.first.getValue()).str(),
                          .type = key.second};
    // The portable body sorts first.
    for (auto [platform, function] : bodies) {
      if (platform)
        entry.body.set(*platform, function);
      else
        entry.body = function.getOperation();
    }
    entries.push_back({std::move(entry), bodies.begin()->second->getLoc()});
  }
}

/// Adds those in the module's attributes and in the signatures of its public functions.
void LibraryReader::addRecords(ModuleOp module, StringRef path) {
  Location place = module.getLoc();
  AttrTypeWalker walker;
  walker.addWalk([&](Type type) {
    auto record = dyn_cast<RecordType>(type);
    if (record ? !record.isTuple() : isa<VariantType>(type))
      entries.push_back({recordEntry(path, type), place});
  });
  walker.walk(module->getAttrDictionary());
  for (auto function : module.getOps<FuncOp>()) {
    place = function.getLoc();
    if (function.isPublic())
      walker.walk(function.getFunctionType());
  }
}

LogicalResult LibraryReader::readModule(ModuleOp module, StringRef outerPath) {
  StringRef name = module.getName().value_or("");
  std::string path = (outerPath + (outerPath.empty() || name.empty() ? "" : ".") + name).str();
  Items items;
  for (Operation &op : *module.getBody()) {
    if (auto inner = dyn_cast<ModuleOp>(op)) {
      if (failed(readModule(inner, path)))
        return failure();
    } else if (!isa<FuncOp, KernelOp>(op)) {
      return emitError(op.getLoc()) << "expected a 'module', a 'func.func' or a 'sarek.kernel' in "
                                    << "a library, but got '" << op.getName() << "'";
    } else if (path.empty()) {
      return emitError(op.getLoc(), "expected a library's functions to be in a named module, as "
                                    "in 'module @Geometry { ... }'");
    } else if (isa<FuncOp>(op) && failed(readFunction(cast<FuncOp>(op), items))) {
      return failure();
    }
  }
  addItems(items, path);
  if (!path.empty())
    addRecords(module, path);
  return success();
}

FailureOr<SmallVector<LibraryEntry, 0>> sarek::readLibrary(ModuleOp library) {
  LibraryReader reader;
  if (failed(reader.readModule(library, "")))
    return failure();
  return std::move(reader.entries);
}
