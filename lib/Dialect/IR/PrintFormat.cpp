#include "Dialect/IR/PrintFormat.h"

using namespace mlir;

llvm::Expected<std::string> sarek::widenFormat(StringRef format, TypeRange types,
                                               SmallVectorImpl<bool> *isUnsigned) {
  // The most that CUDA's printf takes.
  constexpr size_t mostValues = 32;
  if (types.size() > mostValues)
    return llvm::createStringError("expected at most " + Twine(mostValues) + " values");

  std::string widened;
  size_t used = 0;
  while (format.contains('%')) {
    size_t percent = format.find('%');
    widened += format.take_front(percent + 1);
    format = format.drop_front(percent + 1);
    if (format.consume_front("%")) {
      widened += '%';
      continue;
    }
    size_t options = std::min(format.find_first_not_of("-+ #.0123456789"), format.size());
    widened += format.take_front(options);
    format = format.drop_front(options).ltrim("hlz");

    StringRef conversion = format.take_front();
    format = format.drop_front(conversion.size());
    if (conversion.empty() || !StringRef("diuxXfFeEgG").contains(conversion))
      return llvm::createStringError("expected one of d, i, u, x, f, e and g after '%'");
    if (used == types.size())
      return llvm::createStringError("expected a value for each conversion in the format");
    Type type = types[used++];
    bool wantsInteger = StringRef("diuxX").contains(conversion);
    if (wantsInteger != type.isIntOrIndex())
      return llvm::createStringError("expected value " + Twine(used) + " to be " +
                                     (wantsInteger ? "an integer" : "a float") + ", for '%" +
                                     conversion + "'");
    widened += (wantsInteger ? "ll" : "") + conversion.str();
    if (isUnsigned)
      isUnsigned->push_back(type.isInteger(1) || StringRef("uxX").contains(conversion));
  }
  if (used != types.size())
    return llvm::createStringError("expected a conversion in the format for each value");
  return widened + format.str();
}
