#include "Sarek/Registry.h"

#include "Dialect/Registry/Library.h"
#include "Dialect/Registry/Names.h"
#include "Dialect/Registry/StandardLibrary.h"
#include "Sarek/IR/Dialect.h"
#include "Sarek/IR/Layout.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <deque>

using namespace mlir;
using namespace sarek;

using Entry = Registry::Entry;
using Kind = Registry::Kind;

struct Registry::Contents {
  llvm::Error add(Entry entry);
  void keepFirst(size_t count);

  std::deque<Entry> entries;
  llvm::StringMap<SmallVector<const Entry *>> byLastWord;
  std::vector<OwningOpRef<ModuleOp>> libraries;
};

template <typename... Arguments>
static llvm::Error errorFrom(const char *format, Arguments &&...arguments) {
  return llvm::createStringError(llvm::formatv(format, arguments...).str());
}

static bool isCalled(Kind kind) { return kind != Kind::Type && kind != Kind::Record; }

static bool isPassable(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return isArray(type) || isElement(buffer ? buffer.getElementType() : type);
}

static llvm::Error verify(const Entry &entry) {
  if (llvm::is_contained(llvm::split(entry.name, '.'), ""))
    return errorFrom("'{0}' is not a name: expected words with single dots between", entry.name);
  if (!isCalled(entry.kind))
    return isElement(entry.type) ? llvm::Error::success()
                                 : errorFrom("'{0}' is {1}: expected a scalar or an aggregate",
                                             entry.name, entry.type);
  auto signature = cast<FunctionType>(entry.type);
  SmallVector<Type> types(signature.getResults());
  for (Type input : signature.getInputs()) {
    auto element = dyn_cast<UnrankedMemRefType>(input);
    types.push_back(element && entry.kind == Kind::Function ? element.getElementType() : input);
  }
  for (Type type : types)
    if (!isPassable(type))
      return errorFrom("'{0}' uses {1}: expected a scalar, an aggregate, or a ranked array of them",
                       entry.name, type);
  return llvm::Error::success();
}

llvm::Error Registry::Contents::add(Entry entry) {
  if (llvm::Error error = verify(entry))
    return error;
  SmallVector<const Entry *> &alike = byLastWord[lastWords(entry.name, 1)];
  for (const Entry *other : alike) {
    // `Float32.sin` always means the standard one.
    bool sameName = other->name == entry.name || (other->name.starts_with(standardPrefix) &&
                                                  entry.name.find('.') != std::string::npos &&
                                                  isNameFor(entry.name, other->name));
    if (!sameName)
      continue;
    if (entry.kind == Kind::Record && other->kind == Kind::Record && other->type == entry.type)
      return llvm::Error::success();
    if (isCalled(entry.kind) ? other->type == entry.type : other->kind == entry.kind)
      return errorFrom("'{0}' is already registered, as {1}", entry.name, other->type);
  }
  alike.push_back(&entries.emplace_back(std::move(entry)));
  return llvm::Error::success();
}

void Registry::Contents::keepFirst(size_t count) {
  for (; entries.size() > count; entries.pop_back())
    byLastWord[lastWords(entries.back().name, 1)].pop_back();
}

Registry::Registry(MLIRContext &context) : contents(std::make_unique<Contents>()) {
  addStandardLibrary(*this, context);
}

Registry::~Registry() = default;

llvm::Error Registry::addType(StringRef name, Type type, PerPlatform<std::string> spelling) {
  return contents->add(
      {.kind = Kind::Type, .name = name.str(), .type = type, .spelling = std::move(spelling)});
}

llvm::Error Registry::addFunction(StringRef name, FunctionType signature,
                                  PerPlatform<Generator> generator, StringRef summary) {
  return contents->add({.kind = Kind::Function,
                        .name = name.str(),
                        .type = signature,
                        .summary = summary.str(),
                        .generator = std::move(generator)});
}

llvm::Error Registry::addConstant(StringRef name, Type type, PerPlatform<Generator> generator,
                                  StringRef summary) {
  return contents->add({.kind = Kind::Constant,
                        .name = name.str(),
                        .type = FunctionType::get(type.getContext(), {}, type),
                        .summary = summary.str(),
                        .generator = std::move(generator)});
}

llvm::Error Registry::addRecord(StringRef module, Type recordOrVariant) {
  if (!isAggregate(recordOrVariant))
    return errorFrom("expected a record or a variant, but got {0}", recordOrVariant);
  return contents->add(recordEntry(module, recordOrVariant));
}

LogicalResult Registry::addLibrary(ModuleOp library) {
  OwningOpRef<ModuleOp> copy = library.clone();
  FailureOr<SmallVector<LibraryEntry, 0>> found = readLibrary(*copy);
  if (failed(found))
    return failure();
  size_t before = contents->entries.size();
  for (auto &[entry, place] : *found) {
    if (llvm::Error error = contents->add(std::move(entry))) {
      contents->keepFirst(before);
      return emitError(place, llvm::toString(std::move(error)));
    }
  }
  contents->libraries.push_back(std::move(copy));
  return success();
}

SmallVector<const Entry *> Registry::find(Kind kind, StringRef name) const {
  SmallVector<const Entry *> found = contents->byLastWord.lookup(lastWords(name, 1));
  llvm::erase_if(found, [&](const Entry *entry) {
    return entry->kind != kind || !isNameFor(name, entry->name);
  });
  return found;
}

SmallVector<const Entry *> Registry::list(Kind kind) const {
  SmallVector<const Entry *> listed;
  for (const Entry &entry : contents->entries)
    if (entry.kind == kind)
      listed.push_back(&entry);
  return listed;
}

/// What a listing says after the type.
static std::string remarksOn(const Entry &entry) {
  SmallVector<std::string> remarks;
  if (!entry.summary.empty())
    remarks.push_back(entry.summary);
  if (!isCalled(entry.kind)) {
    uint64_t size = sizeOf(entry.type);
    remarks.push_back(std::to_string(size) + (size == 1 ? " byte" : " bytes"));
  }
  for (Platform platform : allPlatforms) {
    if (const std::string *spelling = entry.spelling.find(platform))
      remarks.push_back(llvm::formatv("`{0}` on {1}", *spelling, platformName(platform)));
    if (isCalled(entry.kind) && !entry.generator.find(platform) && !entry.body.find(platform))
      remarks.push_back(("not on " + platformName(platform)).str());
  }
  return llvm::join(remarks, ", ");
}

void Registry::print(raw_ostream &out) const {
  static constexpr std::pair<Kind, StringRef> kinds[] = {{Kind::Type, "type"},
                                                         {Kind::Function, "function"},
                                                         {Kind::Constant, "constant"},
                                                         {Kind::Item, "item"},
                                                         {Kind::Record, "record"}};
  for (auto [kind, word] : kinds) {
    for (const Entry *entry : list(kind)) {
      std::string line = llvm::formatv("{0,-8}  {1,-34}  {2,-32}  {3}", word, entry->name,
                                       entry->type, remarksOn(*entry));
      out << StringRef(line).rtrim() << '\n';
    }
  }
}
