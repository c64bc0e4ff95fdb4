#include "Values/Literal.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace sarek;
using llvm::formatv;

namespace {

/// The type leads the parser, so a literal cannot nest deeper than its type does.
class LiteralParser {
public:
  LiteralParser(StringRef text, Type type)
      : text(text), rest(text), type(type), schema(Schema::of(getElementTypeOrSelf(type))),
        shape(declaredShape(type).size(), ShapedType::kDynamic) {}

  llvm::Expected<HostValue> parse() {
    if (!parseArray(0) || !parseEnd())
      return llvm::createStringError(problem);
    // `[]` says nothing about the sizes within it.
    for (auto [size, declared] : llvm::zip_equal(shape, declaredShape(type)))
      if (ShapedType::isDynamic(size))
        size = ShapedType::isDynamic(declared) ? 0 : declared;
    llvm::Expected<HostValue> value = allocateAs(type, shape);
    if (value)
      llvm::copy(elements, value->bytes().begin());
    return value;
  }

private:
  bool parseArray(size_t dimension) {
    if (dimension == shape.size()) {
      elements.resize(elements.size() + schema.size);
      return parseElement(schema, elements.data() + elements.size() - schema.size);
    }
    StringRef start = rest.ltrim();
    int64_t length = 0;
    if (!parseList("[", "]", [&] { return ++length, parseArray(dimension + 1); }))
      return false;
    int64_t &size = shape[dimension];
    if (ShapedType::isStatic(size) && size != length)
      return fail(start, formatv("this row has length {0}, but the first has {1}", length, size));
    size = length;
    return true;
  }

  bool parseElement(const Schema &element, char *to) {
    switch (element.kind) {
    case Schema::Scalar:
      return parseScalar(element, to);
    case Schema::Record:
      return parseRecord(element, to);
    case Schema::Tuple:
      return parseTuple(element, to);
    case Schema::Variant:
      return parseVariant(element, to);
    }
    llvm_unreachable("every kind is handled");
  }

  bool parseRecord(const Schema &record, char *to) {
    StringRef start = rest.ltrim();
    llvm::SmallPtrSet<const Schema *, 8> given;
    auto parseField = [&] {
      StringRef name = takeName();
      const Schema *field = record.partNamed(name);
      if (!field)
        return unexpected(name, "one of the fields " + record.partNames());
      if (!given.insert(field).second)
        return fail(name, "field '" + name + "' is given twice");
      return expect(":") && parseElement(*field, to + field->offset);
    };
    if (!parseList("{", "}", parseField))
      return false;
    for (const Schema &field : record.parts)
      if (!given.contains(&field))
        return fail(start, "field '" + field.name + "' is missing");
    return true;
  }

  bool parseTuple(const Schema &tuple, char *to) {
    StringRef start = rest.ltrim();
    size_t count = 0;
    auto wrongCount = [&](StringRef where, const Twine &found) {
      return fail(where, formatv("expected {0} value{1}, but found ", tuple.parts.size(),
                                 tuple.parts.size() == 1 ? "" : "s") +
                             found);
    };
    auto parseField = [&] {
      if (count == tuple.parts.size())
        return wrongCount(start, "more");
      const Schema &field = tuple.parts[count++];
      return parseElement(field, to + field.offset);
    };
    return parseList("(", ")", parseField) &&
           (count == tuple.parts.size() || wrongCount(start, Twine(count)));
  }

  bool parseVariant(const Schema &variant, char *to) {
    StringRef name = takeName();
    const Schema *chosen = variant.partNamed(name);
    if (!chosen)
      return unexpected(name, "one of the cases " + variant.partNames());
    storeNumber(int64_t{chosen - variant.parts.data()}, Schema::tagFormat, to);
    if (chosen->parts.empty() && !rest.ltrim().starts_with("("))
      return true;
    return parseTuple(*chosen, to + chosen->offset);
  }

  bool parseScalar(const Schema &scalar, char *to) {
    NumberFormat format = scalar.format;
    StringRef word = takeWord();
    // Reading a number takes quadratic time.
    constexpr size_t longestNumber = 4096;
    if (word.size() > longestNumber)
      return fail(word, formatv("a number of {0} characters is over the limit of {1}", word.size(),
                                longestNumber));
    if (format.kind == NumberFormat::Bool)
      for (bool truth : {false, true})
        if (word.equals_insensitive(truth ? "true" : "false"))
          return storeNumber(uint64_t{truth}, format, to);

    // Quadruple precision holds every 64-bit integer, however it is spelled.
    APFloat value(format.isFloat() ? format.semantics() : APFloat::IEEEquad());
    std::optional<APFloat::opStatus> status = parseNumber(word, value);
    if (!status)
      return unexpected(word, "a value of type " + spellType(scalar.type));
    bool fits = format.isFloat() ? !(*status & APFloat::opOverflow) &&
                                       storeNumber(value.convertToDouble(), format, to)
                                 : *status == APFloat::opOK && storeInteger(value, format, to);
    return fits || fail(word, word + " does not fit in " + spellType(scalar.type));
  }

  static std::optional<APFloat::opStatus> parseNumber(StringRef word, APFloat &value) {
    // APFloat alone would read "1e" and "nan123", but not "+inf" or "0x10".
    static const llvm::Regex syntax(
        "^[+-]?(nan|inf|0x[0-9a-f]+|([0-9]+[.]?[0-9]*|[.][0-9]+)(e[+-]?[0-9]+)?)$");
    std::string spelling = word.lower();
    if (!syntax.match(spelling))
      return std::nullopt;
    std::erase(spelling, '+');
    if (StringRef(spelling).contains('x'))
      spelling += "p0";
    return llvm::expectedToOptional(
        value.convertFromString(spelling, APFloat::rmNearestTiesToEven));
  }

  static bool storeInteger(const APFloat &value, NumberFormat format, char *to) {
    llvm::APSInt integer(64, /*isUnsigned=*/!value.isNegative());
    bool exact = false;
    if (value.convertToInteger(integer, APFloat::rmTowardZero, &exact) != APFloat::opOK)
      return false;
    return storeNumber(value.isNegative() ? Number(integer.getSExtValue())
                                          : Number(integer.getZExtValue()),
                       format, to);
  }

  /// Items between brackets, separated by commas. A comma may follow the last.
  bool parseList(StringRef open, StringRef close, function_ref<bool()> parseItem) {
    if (!expect(open))
      return false;
    while (!accept(close)) {
      if (!parseItem())
        return false;
      if (accept(close))
        return true;
      if (!accept(","))
        return unexpected(takeWord(), "',' or '" + close + "'");
    }
    return true;
  }

  bool parseEnd() { return rest.ltrim().empty() || unexpected(takeWord(), "the end"); }

  bool accept(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  bool expect(StringRef token) {
    return accept(token) || unexpected(takeWord(), "'" + token + "'");
  }

  StringRef takeWord() {
    rest = rest.ltrim();
    StringRef word = rest.take_front(rest.find_first_of("[](){},: \t\r\n"));
    rest = rest.drop_front(word.size());
    return word;
  }

  /// A word, or anything between quotes.
  StringRef takeName() {
    rest = rest.ltrim();
    bool quoted = rest.starts_with("\"") || rest.starts_with("'");
    size_t end = quoted ? rest.find(rest.front(), 1) : StringRef::npos;
    if (end == StringRef::npos)
      return takeWord();
    StringRef name = rest.slice(1, end);
    rest = rest.drop_front(end + 1);
    return name;
  }

  /// `word` is empty where punctuation or the end was found.
  bool unexpected(StringRef word, const Twine &expected) {
    StringRef found = word.empty() ? text.substr(word.data() - text.data(), 1) : word;
    return fail(word, "expected " + expected + ", but found " +
                          (found.empty() ? "the end" : "'" + found.str() + "'"));
  }

  bool fail(StringRef where, const Twine &message) {
    problem = ("at character " + Twine(where.data() - text.data() + 1) + ": " + message).str();
    return false;
  }

  StringRef text;
  StringRef rest;
  Type type;
  Schema schema;
  SmallVector<int64_t> shape;
  std::vector<char> elements;
  std::string problem;
};

} // namespace

llvm::Expected<HostValue> sarek::parseLiteral(StringRef text, Type type) {
  return LiteralParser(text, type).parse();
}
