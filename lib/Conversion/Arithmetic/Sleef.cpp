#include "Conversion/Arithmetic/Sleef.h"

#include "Conversion/Arithmetic/Registers.h"
#include "Conversion/Arithmetic/Stages.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sarek;

Sleef::Sleef(Emitter &e, const Target &target, Operation *symbolTable)
    : e(e), symbolTable(symbolTable) {
  fma = target.has("+avx2") && target.has("+fma");
  if (fma) {
    versions = {{0, "purecfma"}, {128, "avx2128"}, {256, "avx2"}};
    if (target.has("+avx512f"))
      versions.push_back({512, "avx512f"});
    return;
  }
  versions = {{0, "purec"}};
  if (target.has("+sse2"))
    versions.push_back({128, target.has("+sse4.1") ? "sse4" : "sse2"});
  if (target.has("+avx"))
    versions.push_back({256, "avx"});
}

Real Sleef::call(StringRef function, StringRef accuracy, ValueRange arguments) const {
  Real first(e, arguments.front());
  int64_t lanes = lanesOf(first);
  auto lanesIn = [&](const Version &version) -> int64_t {
    return std::max(1U, version.bits / first.element().getWidth());
  };
  const Version &version = *llvm::find_if(versions, [&](const Version &candidate) {
    return lanesIn(candidate) >= lanes || &candidate == &versions.back();
  });
  int64_t width = lanesIn(version);
  std::string name =
      llvm::formatv("Sleef_{0}_{1}{2}{3}_{4}{5}", fma ? "finz" : "cinz", function,
                    first.element().isF32() ? 'f' : 'd', width, accuracy, version.suffix);

  return {e, inRegisters(e, arguments, width, [&](ValueRange pieces) {
            return callPure(e, name, pieces, symbolTable);
          })};
}
