#include "Values/Random.h"

#include "Values/Schema.h"
#include "llvm/Support/Parallel.h"

using namespace mlir;
using namespace sarek;

namespace {

/// SplitMix64 (Steele, Lea and Flood 2014).
class Generator {
public:
  explicit Generator(uint64_t seed) : state(seed) {}

  uint64_t next() {
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  /// A multiple of 2^-digits, which a float of that precision holds without rounding up to 1.
  double fraction(unsigned digits) {
    return static_cast<double>(next() >> (64 - digits)) / static_cast<double>(1ULL << digits);
  }

private:
  uint64_t state;
};

void fillScalar(Generator &generator, NumberFormat format, char *to) {
  if (format == NumberFormat{NumberFormat::Float, 4}) {
    // The common case is worth sparing the checks of `storeNumber`.
    auto value = static_cast<float>(generator.fraction(std::numeric_limits<float>::digits));
    std::memcpy(to, &value, sizeof value);
  } else if (format.isFloat()) {
    storeNumber(generator.fraction(APFloat::semanticsPrecision(format.semantics())), format, to);
  } else {
    storeNumber(format.isInteger() ? generator.next() % 100 : generator.next() % 2, format, to);
  }
}

void fill(Generator &generator, const Schema &element, char *to) {
  if (element.kind == Schema::Scalar)
    return fillScalar(generator, element.format, to);
  if (element.kind == Schema::Variant) {
    uint64_t tag = generator.next() % element.parts.size();
    storeNumber(tag, Schema::tagFormat, to);
    return fill(generator, element.parts[tag], to + element.payloadOffset());
  }
  for (const Schema &field : element.parts)
    fill(generator, field, to + field.offset);
}

llvm::Expected<SmallVector<int64_t>> parseShape(StringRef text) {
  SmallVector<int64_t> shape;
  if (text.empty())
    return shape;
  for (StringRef size : llvm::split(text, 'x'))
    if (size.getAsInteger(10, shape.emplace_back()) || shape.back() < 0)
      return llvm::createStringError("expected sizes such as 1000x16, but found '" + text + "'");
  return shape;
}

} // namespace

llvm::Expected<HostValue> sarek::makeRandom(StringRef shapeText, Type type, uint64_t seed) {
  llvm::Expected<SmallVector<int64_t>> shape = parseShape(shapeText);
  if (!shape)
    return shape.takeError();
  llvm::Expected<HostValue> value = allocateAs(type, *shape);
  if (!value || value->bytes().empty())
    return value;

  // Each chunk has a generator of its own, so the number of threads does not show.
  Schema element = Schema::of(value->elementType());
  MutableArrayRef<char> bytes = value->bytes();
  size_t chunkBytes = element.size << 16;
  uint64_t firstSeed = Generator(seed).next();
  llvm::parallelFor(0, llvm::divideCeil(bytes.size(), chunkBytes), [&](size_t number) {
    Generator generator(Generator(firstSeed + number).next());
    MutableArrayRef<char> chunk = bytes.drop_front(number * chunkBytes).take_front(chunkBytes);
    for (char *to = chunk.begin(), *end = chunk.end(); to != end; to += element.size)
      fill(generator, element, to);
  });
  return value;
}
