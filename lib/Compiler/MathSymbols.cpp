#include "Compiler/MathSymbols.h"

#include "Compiler/Halves.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <dlfcn.h>
#include <sleef.h>

/// The shared library that holds a function. It need not be in the process's global scope.
template <typename Function>
static void *libraryOf(Function *function) {
  Dl_info info;
  if (dladdr(reinterpret_cast<void *>(function), &info) == 0)
    return nullptr;
  return dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

static void *findConversion(llvm::StringRef name) {
#define SAREK_CASE(symbol, Result, Argument, function)                                             \
  .Case(#symbol, reinterpret_cast<void *>(&function))
  return llvm::StringSwitch<void *>(name) SAREK_HALF_CONVERSIONS(SAREK_CASE).Default(nullptr);
#undef SAREK_CASE
}

static bool isLibmFallback(llvm::StringRef name) {
  static constexpr llvm::StringRef names[] = {"ceil",  "floor",     "fma",  "fmax",  "fmin",
                                              "fmod",  "ldexp",     "rint", "round", "roundeven",
                                              "trunc", "nearbyint", "sqrt"};
  name.consume_back("f");
  return llvm::is_contained(names, name);
}

void *sarek::findMathSymbol(llvm::StringRef name) {
  if (name.starts_with("Sleef_")) {
    static void *sleef = libraryOf(Sleef_sin_u10);
    return dlsym(sleef, name.str().c_str());
  }
  if (isLibmFallback(name)) {
    static void *libm = libraryOf(fmodf);
    return dlsym(libm, name.str().c_str());
  }
  return findConversion(name);
}
