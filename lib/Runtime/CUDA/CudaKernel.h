// Loading and launching PTX.
#ifndef SAREK_RUNTIME_CUDA_CUDAKERNEL_H
#define SAREK_RUNTIME_CUDA_CUDAKERNEL_H

#include "Runtime/CUDA/CudaMemory.h"
#include "Runtime/Kernel.h"

namespace sarek::runtime::cuda {

/// `errorWord` is a device address, which each launch passes on.
Result<std::unique_ptr<LoadedKernel>> loadKernel(const PtxKernel &code, Stream &stream,
                                                 CudaMemory &memory, void *errorWord);

} // namespace sarek::runtime::cuda

#endif // SAREK_RUNTIME_CUDA_CUDAKERNEL_H
