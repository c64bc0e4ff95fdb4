#include "Sarek/Registry.h"

#include "Dialect/Registry/ResolveIntrinsics.h"
#include "Sarek/IR/IntrinsicOps.h"
#include "Sarek/IR/Layout.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

using namespace mlir;
using namespace sarek;
using testing::HasSubstr;
using Kind = Registry::Kind;

namespace {

template <typename Op>
SmallVector<Value> withItself(ImplicitLocOpBuilder &builder, ValueRange x) {
  return {Op::create(builder, x[0], x[0])};
}

DialectRegistry allDialects() {
  DialectRegistry dialects;
  registerDialects(dialects);
  return dialects;
}

class RegistryTest : public testing::Test {
protected:
  RegistryTest() { context.loadAllAvailableDialects(); }

  OwningOpRef<ModuleOp> parse(StringRef source) {
    return parseSourceString<ModuleOp>(source, &context);
  }

  /// The function `f32 -> f32` that uses an entry, once resolved; or the error.
  std::string resolved(StringRef use, Platform platform = Platform::Cpu) {
    OwningOpRef<ModuleOp> module =
        parse(("func.func @f(%x: f32) -> f32 { %y = sarek.intrinsic " + use + " return %y : f32 }")
                  .str());
    if (failed(resolveIntrinsics(*module, platform)))
      return diagnostic;
    std::string text;
    llvm::raw_string_ostream(text) << *module;
    return text;
  }

  MLIRContext context{allDialects(), MLIRContext::Threading::DISABLED};
  Registry &registry = Registry::of(context);
  Type f32 = Float32Type::get(&context);
  FunctionType unary = FunctionType::get(&context, f32, f32);
  std::string diagnostic;
  ScopedDiagnosticHandler handler{&context, [this](Diagnostic &d) { diagnostic = d.str(); }};
};

TEST_F(RegistryTest, FindsAnEntryByWholeWordsFromTheEnd) {
  auto full = registry.find(Kind::Function, "Sarek_stdlib.Float32.sin");
  ASSERT_EQ(full.size(), 1U);
  EXPECT_EQ(full[0]->type, unary);
  EXPECT_EQ(registry.find(Kind::Function, "Float32.sin"), full);
  EXPECT_EQ(registry.find(Kind::Function, "sin").size(), 2U);
  for (StringRef wrong : {"32.sin", "in", ".sin", "sin.", "", "Sarek_stdlib.sin", "Std.sin"})
    EXPECT_FALSE(registry.contains(Kind::Function, wrong)) << wrong.str();
  EXPECT_FALSE(registry.contains(Kind::Constant, "sin"));
  EXPECT_EQ(registry.find(Kind::Constant, "Std.lane_id"), registry.find(Kind::Constant, "lane_id"));
}

TEST_F(RegistryTest, BelongsToOneContext) {
  ASSERT_EQ(toString(registry.addType("Mine.metres", f32, "float")), "");
  EXPECT_EQ(&Registry::of(context), &registry);
  MLIRContext other;
  EXPECT_FALSE(Registry::of(other).contains(Kind::Type, "metres"));
  EXPECT_TRUE(Registry::of(other).contains(Kind::Type, "float32"));
}

TEST_F(RegistryTest, TypesHaveASizeAndSpellings) {
  Type pair = parseType("!sarek.tuple<f32, f32>", &context);
  auto spelling = PerPlatform<std::string>("float _Complex").set(Platform::Cuda, "float2");
  ASSERT_EQ(toString(registry.addType("Mine.complex", pair, spelling)), "");
  const Registry::Entry *entry = registry.list(Kind::Type).back();
  EXPECT_EQ(entry->name, "Mine.complex");
  EXPECT_EQ(sizeOf(entry->type), 8U);
  EXPECT_EQ(*entry->spelling.find(Platform::Cpu), "float _Complex");
  EXPECT_EQ(*entry->spelling.find(Platform::Cuda), "float2");
}

TEST_F(RegistryTest, FunctionsHaveAGeneratorForEachPlatform) {
  PerPlatform<Registry::Generator> generator = withItself<arith::AddFOp>;
  generator.set(Platform::Cuda, withItself<arith::MulFOp>);
  ASSERT_EQ(toString(registry.addFunction("Mine.grow", unary, generator)), "");
  EXPECT_THAT(resolved(R"("grow"(%x) : (f32) -> f32)"), HasSubstr("arith.addf"));
  EXPECT_THAT(resolved(R"("grow"(%x) : (f32) -> f32)", Platform::Cuda), HasSubstr("arith.mulf"));
}

TEST_F(RegistryTest, AConstantMayUseOtherIntrinsics) {
  auto e = [&](ImplicitLocOpBuilder &builder, ValueRange) -> SmallVector<Value> {
    Value one = arith::ConstantOp::create(builder, builder.getF32FloatAttr(1));
    return IntrinsicOp::create(builder, f32, "exp", one).getResults();
  };
  ASSERT_EQ(toString(registry.addConstant("Mine.e", f32, e)), "");
  EXPECT_THAT(resolved(R"("Mine.e"() : () -> f32)"), HasSubstr("math.exp"));
}

TEST_F(RegistryTest, ReportsFaultyGenerators) {
  auto nothing = [](ImplicitLocOpBuilder &, ValueRange) { return SmallVector<Value>(); };
  auto itself = [&](ImplicitLocOpBuilder &builder, ValueRange x) -> SmallVector<Value> {
    return IntrinsicOp::create(builder, f32, "itself", x).getResults();
  };
  ASSERT_EQ(toString(registry.addFunction("nothing", unary, nothing)), "");
  ASSERT_EQ(toString(registry.addFunction("itself", unary, itself)), "");
  EXPECT_THAT(resolved(R"("nothing"(%x) : (f32) -> f32)"), HasSubstr("results do not fit"));
  EXPECT_THAT(resolved(R"("itself"(%x) : (f32) -> f32)"), HasSubstr("more than 256 deep"));
}

TEST_F(RegistryTest, RefusesBadEntries) {
  auto add = [&](StringRef name, FunctionType signature) {
    return toString(registry.addFunction(name, signature, withItself<arith::AddFOp>));
  };
  EXPECT_EQ(add("Mine.f", unary), "");
  EXPECT_THAT(add("Mine.f", unary), HasSubstr("already registered"));
  EXPECT_THAT(add("Float32.sin", unary), HasSubstr("already registered"));
  EXPECT_THAT(add("Mine..f", unary), HasSubstr("not a name"));
  EXPECT_THAT(add("", unary), HasSubstr("not a name"));
  EXPECT_THAT(add("g", FunctionType::get(&context, IntegerType::get(&context, 7), f32)),
              HasSubstr("uses i7"));
  EXPECT_THAT(toString(registry.addType("t", unary, "")), HasSubstr("expected a scalar"));
}

TEST_F(RegistryTest, ARecordsNameMeansOneType) {
  Type point = parseType(R"(!sarek.record<"Point", x: f32>)", &context);
  Type rival = parseType(R"(!sarek.record<"Point", x: f64>)", &context);
  EXPECT_EQ(toString(registry.addRecord("Mine", point)), "");
  EXPECT_EQ(toString(registry.addRecord("Mine", point)), "");
  EXPECT_THAT(toString(registry.addRecord("Mine", rival)), HasSubstr("already registered"));
  EXPECT_THAT(toString(registry.addRecord("Mine", f32)), HasSubstr("expected a record"));
  ASSERT_EQ(registry.list(Kind::Record).size(), 1U);
  EXPECT_EQ(registry.find(Kind::Record, "Mine.Point")[0]->type, point);
}

TEST_F(RegistryTest, KeepsItsOwnCopyOfALibrary) {
  ASSERT_TRUE(succeeded(registry.addLibrary(*parse(R"(module @Mine {
    func.func @flip(%x: f32) -> f32 { %y = arith.negf %x : f32 return %y : f32 } })"))));
  EXPECT_TRUE(registry.contains(Kind::Item, "Mine.flip"));
  EXPECT_THAT(resolved(R"("flip"(%x) : (f32) -> f32)"), HasSubstr("arith.negf"));
}

TEST_F(RegistryTest, ALibraryThatFailsAddsNothing) {
  EXPECT_TRUE(failed(registry.addLibrary(*parse(R"(module @Float32 {
    func.func @fresh() { return }
    func.func @sin(%x: f32) -> f32 { return %x : f32 } })"))));
  EXPECT_THAT(diagnostic, HasSubstr("already registered"));
  EXPECT_FALSE(registry.contains(Kind::Item, "fresh"));
  EXPECT_TRUE(registry.list(Kind::Item).empty());
}

} // namespace
