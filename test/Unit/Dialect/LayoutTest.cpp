// Tuple shapes by name. test/Programs/Aggregates compares layouts with a C compiler's and NumPy's.
#include "Sarek/IR/Layout.h"

#include "Sarek/IR/Dialect.h"
#include "mlir/AsmParser/AsmParser.h"

#include <gmock/gmock.h>

using namespace mlir;
using namespace sarek;
using testing::ElementsAre;

namespace {

struct Layout : testing::Test {
  Layout() { context.loadDialect<SarekDialect>(); }
  Type parse(StringRef text) { return parseType(text, &context); }

  MLIRContext context{MLIRContext::Threading::DISABLED};
};

} // namespace

TEST_F(Layout, FindsATupleShapeByName) {
  RecordType shape = findTupleShape(&context, "_tup_int8_float64_int32");
  ASSERT_EQ(shape, parse("!sarek.tuple<i8, f64, i32>"));
  EXPECT_EQ(sizeOf(shape), 24U);
  EXPECT_THAT(fieldOffsets(shape), ElementsAre(0, 8, 16));
  EXPECT_EQ(shape.findField("_2"), 2U);
}

TEST_F(Layout, NamesNestedShapes) {
  Type point = parse(R"(!sarek.record<"Point", x: f32>)");
  auto nested = cast<RecordType>(
      parse(R"(!sarek.tuple<!sarek.tuple<i1, bf16>, index, !sarek.record<"Point", x: f32>>)"));
  EXPECT_EQ(nested.getName(), "_tup_tup2_bool_bfloat16_index_5Point");
  EXPECT_EQ(findTupleShape(&context, nested.getName(), point), nested);
  EXPECT_FALSE(findTupleShape(&context, nested.getName()));
}

TEST_F(Layout, FindsNothingForOtherNames) {
  for (StringRef name : {"", "Point", "_tup", "_tup_", "_tup_int7", "_tup_int8x", "_tup_tup0",
                         "_tup_tup2_int8", "_tup_tup01_int8"})
    EXPECT_FALSE(findTupleShape(&context, name)) << name.str();
}

TEST_F(Layout, LimitsNesting) {
  auto nest = [](unsigned depth) {
    std::string text;
    for (unsigned level = 0; level < depth; ++level)
      text += "!sarek.tuple<";
    return text + "i8" + std::string(depth, '>');
  };
  std::string message;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &error) { message = error.str(); });
  auto deepest = dyn_cast_if_present<RecordType>(parse(nest(deepestAggregate)));
  ASSERT_TRUE(deepest);
  EXPECT_EQ(findTupleShape(&context, deepest.getName()), deepest);
  EXPECT_FALSE(findTupleShape(&context, "_tup_tup1" + deepest.getName().drop_front(4).str()));
  EXPECT_FALSE(parse(nest(deepestAggregate + 1)));
  EXPECT_EQ(message, "aggregates are nested more than 256 deep");
}
