// Single numbers in memory: reading them, converting them and spelling them.
#ifndef SAREK_VALUES_NUMBER_H
#define SAREK_VALUES_NUMBER_H

#include "llvm/ADT/APFloat.h"

#include <cstdint>
#include <string>
#include <variant>

namespace sarek {

/// How a number is held in memory, in the host's byte order.
struct NumberFormat {
  enum Kind : uint8_t { Bool, Signed, Unsigned, Float, BrainFloat };
  Kind kind = Bool;
  unsigned bytes = 1;

  bool operator==(const NumberFormat &) const = default;
  bool isInteger() const { return kind == Signed || kind == Unsigned; }
  bool isFloat() const { return kind == Float || kind == BrainFloat; }
  const llvm::fltSemantics &semantics() const;
};

/// Holds any number of any format exactly.
using Number = std::variant<int64_t, uint64_t, double>;

Number loadNumber(NumberFormat format, const char *from);

/// Returns false if the number does not fit. An integer fits if it does either as signed or as
/// unsigned. Only a float that goes to a float is rounded, and it has to stay finite if it was.
bool storeNumber(Number number, NumberFormat format, char *to);

/// The shortest text that reads back as the same number in the same format.
std::string spellNumber(NumberFormat format, const char *from);

} // namespace sarek

#endif // SAREK_VALUES_NUMBER_H
