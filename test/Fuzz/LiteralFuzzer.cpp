// Any text is refused, or is a value that prints as text which reads back as that value.
#include "Fuzzer.h"
#include "Values/Literal.h"

using namespace llvm;
using namespace sarek;

static std::string printed(const HostValue &value) {
  std::string text;
  raw_string_ostream out(text);
  printLiteral(out, value, Signedness::Signed);
  return text;
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  for (mlir::Type type : fuzz::argumentTypes()) {
    std::optional<HostValue> value = expectedToOptional(parseLiteral({data, size}, type));
    std::string text = value ? printed(*value) : "";
    if (!value || StringRef(text).contains("..."))
      continue;
    std::optional<HostValue> again = expectedToOptional(parseLiteral(text, type));
    // Every NaN prints alike.
    fuzz::require(again && again->shape() == value->shape() &&
                      (again->bytes() == value->bytes() || StringRef(text).contains("nan")),
                  "this does not read back: " + text);
  }
  return 0;
}
