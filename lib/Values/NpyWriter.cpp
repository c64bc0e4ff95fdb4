#include "Values/Npy.h"

#include "Values/NpyHeader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace sarek;

namespace {

std::string pythonString(StringRef text) {
  // NumPy could not read the header at all if a name in it were not UTF-8.
  bool isText = json::isUTF8(text);
  std::string quoted = "'";
  for (char character : text) {
    if ((isASCII(character) || !isText) &&
        (!isPrint(character) || character == '\'' || character == '\\'))
      quoted += "\\x" + toHex(StringRef(&character, 1));
    else
      quoted += character;
  }
  return quoted + "'";
}

std::string describeBytes(uint64_t count) { return formatv("'|V{0}'", count); }

std::string describeNumber(NumberFormat format) {
  if (format.kind == NumberFormat::BrainFloat)
    return describeBytes(format.bytes);
  char letter = 'b';
  if (format.isFloat())
    letter = 'f';
  else if (format.isInteger())
    letter = format.kind == NumberFormat::Signed ? 'i' : 'u';
  return formatv("'{0}{1}{2}'", format.bytes == 1 ? '|' : '<', letter, format.bytes);
}

/// The `descr` of a header, which has no offsets: gaps are fields with no name.
std::string describe(const Schema &element) {
  if (element.kind == Schema::Scalar)
    return describeNumber(element.format);

  SmallVector<std::string> fields;
  uint64_t end = 0;
  auto padTo = [&](uint64_t offset) {
    if (offset > end)
      fields.push_back("('', " + describeBytes(offset - end) + ")");
  };
  auto add = [&](StringRef name, uint64_t offset, uint64_t size, const std::string &description) {
    padTo(offset);
    fields.push_back("(" + pythonString(name) + ", " + description + ")");
    end = offset + size;
  };
  if (element.kind == Schema::Variant) {
    uint64_t payloadBytes = element.size - element.payloadOffset();
    add("tag", 0, Schema::tagFormat.bytes, describeNumber(Schema::tagFormat));
    add("payload", element.payloadOffset(), payloadBytes, describeBytes(payloadBytes));
  } else {
    for (const Schema &field : element.parts)
      add(field.name, field.offset, field.size, describe(field));
  }
  padTo(element.size);
  return "[" + join(fields, ", ") + "]";
}

/// In the oldest version of the format that can hold it, as NumPy does.
void writeHeader(raw_ostream &out, const Schema &element, ArrayRef<int64_t> shape) {
  std::string dictionary =
      formatv("{{'descr': {0}, 'fortran_order': False, 'shape': ({1}{2}), }", describe(element),
              iterator_range(shape), shape.size() == 1 ? "," : "");
  constexpr size_t alignment = 64;
  char version = 3;
  if (isASCII(dictionary))
    version = dictionary.size() + alignment <= UINT16_MAX ? 1 : 2;
  size_t start = npySignature.size() + 2 + (version == 1 ? 2 : 4);
  dictionary.resize(alignTo(start + dictionary.size() + 1, alignment) - start, ' ');
  dictionary.back() = '\n';

  out << npySignature << version << '\0';
  if (version == 1)
    support::endian::write<uint16_t>(out, dictionary.size(), endianness::little);
  else
    support::endian::write<uint32_t>(out, dictionary.size(), endianness::little);
  out << dictionary;
}

/// Devices leave anything in padding, and equal results should make equal files.
void copyWithoutPadding(const Schema &element, const char *from, char *to) {
  ArrayRef<Schema> parts = element.parts;
  if (element.kind == Schema::Scalar) {
    std::memcpy(to, from, element.size);
  } else if (element.kind == Schema::Variant) {
    std::memcpy(to, from, Schema::tagFormat.bytes);
    const Schema *held = element.caseAt(from);
    parts = held ? ArrayRef(*held) : ArrayRef<Schema>();
  }
  for (const Schema &part : parts)
    copyWithoutPadding(part, from + part.offset, to + part.offset);
}

} // namespace

void sarek::writeNpy(raw_ostream &out, const HostValue &value, Signedness signedness) {
  Schema element = Schema::of(value.elementType(), signedness);
  writeHeader(out, element, value.shape());
  ArrayRef<char> bytes = value.bytes();
  if (element.kind == Schema::Scalar) {
    out.write(bytes.data(), bytes.size());
    return;
  }
  std::string clean;
  for (const char *from = bytes.begin(); from != bytes.end(); from += element.size) {
    clean.assign(element.size, '\0');
    copyWithoutPadding(element, from, clean.data());
    out << clean;
  }
}
