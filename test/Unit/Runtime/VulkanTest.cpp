// What only Vulkan promises.
#include "Runtime/Memory/ByteSize.h"
#include "Runtime/Vulkan/Queue.h"
#include "Script.h"

using namespace sarek::runtime;
using namespace sarek::runtime::test;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

namespace {

class Vulkan : public EachDeviceTest {
protected:
  const VulkanFeatures &limits() const { return device->info().vulkan; }

  std::string errorFromLaunching(const SpirvKernel &code, int64_t k = 0) {
    loadOnly(code);
    return errorFrom([&](SarekCall *call) {
      Buffer data(allocateZeros(call, 2));
      return launch(call, 0, {1, 1, 1}, data.get(), k);
    });
  }
};

INSTANTIATE_TEST_SUITE_P(, Vulkan, testing::ValuesIn(deviceNames(DeviceKind::Vulkan)), testName);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Vulkan);

TEST_P(Vulkan, NamesTheLimitThatAKernelExceeds) {
  SpirvKernel code = spirvFor(AddIndex);
  code.block = {64, 64, 1};
  EXPECT_EQ(
      errorFromLaunching(code),
      "a.mlir:3:4: error: a block of 4096 threads is more than this Vulkan device's limit of " +
          std::to_string(limits().maxBlockThreads));

  code = spirvFor(AddIndex);
  code.bindings.resize(limits().maxBindings + 1);
  EXPECT_THAT(errorFromLaunching(code), HasSubstr("buffers is more than this Vulkan device's"));

  code = spirvFor(AddIndex);
  code.parameters.front().offset = limits().pushConstantBytes;
  EXPECT_THAT(errorFromLaunching(code), HasSubstr("bytes of push constants is more than"));

  code = spirvFor(AddIndex);
  code.subgroupSize = 3;
  EXPECT_THAT(errorFromLaunching(code), HasSubstr("needs subgroups of 3 threads"));
}

TEST_P(Vulkan, RefusesToNarrowALargeIndex) {
  SpirvKernel code = spirvFor(AddIndex);
  code.parameters.front() = {SpirvKernel::Parameter::Kind::Index, 1, 0, 4};
  EXPECT_EQ(errorFromLaunching(code, INT32_MAX), "");
  EXPECT_THAT(errorFromLaunching(code, int64_t{1} << 31),
              HasSubstr("the index 2147483648 does not fit in the 32 bits"));
}

TEST_P(Vulkan, NamesTheLimitOnAnArray) {
  uint64_t limit = limits().maxBindingBytes;
  auto binding = [](uint64_t bytes) {
    return [=](SarekCall *call) {
      Buffer data(sarekAllocate(call, bytes, 0, AllocationSite));
      return data && launch(call, AddIndex, {1, 1, 1}, data.get());
    };
  };
  // On some devices, no allocation can be this large.
  EXPECT_THAT(errorFrom(binding(limit + 1)),
              testing::AnyOf(AllOf(StartsWith("a.mlir:3:4: error: an array of"),
                                   HasSubstr("limit of " + std::to_string(limit) + " bytes")),
                             StartsWith("a.mlir:1:2: error: out of memory")));
  // This takes the block that was too large, of which it binds only its own part.
  succeed(binding(limit / 4 * 3));
}

TEST_P(Vulkan, HoldsMoreBuffersThanADriverHasAllocations) {
  succeed([](SarekCall *call) {
    std::vector<SarekBuffer *> buffers;
    for (int64_t number = 0; number < 5000; ++number) {
      buffers.push_back(sarekAllocate(call, 16 * KiB, 0, AllocationSite));
      sarekWrite(call, sarekAddress(buffers.back()), &number, sizeof(number));
    }
    for (int64_t number = 0; number < 5000; ++number)
      if (number % 499 == 0)
        EXPECT_THAT(consume(call, buffers[number], 1), ElementsAre(number));
      else
        sarekRelease(buffers[number]);
    return true;
  });
}

TEST_P(Vulkan, FindsALoopLimitOnlyInSoftware) {
  EXPECT_THAT(limits().loopIterationLimit, testing::AnyOf(0U, limits().isHardware ? 0U : 65'535U));
}

TEST_P(Vulkan, ALostDeviceFailsAllLaterWork) {
  using namespace vulkan;
  std::unique_ptr<Context> vk = std::move(*Context::open(findGpus()->front()));
  std::unique_ptr<Storage> storage = Storage::create(*vk, KiB, Placement::Device);
  std::unique_ptr<Queue> queue = std::move(*Queue::open(*vk));
  vk->vkQueueSubmit = [](VkQueue, uint32_t, const VkSubmitInfo *, VkFence) {
    return VK_ERROR_DEVICE_LOST;
  };
  char bytes[4] = {};
  Place place = {storage.get(), 0};
  EXPECT_EQ(errorOf(queue->write(place, bytes)), "");
  for (const Result<> &result :
       {queue->read(bytes, place), queue->clear(place, 4), queue->finish()})
    EXPECT_THAT(errorOf(result), StartsWith("cannot start the GPU's work: the device was lost"));
}

TEST_P(Vulkan, ValidationStopsABadModule) {
  if (!std::getenv("SAREK_VULKAN_VALIDATE"))
    GTEST_SKIP() << "validation is off";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  SpirvKernel code = spirvFor(AddIndex);
  code.words.pop_back();
  EXPECT_DEATH(errorFromLaunching(code), "Vulkan validation failed.*SPIR-V module not valid");
}

} // namespace
