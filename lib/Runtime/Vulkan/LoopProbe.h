// Older versions of lavapipe make a thread leave its loops after 65,535 iterations, with no error.
#ifndef SAREK_RUNTIME_VULKAN_LOOPPROBE_H
#define SAREK_RUNTIME_VULKAN_LOOPPROBE_H

#include "Runtime/Device.h"

namespace sarek::runtime::vulkan {

/// Runs a long loop, and gives the iteration at which the driver ended it, or 0 if it did not.
Result<uint32_t> probeLoopLimit(Device &device);

} // namespace sarek::runtime::vulkan

#endif // SAREK_RUNTIME_VULKAN_LOOPPROBE_H
