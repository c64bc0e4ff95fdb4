// No check that can fail is dropped: the interpreter tests the condition of each one that was.
#include "Dialect/Transforms/ProveChecks.h"

#include "Dialect/Builder/Emitter.h"
#include "Dialect/Transforms/DefineArithmetic.h"
#include "Interpreter/Interpreter.h"
#include "RandomChecks.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>
#include <random>

using namespace mlir;
using namespace sarek;

/// Small numbers, and those where a type wraps.
static int64_t awkwardNumber(std::mt19937_64 &random) {
  const uint64_t edges[] = {0,          0,          1ULL << 7,  1ULL << 8, 1ULL << 31,
                            1ULL << 32, 1ULL << 62, 1ULL << 63, 1ULL << 63};
  uint64_t spread = random() % 4 == 0 ? 128 : 5;
  return static_cast<int64_t>(edges[random() % std::size(edges)] + random() % spread - 2);
}

static std::vector<HostValue> randomInputs(MLIRContext *context, std::mt19937_64 &random) {
  Builder b(context);
  Type index = b.getIndexType(), word = b.getI32Type(), byte = b.getI8Type();
  std::vector<HostValue> inputs;
  for (Type type : {index, index, word, word, byte, byte}) {
    inputs.push_back(cantFail(HostValue::allocate(type, {})));
    int64_t number = awkwardNumber(random);
    std::memcpy(inputs.back().bytes().data(), &number, inputs.back().bytes().size());
  }
  inputs.push_back(cantFail(HostValue::allocate(word, static_cast<int64_t>(random() % 5))));
  return inputs;
}

/// Makes the probes that are left pass, so that only those that were dropped can fail.
static void disarmProbes(ModuleOp module) {
  module.walk([](CheckOp check) {
    if (check.getMessage() != probeMessage)
      return;
    check.replaceAllUsesWith(Value(Emitter(check).constant(1, check.getType())));
    check.erase();
  });
}

class RandomProgram : public testing::TestWithParam<uint64_t> {};

TEST_P(RandomProgram, KeepsEveryCheckThatCanFail) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadAllAvailableDialects();

  constexpr uint64_t programs = 10, runs = 60;
  unsigned dropped = 0, finished = 0;
  for (uint64_t seed : llvm::seq(GetParam() * programs, (GetParam() + 1) * programs)) {
    std::string source = randomChecks(seed);
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(source, &context);
    ASSERT_TRUE(module) << source;
    defineArithmetic(*module, /*unchecked=*/seed % 4 != 0);
    hoistChecks(*module);
    ASSERT_TRUE(succeeded(verify(*module))) << "seed " << seed;
    module->walk([&](cf::AssertOp probe) { dropped += !probe.getArg().getDefiningOp<CheckOp>(); });
    disarmProbes(*module);

    std::unique_ptr<Executable> program = interpret(std::move(module), "main");
    ASSERT_TRUE(program);
    std::mt19937_64 random(seed);
    for (uint64_t run = 0; run < runs; ++run) {
      cantFail(program->setInputs(randomInputs(&context, random)));
      std::string error = toString(program->run().takeError());
      ASSERT_THAT(error, testing::Not(testing::HasSubstr(probeMessage)))
          << "seed " << seed << ", run " << run << " of\n"
          << source;
      finished += error.empty();
    }
  }
  EXPECT_GT(dropped, programs);
  EXPECT_GT(finished, runs);
}

INSTANTIATE_TEST_SUITE_P(Seeded, RandomProgram, testing::Range<uint64_t>(0, 6));
