#include "Compiler/Records.h"

#include <gtest/gtest.h>

#include <vector>

using namespace sarek;

namespace {

struct Tree {
  bool operator==(const Tree &) const = default;

  bool isMarked = false;
  std::array<uint8_t, 2> digest{};
  std::vector<Tree> branches;
};

TEST(Records, ReadWhatWasWrittenAndNoPartOfIt) {
  Tree tree = {true, {1, 2}, {{}, {false, {3, 4}, {{}}}}};
  std::string bytes = encode(tree);
  EXPECT_EQ(decode<Tree>(bytes), tree);
  for (size_t length = 0; length < bytes.size(); ++length)
    EXPECT_EQ(decode<Tree>(bytes.substr(0, length)), std::nullopt);
}

TEST(Records, RefuseWhatNoValueIsWrittenAs) {
  auto bytesOf = [](uint8_t mark, uint64_t digestLength) {
    return encode(mark, digestLength, uint16_t{0}, uint64_t{0});
  };
  EXPECT_NE(decode<Tree>(bytesOf(1, 2)), std::nullopt);
  EXPECT_EQ(decode<Tree>(bytesOf(2, 2)), std::nullopt);
  EXPECT_EQ(decode<Tree>(bytesOf(1, 1)), std::nullopt);
}

} // namespace
