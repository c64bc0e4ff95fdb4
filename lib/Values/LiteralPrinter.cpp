#include "Values/Literal.h"

using namespace mlir;
using namespace sarek;

namespace {

// NumPy's choices.
constexpr uint64_t mostElementsPrintedWhole = 1000;
constexpr int64_t elementsAtEachEnd = 3;

void printName(raw_ostream &out, StringRef name) {
  if (name.empty() || name.find_first_of("[](){},: \t\r\n\"'") != StringRef::npos) {
    char quote = name.contains('"') ? '\'' : '"';
    out << quote << name << quote;
  } else {
    out << name;
  }
}

void printElement(raw_ostream &out, const Schema &element, const char *bytes) {
  if (element.kind == Schema::Scalar) {
    out << spellNumber(element.format, bytes);
    return;
  }
  if (element.kind == Schema::Variant) {
    const Schema *held = element.caseAt(bytes);
    // A program may return memory that it never wrote.
    if (!held) {
      out << "<invalid tag " << Schema::tagAt(bytes) << ">";
      return;
    }
    printName(out, held->name);
    if (!held->parts.empty())
      printElement(out, *held, bytes + held->offset);
    return;
  }
  bool isRecord = element.kind == Schema::Record;
  out << (isRecord ? "{" : "(");
  llvm::interleaveComma(element.parts, out, [&](const Schema &field) {
    if (isRecord) {
      printName(out, field.name);
      out << ": ";
    }
    printElement(out, field, bytes + field.offset);
  });
  out << (isRecord ? "}" : ")");
}

void printArray(raw_ostream &out, const Schema &element, ArrayRef<int64_t> shape,
                ArrayRef<char> bytes, bool elide) {
  if (shape.empty())
    return printElement(out, element, bytes.data());
  int64_t length = shape.front();
  out << "[";
  for (int64_t row = 0; row < length; ++row) {
    if (row > 0)
      out << ", ";
    if (elide && row == elementsAtEachEnd && length > 2 * elementsAtEachEnd) {
      out << "..., ";
      row = length - elementsAtEachEnd;
    }
    // Empty rows take no memory, so a small array of high rank could have billions.
    if (elide && row == 1 && bytes.empty() && shape[1] > 0) {
      out << "...";
      break;
    }
    size_t rowBytes = bytes.size() / length;
    printArray(out, element, shape.drop_front(), bytes.slice(row * rowBytes, rowBytes), elide);
  }
  out << "]";
}

} // namespace

void sarek::printLiteral(raw_ostream &out, const HostValue &value, Signedness signedness) {
  // An empty row takes room on the line too.
  uint64_t items = 1;
  for (int64_t size : value.shape().take_while([](int64_t size) { return size > 0; }))
    items = llvm::SaturatingMultiply<uint64_t>(items, size);
  printArray(out, Schema::of(value.elementType(), signedness), value.shape(), value.bytes(),
             items > mostElementsPrintedWhole);
}
