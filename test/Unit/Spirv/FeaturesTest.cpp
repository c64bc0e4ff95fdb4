// Devices that can do less than those the tests run on.
#include "Compiler/NativeExecutable.h"
#include "Compiler/Pipeline.h"
#include "Compiler/Spirv.h"
#include "Sarek/IR/Dialect.h"
#include "Values/Literal.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

using namespace mlir;
using namespace sarek;

using testing::HasSubstr;

namespace {

class Features : public testing::Test {
protected:
  Features() {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
  }

  /// Why `target` cannot run a kernel that adds to an element of this type, or nothing.
  std::string problemWithAdding(StringRef type, const Target &target) {
    std::string source = llvm::formatv(R"(
        sarek.kernel @add(%x: memref<{0}>, %step: {0}) {{
          memref.atomic_rmw {1} %step, %x[] : ({0}, memref<{0}>) -> {0}
          sarek.return
        }
        func.func @main(%x: memref<{0}>, %step: {0}, %n: index) {{
          sarek.launch @add range(%n) args(%x, %step : memref<{0}>, {0})
          return
        })",
                                       type, type.starts_with("f") ? "addf" : "addi");
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(source, &context);
    if (!module || failed(runStages(*module, Stage::Resolved, Stage::Flat, {target})))
      return "the test's program is wrong";
    OwningOpRef<ModuleOp> alone = ModuleOp::create(module->getLoc());
    module->walk([&](gpu::GPUFuncOp kernel) { alone->push_back(kernel->clone()); });
    return toString(compileShader(*alone, target, Numbering(*module)).takeError());
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
};

TEST_F(Features, OneThatIsMissingIsNamed) {
  struct Case {
    bool ShaderFeatures::*feature;
    const char *type, *name;
  };
  for (auto [feature, type, name] : {
           Case{&ShaderFeatures::int8, "i8", "shaderInt8"},
           Case{&ShaderFeatures::int16, "i16", "shaderInt16"},
           Case{&ShaderFeatures::int64, "i32", "shaderInt64"},
           Case{&ShaderFeatures::float64, "f64", "shaderFloat64"},
           Case{&ShaderFeatures::int64Atomics, "f64", "shaderBufferInt64Atomics"},
       }) {
    Target target = Target::vulkan();
    EXPECT_EQ(problemWithAdding(type, target), "");
    target.shader.*feature = false;
    EXPECT_THAT(problemWithAdding(type, target), HasSubstr(name));
  }
}

TEST_F(Features, TooFewBindingsAreNamed) {
  Target target = Target::vulkan();
  target.shader.maxBuffers = 1;
  target.shader.pushConstantBytes = 4;
  EXPECT_THAT(problemWithAdding("i32", target),
              HasSubstr("needs 2 storage buffers, over this device's limit of 1"));
}

TEST_F(Features, ScansAndReductionsNeedNoSubgroupOps) {
  auto device = runtime::openDevice("vulkan");
  if (!device)
    GTEST_SKIP() << "there is no Vulkan device";
  runtime::DeviceInfo lesser = (*device)->info();
  lesser.vulkan.subgroupShuffle = false;

  // The sum of the first n triangular numbers, from 0, is (n - 1) n (n + 1) / 6.
  const char *source = R"(
      func.func @main(%n: index) -> i64 {
        %zero = arith.constant 0 : i64
        %i = sarek.iota %n : tensor<?xi64>
        %p = sarek.scan ins(%i : tensor<?xi64>) neutral(%zero : i64) (%l: i64, %r: i64) {
          %s = arith.addi %l, %r : i64
          sarek.yield %s : i64
        }
        %t = sarek.reduce ins(%p : tensor<?xi64>) neutral(%zero : i64) (%l: i64, %r: i64) {
          %s = arith.addi %l, %r : i64
          sarek.yield %s : i64
        }
        return %t : i64
      })";
  BuildResult built = buildProgram({.source = {"sum.mlir", source}, .useCache = false}, lesser);
  ASSERT_TRUE(built.program) << built.log;
  std::unique_ptr<Executable> program =
      makeNativeExecutable(std::move(built.program), **device, IntegerType::get(&context, 64));
  std::vector<HostValue> inputs;
  inputs.push_back(llvm::cantFail(parseLiteral("10001", IndexType::get(&context))));
  ASSERT_EQ(toString(program->setInputs(std::move(inputs))), "");
  ASSERT_EQ(toString(program->run().takeError()), "");
  std::string printed;
  llvm::raw_string_ostream out(printed);
  printLiteral(out, llvm::cantFail(program->takeResults()).front(), Signedness::Signed);
  EXPECT_EQ(printed, "166716670000");
}

} // namespace
