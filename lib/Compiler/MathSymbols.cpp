#include "Compiler/MathSymbols.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringSwitch.h"

#include <bit>
#include <cmath>
#include <dlfcn.h>
#include <sleef.h>

using llvm::APFloat;

/// The shared library that holds a function. It need not be in the process's global scope.
template <typename Function>
static void *libraryOf(Function *function) {
  Dl_info info;
  if (dladdr(reinterpret_cast<void *>(function), &info) == 0)
    return nullptr;
  return dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

// Not every libgcc has the conversions of halves. A half travels in the low bits of a float's
// register, so these spell it `float`, and need no compiler that knows the type.

template <const llvm::fltSemantics &(*Half)(), typename Wide>
static float roundToHalf(Wide value) {
  APFloat number(value);
  bool inexact = false;
  number.convert(Half(), APFloat::rmNearestTiesToEven, &inexact);
  return std::bit_cast<float>(static_cast<uint32_t>(number.bitcastToAPInt().getZExtValue()));
}

template <const llvm::fltSemantics &(*Half)(), typename Wide>
static Wide extendHalf(float half) {
  auto bits = static_cast<uint16_t>(std::bit_cast<uint32_t>(half));
  return APFloat(Half(), llvm::APInt(16, bits)).convertToFloat();
}

static void *findConversion(llvm::StringRef name) {
  auto address = [](auto *function) { return reinterpret_cast<void *>(function); };
  return llvm::StringSwitch<void *>(name)
      .Case("__truncsfhf2", address(roundToHalf<APFloat::IEEEhalf, float>))
      .Case("__truncdfhf2", address(roundToHalf<APFloat::IEEEhalf, double>))
      .Case("__truncsfbf2", address(roundToHalf<APFloat::BFloat, float>))
      .Case("__truncdfbf2", address(roundToHalf<APFloat::BFloat, double>))
      .Case("__extendhfsf2", address(extendHalf<APFloat::IEEEhalf, float>))
      .Case("__extendhfdf2", address(extendHalf<APFloat::IEEEhalf, double>))
      .Case("__extendbfsf2", address(extendHalf<APFloat::BFloat, float>))
      .Default(nullptr);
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
