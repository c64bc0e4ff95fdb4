#include "Values/NpyHeader.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace sarek;

namespace {

constexpr unsigned deepestStructure = 1024;
/// Room for the largest aggregate, with long names.
constexpr uint64_t longestHeader = 16 << 20;

void appendUtf8(std::string &text, unsigned codePoint) {
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
  char *end = bytes.data();
  if (ConvertCodePointToUTF8(codePoint, end))
    text.append(bytes.data(), end);
}

/// From a code such as `<f4`.
Dtype dtypeOfCode(StringRef code) {
  Dtype dtype{.spelling = "'" + code.str() + "'", .bigEndian = code.starts_with(">")};
  code = code.ltrim("<>|=");
  char letter = code.empty() ? '\0' : code.front();
  code = code.substr(1);
  if (code.consumeInteger(10, dtype.size) || !code.empty())
    return dtype;

  auto setNumber = [&](NumberFormat::Kind kind, const Twine &spelling) {
    dtype.kind = Dtype::Numeric;
    dtype.format = {kind, static_cast<unsigned>(dtype.size)};
    dtype.spelling = spelling.str();
  };
  bool isMachineSize = isPowerOf2_64(dtype.size) && dtype.size <= 8;
  if (letter == 'b' && dtype.size == 1)
    setNumber(NumberFormat::Bool, "bool");
  else if (letter == 'i' && isMachineSize)
    setNumber(NumberFormat::Signed, "int" + Twine(8 * dtype.size));
  else if (letter == 'u' && isMachineSize)
    setNumber(NumberFormat::Unsigned, "uint" + Twine(8 * dtype.size));
  else if (letter == 'f' && isMachineSize && dtype.size > 1)
    setNumber(NumberFormat::Float, "float" + Twine(8 * dtype.size));
  else if (letter == 'V')
    dtype.kind = Dtype::Bytes;
  return dtype;
}

/// Reads the part of Python's syntax that NumPy writes.
class DictionaryParser {
public:
  DictionaryParser(StringRef text, bool isLatin1) : rest(text), isLatin1(isLatin1) {}

  Expected<NpyHeader> parse() {
    NpyHeader header;
    StringSet<> keys;
    auto parseEntry = [&] {
      std::string key;
      if (!parseString(key) || !keys.insert(key).second || !accept(":"))
        return false;
      if (key == "descr")
        return parseDtype(header.dtype, 0);
      if (key == "shape")
        return parseShape(header.shape);
      header.fortranOrder = accept("True");
      return key == "fortran_order" && (header.fortranOrder || accept("False"));
    };
    bool parsed = parseList("{", "}", parseEntry) && rest.ltrim().empty();
    if (tooDeep)
      return createStringError("the fields are nested more than " + Twine(deepestStructure) +
                               " deep");
    if (!parsed)
      return createStringError("the header is damaged near '" +
                               rest.take_front(24).take_while(isPrint).rtrim() + "'");
    for (StringRef key : {"descr", "fortran_order", "shape"})
      if (!keys.contains(key))
        return createStringError("the header has no '" + key + "'");
    return header;
  }

private:
  bool parseDtype(Dtype &dtype, unsigned depth) {
    if (std::string code; parseString(code)) {
      dtype = dtypeOfCode(code);
      return true;
    }
    tooDeep = depth == deepestStructure;
    dtype = {.kind = Dtype::Structure, .spelling = "a structure"};
    return !tooDeep && parseList("[", "]", [&] { return parseField(dtype, depth + 1); });
  }

  /// `(name, dtype)` or `(name, dtype, shape)`. Padding is a field with no name.
  bool parseField(Dtype &structure, unsigned depth) {
    std::string name;
    Dtype field;
    if (!accept("(") || !parseFieldName(name) || !accept(",") || !parseDtype(field, depth))
      return false;
    if (accept(",") && rest.ltrim().starts_with("(") && !parseFieldShape(field))
      return false;
    field.name = name;
    field.offset = structure.size;
    structure.size = SaturatingAdd(structure.size, field.size);
    if (!name.empty() || field.kind != Dtype::Bytes)
      structure.fields.push_back(std::move(field));
    return accept(")");
  }

  /// `name` or `(title, name)`.
  bool parseFieldName(std::string &name) {
    return parseString(name) || parseList("(", ")", [&] { return parseString(name); });
  }

  /// Only an array of bytes is of any use, as a variant's payload.
  bool parseFieldShape(Dtype &field) {
    SmallVector<int64_t> shape;
    if (!parseShape(shape))
      return false;
    field.kind = field.kind == Dtype::Numeric && field.size == 1 ? Dtype::Bytes : Dtype::Other;
    field.spelling = "an array of " + field.spelling;
    for (int64_t size : shape)
      field.size = SaturatingMultiply<uint64_t>(field.size, size);
    return true;
  }

  bool parseShape(SmallVector<int64_t> &shape) {
    return parseList("(", ")", [&] {
      if (rest.consumeInteger(10, shape.emplace_back()))
        return false;
      accept("L"); // Python 2 marks long integers.
      return shape.back() >= 0;
    });
  }

  bool parseString(std::string &text) {
    rest = rest.ltrim();
    StringRef quote = rest.take_front();
    if (!accept("'") && !accept("\""))
      return false;
    text.clear();
    while (!rest.consume_front(quote)) {
      if (rest.empty())
        return false;
      char next = takeCharacter();
      if (next == '\\') {
        if (!parseEscape(text))
          return false;
      } else if (isLatin1) {
        appendUtf8(text, static_cast<unsigned char>(next));
      } else {
        text += next;
      }
    }
    return true;
  }

  bool parseEscape(std::string &text) {
    if (rest.empty())
      return false;
    char letter = takeCharacter();
    if (size_t which = StringRef("xuU").find(letter); which != StringRef::npos) {
      size_t digits = size_t{2} << which;
      unsigned codePoint = 0;
      if (rest.take_front(digits).getAsInteger(16, codePoint))
        return false;
      rest = rest.substr(digits);
      appendUtf8(text, codePoint);
    } else {
      size_t control = StringRef("nrt").find(letter);
      text += control == StringRef::npos ? letter : "\n\r\t"[control];
    }
    return true;
  }

  bool parseList(StringRef open, StringRef close, function_ref<bool()> parseItem) {
    if (!accept(open))
      return false;
    while (!accept(close)) {
      if (!parseItem())
        return false;
      if (!accept(","))
        return accept(close);
    }
    return true;
  }

  bool accept(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  char takeCharacter() {
    char first = rest.front();
    rest = rest.drop_front();
    return first;
  }

  StringRef rest;
  bool isLatin1;
  bool tooDeep = false;
};

} // namespace

Expected<NpyHeader> sarek::consumeNpyHeader(StringRef &file) {
  auto truncated = [] { return createStringError("the file is truncated within its header"); };
  if (file.empty())
    return createStringError("the file is empty");
  if (file.starts_with("PK\3\4"))
    return createStringError("this is a zip archive (.npz); save one array with numpy.save");
  if (!npySignature.starts_with(file.take_front(npySignature.size())))
    return createStringError("this is not a .npy file: it lacks NumPy's signature");
  file = file.substr(npySignature.size());
  if (file.size() < 2)
    return truncated();

  unsigned major = file.bytes_begin()[0];
  unsigned minor = file.bytes_begin()[1];
  if (major < 1 || major > 3 || minor != 0)
    return createStringError(
        formatv("the format's version is {0}.{1}; 1.0, 2.0 and 3.0 are known", major, minor).str());
  NumberFormat lengthFormat{NumberFormat::Unsigned, major == 1 ? 2U : 4U};
  file = file.drop_front(2);
  if (file.size() < lengthFormat.bytes)
    return truncated();
  uint64_t length = std::get<uint64_t>(loadNumber(lengthFormat, file.begin()));
  file = file.drop_front(lengthFormat.bytes);
  if (file.size() < length)
    return truncated();
  if (length > longestHeader)
    return createStringError("a header of " + Twine(length) + " bytes is over the limit of " +
                             Twine(longestHeader));

  StringRef dictionary = file.take_front(length);
  file = file.drop_front(length);
  return DictionaryParser(dictionary, /*isLatin1=*/major < 3).parse();
}
