#include "Compiler/TextLimits.h"

#include "Dialect/Transforms/VerifyLimits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace sarek;

namespace {

/// MLIR reads an integer in cubic time, and a shape in quadratic time.
constexpr size_t longestWord = 4096;
/// A message spells out the aliases in a type, and thirty lines can make that a billion.
constexpr uint64_t mostAliasUses = 1 << 20;

/// A comment, a string, an arrow, a name, a number, or one character.
StringRef firstToken(StringRef text) {
  if (text.starts_with("//"))
    return text.take_front(text.find_first_of("\r\n"));
  if (text.starts_with("->"))
    return text.take_front(2);
  size_t end = 1;
  if (text.front() == '"') {
    while (end < text.size() && text[end] != '"' && text[end] != '\n')
      end += text[end] == '\\' ? 2 : 1;
    return text.take_front(end + 1);
  }
  bool hasSigil = StringRef("#!%^").contains(text.front());
  auto isInWord = [&](char c) {
    return isAlnum(c) || c == '_' || c == '.' || c == '$' || (hasSigil && c == '-');
  };
  if (hasSigil || isInWord(text.front()))
    while (end < text.size() && isInWord(text[end]))
      ++end;
  return text.take_front(end);
}

bool isAlias(StringRef token) { return token.starts_with("#") || token.starts_with("!"); }

class Scanner {
public:
  /// What is wrong once `token` is read, or nothing. `following` is the token after it.
  std::string read(StringRef token, StringRef following) {
    if (token.size() > longestWord && token.front() != '"')
      return "a name or number of " + utostr(token.size()) + " characters is over the limit of " +
             utostr(longestWord);
    if (open.empty())
      followDefinitions(token, following);
    followBrackets(token);
    followOperators(token);

    size_t depth = open.size();
    if (defining) {
      if (isAlias(token) && !(open.empty() && following == "=")) {
        Alias used = aliases.lookup(token);
        depth += used.depth;
        defining->uses += used.uses + 1;
      }
      defining->depth = std::max(defining->depth, depth);
      if (defining->uses > mostAliasUses)
        return "written out, this alias holds more than the limit of " + utostr(mostAliasUses) +
               " others";
    }
    if (depth > nestingLimit)
      return "nesting is deeper than the limit of " + utostr(nestingLimit);
    if (operators > nestingLimit)
      return "an expression has more than the limit of " + utostr(nestingLimit) + " operators";
    return "";
  }

private:
  /// What an alias comes to when those in it are written out.
  struct Alias {
    size_t depth = 0;
    uint64_t uses = 0;
  };

  /// A definition ends at the next one, or at an op.
  void followDefinitions(StringRef token, StringRef following) {
    bool isOp = token == "module" || token.starts_with("%") ||
                (isAlpha(token.front()) && token.contains('.')) ||
                (token.starts_with("\"") && following == "(");
    if (isAlias(token) && following == "=")
      defining = &(aliases[token] = {});
    else if (isOp)
      defining = nullptr;
  }

  void followBrackets(StringRef token) {
    char character = token.front();
    if (StringRef("([{<").contains(character)) {
      open += character;
    } else if (character == '>' && open.ends_with('<')) {
      open.pop_back();
    } else if (StringRef(")]}").contains(character)) {
      // This also drops any `<` that was a comparison, in an affine set.
      size_t opener = open.find_last_not_of('<');
      open.resize(opener == std::string::npos ? 0 : opener);
    }
  }

  /// The parser recurses at each operator of an affine expression.
  void followOperators(StringRef token) {
    if (token == "," || token == ":" || token == "=")
      operators = 0;
    else if (is_contained({"+", "-", "*", "floordiv", "ceildiv", "mod"}, token))
      ++operators;
  }

  std::string open;
  size_t operators = 0;
  StringMap<Alias> aliases;
  Alias *defining = nullptr;
};

} // namespace

std::optional<Excess> sarek::findExcess(StringRef text) {
  StringRef rest = text;
  auto take = [&] {
    while (!(rest = rest.ltrim()).empty()) {
      StringRef token = firstToken(rest);
      rest = rest.drop_front(token.size());
      if (!token.starts_with("//"))
        return token;
    }
    return StringRef();
  };
  Scanner scanner;
  for (StringRef token = take(), following; !token.empty(); token = following) {
    following = take();
    if (std::string message = scanner.read(token, following); !message.empty())
      return Excess{static_cast<size_t>(token.data() - text.data()), std::move(message)};
  }
  return std::nullopt;
}
