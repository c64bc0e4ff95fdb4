#include "Runtime/Memory/MemoryPool.h"
#include "Runtime/Memory/ByteSize.h"

#include <gtest/gtest.h>

using namespace sarek::runtime;

namespace {

/// Keeps accounts, and has no memory behind its addresses.
struct Ledger final : MemorySource {
  void *acquire(uint64_t bytes) override {
    if (held + bytes > capacity)
      return nullptr;
    held += bytes;
    ++acquisitions;
    return this;
  }
  void release(Block block) override { held -= block.bytes; }

  uint64_t capacity = 1024 * GiB;
  uint64_t held = 0;
  int acquisitions = 0;
};

struct Pool : testing::Test {
  void useBriefly(uint64_t bytes) {
    Block block = pool.take(bytes).value_or(Block());
    ASSERT_GE(block.bytes, bytes);
    pool.giveBack(block);
  }

  Ledger source;
  MemoryPool pool{source};
};

TEST_F(Pool, RepeatedWorkTakesNothingNew) {
  auto work = [&] {
    for (uint64_t bytes : {KiB, 100 * MiB, 300 * MiB, 500 * MiB, 700 * MiB, GiB})
      useBriefly(bytes);
  };
  work();
  work();
  int before = source.acquisitions;
  work();
  EXPECT_EQ(source.acquisitions, before);
}

TEST_F(Pool, GrowingSizesDoNotPileUp) {
  for (uint64_t bytes = MiB; bytes <= GiB; bytes += MiB) {
    useBriefly(bytes);
    ASSERT_LE(source.held, 2 * (bytes + MiB) + 64 * MiB);
  }
  EXPECT_EQ(pool.reservedBytes(), source.held);
}

TEST_F(Pool, ASmallRequestLeavesALargeBlockAlone) {
  useBriefly(GiB);
  EXPECT_EQ(pool.take(MiB).value_or(Block()).bytes, MiB);
}

TEST_F(Pool, TheBlocksThatWereIdleLongestGoFirst) {
  for (uint64_t bytes : {100 * MiB, 10 * MiB, 40 * MiB, 120 * MiB, 130 * MiB})
    useBriefly(bytes);
  EXPECT_EQ(source.held, (10 + 40 + 120 + 130) * MiB);
}

TEST_F(Pool, GivesUpManyIdleBlocksAtOnce) {
  std::vector<Block> blocks(300'000);
  for (Block &block : blocks)
    block = pool.take(1).value_or(Block());
  for (Block block : blocks)
    pool.giveBack(block);
  pool.trim();
  EXPECT_EQ(source.held, 0U);
}

TEST_F(Pool, AnExactOneHoldsOnlyWhatIsInUse) {
  pool.makeExact();
  useBriefly(KiB);
  EXPECT_TRUE(pool.take(385));
  EXPECT_EQ(source.held, 385U);
}

TEST_F(Pool, GivesUpIdleBlocksBeforeFailing) {
  source.capacity = 100 * MiB;
  useBriefly(40 * MiB);
  useBriefly(90 * MiB);
  EXPECT_EQ(source.held, 90 * MiB);
  EXPECT_FALSE(pool.take(102 * MiB));
  EXPECT_EQ(source.held, 0U);
}

} // namespace
