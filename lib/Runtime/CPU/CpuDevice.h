// The host's processor as a device. Its work is done by the time that each call returns.
#ifndef SAREK_RUNTIME_CPU_CPUDEVICE_H
#define SAREK_RUNTIME_CPU_CPUDEVICE_H

#include "Runtime/Device.h"

namespace sarek::runtime {

// 0 threads means one for each core.
DeviceInfo describeCpu(unsigned threads);
Result<std::unique_ptr<Device>> openCpuDevice(unsigned threads);

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_CPU_CPUDEVICE_H
