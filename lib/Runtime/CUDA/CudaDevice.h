// An NVIDIA GPU as a device.
#ifndef SAREK_RUNTIME_CUDA_CUDADEVICE_H
#define SAREK_RUNTIME_CUDA_CUDADEVICE_H

#include "Runtime/Device.h"

namespace sarek::runtime {

/// None, if there is no working driver.
std::vector<DeviceInfo> listCudaDevices();
Result<std::unique_ptr<Device>> openCudaDevice(unsigned ordinal);

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_CUDA_CUDADEVICE_H
