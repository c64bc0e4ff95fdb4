#include "Conversion/Target.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

using namespace sarek;

bool Target::has(std::string_view feature) const {
  return llvm::is_contained(llvm::split(features, ','), llvm::StringRef(feature));
}

Target Target::host() {
  llvm::StringMap<bool> has = llvm::sys::getHostCPUFeatures();
  llvm::SmallVector<std::string> features;
  for (const auto &feature : has)
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  llvm::sort(features);
  return cpu(llvm::sys::getHostCPUName().str(), llvm::join(features, ","));
}

Target Target::cpu(std::string chip, std::string features) {
  Target target{.chip = std::move(chip), .features = std::move(features)};
  if (target.has("+avx2"))
    target.vectorBytes = target.has("+avx512bw") ? 64 : 32;
  target.sharedBytes = uint64_t{256} << 10;
  return target;
}

Target Target::cuda(unsigned computeCapability, unsigned processors) {
  Target target;
  target.kind = Kind::Cuda;
  // The driver compiles PTX for any later GPU, and nothing here needs more than sm_90.
  unsigned architecture = computeCapability >= 90 ? 90 : (computeCapability >= 80 ? 80 : 75);
  target.chip = "sm_" + std::to_string(architecture);
  target.features = "+ptx80";
  target.sharedBytes = uint64_t{48} << 10;
  target.processors = processors;
  return target;
}

Target Target::vulkan() {
  Target target;
  target.kind = Kind::Vulkan;
  target.sharedBytes = uint64_t{32} << 10;
  // Vulkan does not tell how many there are, and too many blocks cost less than too few.
  target.processors = 128;
  target.blocksMayWait = false;
  return target;
}
