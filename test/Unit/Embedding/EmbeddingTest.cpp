// The installed C++ headers, through libSarek.so alone.
#include "Sarek/Embedding.h"
#include "Sarek/Builders.h"
#include "Sarek/IR/IntrinsicOps.h"
#include "Sarek/Registry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

#include <gmock/gmock.h>

using namespace mlir;
using namespace sarek;
using testing::ElementsAre;
using testing::HasSubstr;

using Values = SmallVector<Value>;

static Value number(ImplicitLocOpBuilder &b, int32_t value) {
  return arith::ConstantOp::create(b, b.getI32IntegerAttr(value));
}

static Values add(ImplicitLocOpBuilder &b, ValueRange pair) {
  return {arith::AddIOp::create(b, pair[0], pair[1])};
}

static Value addUp(ImplicitLocOpBuilder &b, Value array) {
  return buildReduce(b, array, number(b, 0), add).getResult(0);
}

namespace {

/// A module whose `@main` takes one array of `i32`, and gives another.
struct Program {
  Program() {
    DialectRegistry dialects;
    registerDialects(dialects);
    context.appendDialectRegistry(dialects);
    context.loadAllAvailableDialects();
    context.getDiagEngine().registerHandler([this](Diagnostic &said) { errors += said.str(); });
  }

  void build(ArrayRef<int64_t> shape, function_ref<Value(ImplicitLocOpBuilder &, Value)> body) {
    ImplicitLocOpBuilder b(FileLineColLoc::get(&context, "theirs.src", 7, 3), &context);
    module = ModuleOp::create(b.getLoc());
    b.setInsertionPointToStart(module->getBody());
    Type input = RankedTensorType::get(shape, b.getI32Type());
    auto function = func::FuncOp::create(b, "main", b.getFunctionType(input, {}));
    b.setInsertionPointToStart(function.addEntryBlock());
    Value result = body(b, function.getArgument(0));
    func::ReturnOp::create(b, result);
    function.setType(b.getFunctionType(input, result.getType()));
  }

  /// Each element plus the constant `Mine.offset`.
  void buildOffset(PerPlatform<Registry::Generator> offset) {
    Type i32 = IntegerType::get(&context, 32);
    llvm::cantFail(Registry::of(context).addConstant("Mine.offset", i32, std::move(offset)));
    build({ShapedType::kDynamic}, [&](auto &b, Value xs) {
      return buildMap(
                 b, xs,
                 [&](auto &b, ValueRange x) {
                   return add(
                       b, {x[0], IntrinsicOp::create(b, i32, "offset", ValueRange()).getResult(0)});
                 })
          .getResult(0);
    });
  }

  MLIRContext context;
  OwningOpRef<ModuleOp> module;
  std::string errors;
};

struct Embedding : testing::Test, Program {
  void SetUp() final { ASSERT_EQ(sarekOpenDevice("cpu", 0, &device), nullptr); }
  void TearDown() final { sarekReleaseDevice(device); }

  /// Releases `program`.
  std::vector<int32_t> run(SarekProgram *program, std::vector<int32_t> input,
                           ArrayRef<int64_t> shape = {}) {
    if (!program) {
      ADD_FAILURE() << errors;
      return {};
    }
    SmallVector<SarekSlot> arguments(1);
    EXPECT_FALSE(sarekWrapMemory(device, input.data(), input.size() * 4, nullptr, nullptr,
                                 &arguments[0].memory));
    for (int64_t size : shape)
      arguments.push_back({.size = size});
    if (shape.empty())
      arguments.push_back({.size = std::ssize(input)});
    SarekSlot results[2] = {};
    EXPECT_FALSE(sarekRun(program, arguments.data(), arguments.size(), results, 2, nullptr));
    std::vector<int32_t> output(results[1].size);
    EXPECT_FALSE(sarekReadMemory(results[0].memory, 0, output.data(), output.size() * 4));
    sarekReleaseMemory(results[0].memory);
    sarekReleaseMemory(arguments[0].memory);
    sarekReleaseProgram(program);
    return output;
  }

  SarekProgram *compile() { return compileModule(device, *module); }

  SarekDevice *device = nullptr;
};

} // namespace

static Registry::Generator always(int32_t value) {
  return [value](ImplicitLocOpBuilder &b, ValueRange) { return Values{number(b, value)}; };
}

TEST_F(Embedding, NestsBodies) {
  build({2, ShapedType::kDynamic}, [](auto &b, Value matrix) {
    MapOp prefixes = buildMap(b, matrix, [](auto &b, ValueRange row) {
      return Values(buildScan(b, row, number(b, 0), add).getResults());
    });
    EXPECT_EQ(prefixes.getType(0), matrix.getType());
    return buildMap(b, prefixes.getResults(),
                    [](auto &b, ValueRange row) { return Values{addUp(b, row[0])}; })
        .getResult(0);
  });
  EXPECT_THAT(run(compile(), {1, 2, 3, 4, 5, 6}, {2, 3}), ElementsAre(10, 28));
}

TEST_F(Embedding, FiltersAndCounts) {
  build({4}, [](auto &b, Value xs) {
    Value small =
        buildFilter(b, xs, [](auto &b, ValueRange x) {
          return Values{arith::CmpIOp::create(b, arith::CmpIPredicate::slt, x[0], number(b, 3))};
        }).getResult(0);
    return buildHist(b, xs, small, small, number(b, 0), add).getResult(0);
  });
  EXPECT_THAT(run(compile(), {2, 3, 1, 2}), ElementsAre(2, 4, 5, 2));
}

TEST_F(Embedding, Streams) {
  build({3}, [](auto &b, Value xs) {
    StreamOp stream = buildStream(b, xs, number(b, 0), [](auto &b, ValueRange chunkAndTotal) {
      return Values{add(b, {chunkAndTotal[1], addUp(b, chunkAndTotal[0])})[0], chunkAndTotal[0]};
    });
    return buildMap(b, stream.getJoined(),
                    [&](auto &b, ValueRange x) { return add(b, {x[0], stream.getResult(0)}); })
        .getResult(0);
  });
  EXPECT_THAT(run(compile(), {1, 2, 3}), ElementsAre(7, 8, 9));
}

TEST_F(Embedding, RefusesAnInvalidModule) {
  build({3}, [](auto &b, Value) { return addUp(b, number(b, 1)); });
  EXPECT_EQ(compile(), nullptr);
  EXPECT_THAT(errors, HasSubstr("ranked tensor"));
}

TEST_F(Embedding, NamesAMissingEntry) {
  buildOffset(always(1));
  EXPECT_EQ(compileModule(device, *module, "other"), nullptr);
  EXPECT_THAT(errors, HasSubstr("other"));
}

TEST_F(Embedding, TakesTheDevicesGenerator) {
  buildOffset(PerPlatform<Registry::Generator>(always(1)).set(Platform::Cpu, always(2)));
  EXPECT_THAT(run(compile(), {10}), ElementsAre(12));
}

// The modules are alike, and only their generators differ.
TEST_F(Embedding, ProgramsOutliveTheirContexts) {
  for (int32_t offset : {1, 2}) {
    SarekProgram *program = [&] {
      Program brief;
      brief.buildOffset(always(offset));
      return compileModule(device, *brief.module);
    }();
    EXPECT_THAT(run(program, {10}), ElementsAre(10 + offset));
  }
}

TEST_F(Embedding, RunsPipelinesByName) {
  buildOffset(always(1));
  sarek::registerPasses();
  PassManager passes(&context);
  ASSERT_TRUE(succeeded(parsePassPipeline("sarek-to-llvm", passes)));
  ASSERT_TRUE(succeeded(passes.run(*module))) << errors;
  EXPECT_NE(module->lookupSymbol("sarek_main"), nullptr);
}
