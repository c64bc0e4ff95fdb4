// What `sarek-run` cannot show, since it rewrites or refuses these programs first.
#include "Interpreter/Interpreter.h"

#include "Sarek/IR/Dialect.h"
#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

using namespace mlir;
using namespace sarek;
using testing::HasSubstr;

namespace {

class InterpreterTest : public testing::Test {
protected:
  InterpreterTest() {
    DialectRegistry dialects;
    registerDialects(dialects);
    context.appendDialectRegistry(dialects);
  }

  void load(StringRef source) {
    ScopedDiagnosticHandler handler(&context,
                                    [&](Diagnostic &diagnostic) { refusal = diagnostic.str(); });
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(source, &context, "test.mlir");
    ASSERT_TRUE(module) << refusal;
    executable = interpret(std::move(module), "main");
  }

  /// The result of a function from `index` to `index`, or its error.
  std::string run(int64_t argument) {
    if (!executable)
      return refusal;
    std::vector<HostValue> inputs;
    inputs.push_back(llvm::cantFail(HostValue::allocate(IndexType::get(&context), {})));
    std::memcpy(inputs[0].bytes().data(), &argument, sizeof argument);
    llvm::cantFail(executable->setInputs(std::move(inputs)));
    if (llvm::Error error = executable->run().takeError())
      return llvm::toString(std::move(error));
    int64_t result = 0;
    std::memcpy(&result, llvm::cantFail(executable->takeResults())[0].bytes().data(),
                sizeof result);
    return std::to_string(result);
  }

  /// Loads a launch of 64 threads, of which those below the argument run `op`.
  void loadDivergent(const std::string &op) {
    load(R"(
      sarek.kernel @some(%count: index) {
        %t = sarek.thread_id x
        %runs = arith.cmpi ult, %t, %count : index
        scf.if %runs { )" +
         op + R"( }
        sarek.return
      }
      func.func @main(%count: index) -> index {
        %c1 = arith.constant 1 : index
        sarek.launch @some grid(%c1) block(64) args(%count : index)
        return %count : index
      })");
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  std::unique_ptr<Executable> executable;
  std::string refusal;
};

TEST_F(InterpreterTest, MutualTailCallsDoNotNest) {
  load(R"(
    func.func @main(%n: index) -> index {
      %c0 = arith.constant 0 : index
      %ends = arith.cmpi eq, %n, %c0 : index
      %r = scf.if %ends -> index {
        %answer = arith.constant 42 : index
        scf.yield %answer : index
      } else {
        %deeper = func.call @step(%n) : (index) -> index
        scf.yield %deeper : index
      }
      return %r : index
    }
    func.func @step(%n: index) -> index {
      %c1 = arith.constant 1 : index
      %less = arith.subi %n, %c1 : index
      %r = call @main(%less) : (index) -> index
      return %r : index
    })");
  EXPECT_EQ(run(110000), "42");
}

TEST_F(InterpreterTest, EndlessRecursionIsAnError) {
  load(R"(
    func.func @main(%n: index) -> index {
      %deeper = call @main(%n) : (index) -> index
      %r = arith.addi %deeper, %n : index
      return %r : index
    })");
  EXPECT_EQ(run(0), "test.mlir:3:17: error: calls are nested more than 100000 deep");
}

TEST_F(InterpreterTest, EndlessRecursionThroughABodyIsAnError) {
  load(R"(
    func.func @main(%n: index) -> index {
      %x = sarek.iota %n : tensor<?xindex>
      %r = sarek.reduce ins(%x : tensor<?xindex>) neutral(%n : index) (%a: index, %b: index) {
        %deeper = func.call @main(%n) : (index) -> index
        sarek.yield %deeper : index
      }
      return %r : index
    })");
  EXPECT_THAT(run(1), HasSubstr("error: array ops are nested more than 2048 deep"));
}

TEST_F(InterpreterTest, RunsAgainAfterAFailedCheck) {
  load(R"(
    func.func @main(%n: index) -> index {
      %c9 = arith.constant 9 : index
      %small = arith.cmpi ult, %n, %c9 : index
      %r = sarek.check %n : index if %small, "{} is not below {}"(%n, %c9 : index, index)
          loc(callsite("helper.mlir":7:3 at "caller.mlir":1:1))
      return %r : index
    })");
  EXPECT_EQ(run(-1), "helper.mlir:7:3: error: -1 is not below 9");
  EXPECT_EQ(run(5), "5");
}

TEST_F(InterpreterTest, RefusesAnUnknownOp) {
  load(R"(
    func.func @main(%n: index) -> index {
      %r = gpu.lane_id
      return %r : index
    })");
  EXPECT_EQ(run(0), "the interpreter does not know the op 'gpu.lane_id'");
}

TEST_F(InterpreterTest, ReportsADivergentBarrier) {
  loadDivergent("sarek.barrier");
  EXPECT_EQ(run(64), "64");
  EXPECT_EQ(run(32), "test.mlir:5:24: error: thread 0 of block 0 waits at a barrier that not all "
                     "of its block reaches\ntest.mlir:6:9: note: thread 32 of block 0 ended here");
}

TEST_F(InterpreterTest, ReportsADivergentShuffle) {
  loadDivergent("%other = sarek.shuffle xor %t, %t : index");
  EXPECT_EQ(run(32), "32");
  EXPECT_THAT(run(33), HasSubstr("thread 32 of block 0 waits at a shuffle that not all of its "
                                 "subgroup reaches"));
}

} // namespace
