// Any file is refused, or is a value that prints, and that survives being written and read again.
#include "Fuzzer.h"
#include "Values/Literal.h"
#include "Values/Npy.h"

using namespace llvm;
using namespace sarek;

static std::optional<HostValue> read(StringRef file, mlir::Type type) {
  return expectedToOptional(readNpy(file, type, [](const Twine &) {}));
}

static std::string written(const HostValue &value) {
  std::string file;
  raw_string_ostream out(file);
  writeNpy(out, value, Signedness::Signed);
  return file;
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  for (mlir::Type type : fuzz::argumentTypes())
    if (std::optional<HostValue> value = read({data, size}, type)) {
      printLiteral(nulls(), *value, Signedness::Signed);
      std::string file = written(*value);
      std::optional<HostValue> again = read(file, type);
      fuzz::require(again && written(*again) == file, "a file that was written does not read back");
    }
  return 0;
}
