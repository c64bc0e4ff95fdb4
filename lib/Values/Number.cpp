#include "Values/Number.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

using namespace sarek;
using llvm::APFloat;

static_assert(std::endian::native == std::endian::little,
              "a narrow integer is taken to be the first bytes of a wide one");

const llvm::fltSemantics &NumberFormat::semantics() const {
  if (kind == BrainFloat)
    return APFloat::BFloat();
  if (bytes == 2)
    return APFloat::IEEEhalf();
  return bytes == 4 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

namespace {

double floatFromBits(NumberFormat format, uint64_t bits) {
  if (format.bytes == 8)
    return std::bit_cast<double>(bits);
  if (format.bytes == 4)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return APFloat(format.semantics(), llvm::APInt(16, bits)).convertToDouble();
}

uint64_t bitsOfNearestFloat(NumberFormat format, double value) {
  if (format.bytes == 8)
    return std::bit_cast<uint64_t>(value);
  if (format.bytes == 4)
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  APFloat narrow(value);
  bool inexact = false;
  narrow.convert(format.semantics(), APFloat::rmNearestTiesToEven, &inexact);
  return narrow.bitcastToAPInt().getZExtValue();
}

/// An integer from -2^63 up to 2^64 - 1.
struct Integer {
  bool negative;
  uint64_t bits;
  bool operator==(const Integer &) const = default;
};

std::optional<Integer> asInteger(Number number) {
  if (const auto *value = std::get_if<int64_t>(&number))
    return Integer{*value < 0, static_cast<uint64_t>(*value)};
  if (const auto *value = std::get_if<uint64_t>(&number))
    return Integer{false, *value};
  double value = std::get<double>(number);
  if (value != std::trunc(value) || value < -0x1p63 || value >= 0x1p64)
    return std::nullopt;
  return value < 0 ? asInteger(static_cast<int64_t>(value))
                   : asInteger(static_cast<uint64_t>(value));
}

std::optional<uint64_t> integerBits(Number number, unsigned width) {
  std::optional<Integer> integer = asInteger(number);
  if (!integer)
    return std::nullopt;
  bool fits = integer->negative
                  ? width > 1 && llvm::isIntN(width, static_cast<int64_t>(integer->bits))
                  : llvm::isUIntN(width, integer->bits);
  return fits ? std::optional(integer->bits) : std::nullopt;
}

std::optional<uint64_t> floatBits(Number number, NumberFormat format) {
  double wide = std::visit([](auto value) { return static_cast<double>(value); }, number);
  uint64_t bits = bitsOfNearestFloat(format, wide);
  double rounded = floatFromBits(format, bits);
  bool fits = std::holds_alternative<double>(number) ? std::isinf(rounded) == std::isinf(wide)
                                                     : asInteger(rounded) == asInteger(number);
  return fits ? std::optional(bits) : std::nullopt;
}

/// The fewest digits that identify a finite float, as `d.ddde+dd`.
std::string shortestScientific(NumberFormat format, double value) {
  auto spell = [](auto number, auto... precision) {
    std::array<char, 32> text{};
    return std::string(text.data(), std::to_chars(text.data(), text.data() + text.size(), number,
                                                  std::chars_format::scientific, precision...)
                                        .ptr);
  };
  if (format.bytes == 8)
    return spell(value);
  if (format.bytes == 4)
    return spell(static_cast<float>(value));
  for (int precision = 0;; ++precision) {
    std::string text = spell(value, precision);
    if (APFloat(format.semantics(), text).convertToDouble() == value)
      return text;
  }
}

/// As Python does: positional for everyday magnitudes, and then always with a point.
std::string spellFloat(NumberFormat format, double value) {
  if (std::isnan(value))
    return "nan";
  if (std::signbit(value))
    return "-" + spellFloat(format, -value);
  if (std::isinf(value))
    return "inf";

  std::string scientific = shortestScientific(format, value);
  size_t e = scientific.find('e');
  int exponent = std::stoi(scientific.substr(e + 1));
  if (exponent < -4 || exponent >= 16)
    return scientific;

  std::string digits = scientific.substr(0, e);
  std::erase(digits, '.');
  if (exponent < 0)
    return "0." + std::string(-exponent - 1, '0') + digits;
  size_t point = exponent + 1;
  digits.resize(std::max(digits.size(), point + 1), '0');
  return digits.insert(point, ".");
}

} // namespace

Number sarek::loadNumber(NumberFormat format, const char *from) {
  uint64_t bits = 0;
  std::memcpy(&bits, from, format.bytes);
  if (format.isFloat())
    return floatFromBits(format, bits);
  if (format.kind == NumberFormat::Signed)
    return llvm::SignExtend64(bits, 8 * format.bytes);
  return format.kind == NumberFormat::Bool ? uint64_t{bits != 0} : bits;
}

bool sarek::storeNumber(Number number, NumberFormat format, char *to) {
  std::optional<uint64_t> bits =
      format.isFloat() ? floatBits(number, format)
                       : integerBits(number, format.isInteger() ? 8 * format.bytes : 1);
  if (bits)
    std::memcpy(to, &*bits, format.bytes);
  return bits.has_value();
}

std::string sarek::spellNumber(NumberFormat format, const char *from) {
  Number number = loadNumber(format, from);
  if (format.isFloat())
    return spellFloat(format, std::get<double>(number));
  if (format.kind == NumberFormat::Signed)
    return llvm::itostr(std::get<int64_t>(number));
  uint64_t value = std::get<uint64_t>(number);
  return format.kind == NumberFormat::Bool ? llvm::toStringRef(value != 0).str()
                                           : llvm::utostr(value);
}
