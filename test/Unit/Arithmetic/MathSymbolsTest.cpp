// Program tests reach only the host's instruction set; these cover what other CPUs would call.
#include "Compiler/MathSymbols.h"

#include "Conversion/Arithmetic/LowerArithmetic.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

#include <bit>
#include <gtest/gtest.h>

using namespace mlir;
using namespace sarek;

namespace {

std::string everyFunctionOn(StringRef type) {
  std::string body;
  for (StringRef op :
       {"acos", "acosh", "asin",  "asinh", "atan",  "atanh", "cbrt", "cos", "cosh", "erf", "erfc",
        "exp",  "exp2",  "expm1", "log",   "log10", "log1p", "log2", "sin", "sinh", "tan", "tanh"})
    body += llvm::formatv("%{0} = math.{0} %x : {1}\n", op, type);
  for (StringRef op : {"atan2", "powf"})
    body += llvm::formatv("%{0} = math.{0} %x, %x : {1}\n", op, type);
  return ("func.func @f(%x: " + type + ") {\n" + body + "return }").str();
}

#if defined(__x86_64__)
TEST(MathSymbols, SleefHasWhatEachInstructionSetCalls) {
  DialectRegistry dialects;
  registerDialects(dialects);
  MLIRContext context(dialects, MLIRContext::Threading::DISABLED);
  for (const char *features : {"", "+sse2", "+sse2,+sse4.1", "+avx,-avx2,+fma,+sse2,+sse4.1",
                               "+avx2,+fma", "+avx2,+avx512f,+fma"}) {
    for (StringRef type : {"f32", "f64", "vector<1xf32>", "vector<2xf32>", "vector<2xf64>",
                           "vector<8xf32>", "vector<4xf64>", "vector<32xf32>", "vector<16xf64>"}) {
      SCOPED_TRACE(features + (" on " + type.str()));
      OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(everyFunctionOn(type), &context);
      ASSERT_TRUE(succeeded(lowerArithmetic(*module, Target{.features = features})));
      ASSERT_TRUE(succeeded(verify(*module)));
      auto declared = module->getOps<LLVM::LLVMFuncOp>();
      EXPECT_GE(llvm::range_size(declared), 20U);
      for (LLVM::LLVMFuncOp function : declared)
        EXPECT_NE(findMathSymbol(function.getName()), nullptr) << function.getName().str();
    }
  }
}
#endif

template <typename Result, typename Argument>
Result call(StringRef name, Argument argument) {
  return reinterpret_cast<Result (*)(Argument)>(findMathSymbol(name))(argument);
}

TEST(MathSymbols, HalvesTravelInTheLowBitsOfAFloat) {
  auto bits = [](float half) { return std::bit_cast<uint32_t>(half) & 0xffff; };
  EXPECT_EQ(bits(call<float>("__truncsfhf2", -2.0F)), 0xc000U);
  EXPECT_EQ(bits(call<float>("__truncsfbf2", 1.0F + 0x3p-8F)), 0x3f82U);
  // Just above a tie, by less than a float can hold.
  EXPECT_EQ(bits(call<float>("__truncdfhf2", 1.0 + 0x1p-11 + 0x1p-40)), 0x3c01U);
  EXPECT_EQ(call<float>("__extendhfsf2", std::bit_cast<float>(0x12340001U)), 0x1p-24F);
}

TEST(MathSymbols, HalvesConvertAsAPFloatDoes) {
  for (auto [format, letter] : {std::pair{&APFloat::IEEEhalf(), "h"}, {&APFloat::BFloat(), "b"}}) {
    std::string extend = llvm::formatv("__extend{0}fsf2", letter);
    std::string round = llvm::formatv("__truncdf{0}f2", letter);
    for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
      double exact = APFloat(*format, APInt(16, bits)).convertToDouble();
      double extended = call<float>(extend, std::bit_cast<float>(bits));
      ASSERT_TRUE(extended == exact || (std::isnan(extended) && std::isnan(exact))) << bits;
      if (std::isnan(exact))
        continue;
      for (double factor : {1.0, 0.5, 1 + 0x1p-8, 1 + 0x1p-11, 1 + 0x3p-12, 1e200}) {
        APFloat expected(exact * factor);
        bool inexact = false;
        expected.convert(*format, APFloat::rmNearestTiesToEven, &inexact);
        ASSERT_EQ(std::bit_cast<uint32_t>(call<float>(round, exact * factor)),
                  expected.bitcastToAPInt().getZExtValue());
      }
    }
  }
}

TEST(MathSymbols, OffersOnlyNumericFunctions) {
  EXPECT_EQ(call<float>("roundevenf", 2.5F), 2.0F);
  EXPECT_EQ(call<double>("floor", -0.5), -1.0);
  EXPECT_EQ(findMathSymbol("malloc"), nullptr);
  EXPECT_EQ(findMathSymbol("Sleef_absent"), nullptr);
}

} // namespace
