// What only CUDA promises.
#include "Script.h"

using namespace sarek::runtime;
using namespace sarek::runtime::test;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

namespace {

class Cuda : public EachDeviceTest {
protected:
  std::string errorFromLaunching(const PtxKernel &code) {
    loadOnly(code);
    return errorFrom([](SarekCall *call) { return launch(call, 0, {1, 1, 1}); });
  }
};

INSTANTIATE_TEST_SUITE_P(, Cuda, testing::ValuesIn(deviceNames(DeviceKind::Cuda)), testName);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Cuda);

TEST_P(Cuda, ShowsTheLogForBadPtx) {
  PtxKernel code = printingPtx();
  code.ptx.replace(code.ptx.find("cvta"), 4, "nonsense");
  EXPECT_THAT(
      errorFromLaunching(code),
      AllOf(StartsWith("a.mlir:3:4: error: cannot load the kernel"), HasSubstr("nonsense")));
}

TEST_P(Cuda, NamesTheLimitOnABlock) {
  PtxKernel code = printingPtx();
  code.block = {64, 32, 1};
  EXPECT_THAT(errorFromLaunching(code),
              HasSubstr("a block of 2048 threads is more than this GPU's limit of 1024"));
}

TEST_P(Cuda, HasPrintedByTheEndOfTheRun) {
  testing::internal::CaptureStdout();
  std::string error = errorFromLaunching(printingPtx());
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "hello from the GPU\n");
  EXPECT_EQ(error, "");
}

} // namespace
