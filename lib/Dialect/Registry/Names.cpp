#include "Dialect/Registry/Names.h"

using namespace mlir;
using namespace sarek;

StringRef sarek::platformName(Platform platform) {
  static constexpr StringLiteral names[] = {"cpu", "cuda", "vulkan"};
  return names[static_cast<unsigned>(platform)];
}

StringRef sarek::lastWords(StringRef name, size_t count) {
  size_t dot = name.size();
  for (; count > 0 && dot != StringRef::npos; --count)
    dot = name.rfind('.', dot);
  return dot == StringRef::npos ? name : name.drop_front(dot + 1);
}

/// The name with `Gpu` in place of `Std`.
static std::string withoutAlias(StringRef name) {
  StringRef rest = name;
  rest.consume_front(standardPrefix);
  return rest.consume_front("Std.") ? (standardPrefix + "Gpu." + rest).str() : name.str();
}

bool sarek::isNameFor(StringRef written, StringRef full) {
  return lastWords(full, written.count('.') + 1) == written || withoutAlias(written) == full;
}

std::string sarek::nearestName(StringRef written, ArrayRef<const Registry::Entry *> entries) {
  std::string name = withoutAlias(written);
  StringRef word = lastWords(name, 1);
  size_t words = llvm::count(name, '.') + 1;

  // The last word has to be close. The modules may be quite wrong, and only rank those that are.
  unsigned mostEdits = std::max<size_t>(2, word.size() / 2);
  StringRef nearest;
  unsigned fewestEdits = std::numeric_limits<unsigned>::max();
  for (const Registry::Entry *entry : entries) {
    unsigned wordEdits = word.edit_distance_insensitive(lastWords(entry->name, 1));
    if (wordEdits > mostEdits || wordEdits >= word.size())
      continue;
    unsigned edits = wordEdits + lastWords(entry->name, words).edit_distance_insensitive(name);
    if (edits < fewestEdits) {
      fewestEdits = edits;
      nearest = entry->name;
    }
  }
  nearest.consume_front(standardPrefix);
  // A bare word is answered with one, since the types may pick any module that has it.
  return (words == 1 ? lastWords(nearest, 1) : nearest).str();
}
