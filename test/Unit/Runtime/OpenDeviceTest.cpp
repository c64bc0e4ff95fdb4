#include "Script.h"

using namespace sarek::runtime;
using namespace sarek::runtime::test;
using testing::StartsWith;

TEST(OpenDevice, AutoIsTheFirstHardwareThatIsListed) {
  Result<std::unique_ptr<Device>> device = openDevice("auto");
  ASSERT_EQ(errorOf(device), "");
  std::vector<DeviceInfo> hardware = listDevices();
  std::erase_if(hardware, [](const DeviceInfo &info) {
    return info.kind == DeviceKind::Vulkan && !(info.vulkan.isHardware && info.vulkan.int64);
  });
  EXPECT_EQ((*device)->info().name, hardware.front().name);
  EXPECT_EQ(listDevices().back().name, "cpu");
}

TEST(OpenDevice, AMissingDeviceIsAnError) {
  EXPECT_THAT(errorOf(openDevice("cuda:999")), StartsWith("cannot use device 'cuda:999': "));
  EXPECT_THAT(errorOf(openDevice("vulkan:999")), StartsWith("cannot use device 'vulkan:999': "));
}

TEST(OpenDevice, RefusesOtherNames) {
  for (std::string name : {"", "gpu", "cudax", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"})
    EXPECT_THAT(errorOf(openDevice(name)),
                StartsWith("unknown device '" + name + "'; expected auto, cpu, cuda"));
}

TEST(OpenDevice, LimitsThreads) {
  EXPECT_THAT(errorOf(openDevice("cpu", 1'000'000)),
              StartsWith("cannot use device 'cpu': 1000000 threads is more than the limit of"));
}
