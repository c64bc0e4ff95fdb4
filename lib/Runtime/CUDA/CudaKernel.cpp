#include "Runtime/CUDA/CudaKernel.h"

#include "Runtime/GridPieces.h"

namespace sarek::runtime::cuda {
namespace {

/// The same on every GPU since Kepler.
constexpr Grid largestGrid = {INT32_MAX, 65535, 65535};

class CudaKernel final : public LoadedKernel {
public:
  CudaKernel(Stream &stream, CudaMemory &memory, void *errorWord)
      : stream(stream), memory(memory), errorWord(errorWord) {}

  ~CudaKernel() override {
    if (module)
      stream.driver()->moduleUnload(module);
  }

  Result<> load(const PtxKernel &code);
  Result<> launch(const Grid &grid, std::span<const uint64_t> arguments) override;
  bool mustBeAwaited() const override { return isAwaited; }

private:
  Result<> loadModule(const std::string &ptx);
  Result<> launchPiece(const Grid &grid);

  /// Code and threads' stacks need device memory too, which the pool may be sitting on.
  template <typename Call>
  Status retryIfOutOfMemory(Call call) {
    Status status = call();
    if (status != Status::OutOfMemory)
      return status;
    memory.trim();
    return call();
  }

  Stream &stream;
  CudaMemory &memory;
  ModuleHandle module = nullptr;
  FunctionHandle function = nullptr;
  std::array<unsigned, 3> block = {};
  bool isAwaited = true;

  // The driver takes the address of each parameter: the arguments, then these two.
  std::vector<void *> parameters;
  void *errorWord;
  Grid start = {};
};

Result<> CudaKernel::loadModule(const std::string &ptx) {
  char log[8192] = "";
  JitOption options[] = {JitOption::ErrorLogBuffer, JitOption::ErrorLogBufferBytes};
  ModuleHandle loaded = nullptr;
  Status status = retryIfOutOfMemory([&] {
    void *values[] = {log, reinterpret_cast<void *>(sizeof(log) - 1)};
    return stream.driver()->moduleLoadDataEx(&loaded, ptx.c_str(), 2, options, values);
  });
  if (status != Status::Success) {
    Error error = stream.driver()->describe(status, "load the kernel");
    error.message.append(log[0] ? "\n" : "").append(log);
    return error;
  }
  module = loaded;
  return {};
}

Result<> CudaKernel::load(const PtxKernel &code) {
  if (Result<> loaded = loadModule(code.ptx); !loaded)
    return loaded;

  InContext driver = stream.driver();
  int threadLimit = 0;
  Status status = retryIfOutOfMemory(
      [&] { return driver->moduleGetFunction(&function, module, code.entry.c_str()); });
  if (status == Status::Success)
    status =
        driver->funcGetAttribute(&threadLimit, FunctionAttribute::MaxThreadsPerBlock, function);
  if (status != Status::Success)
    return driver->describe(status, ("find the kernel '" + code.entry + "'").c_str());

  block = code.block;
  isAwaited = code.mustBeAwaited;
  uint64_t threads = uint64_t(block[0]) * block[1] * block[2];
  if (std::cmp_greater(threads, threadLimit))
    return Error{"a block of " + std::to_string(threads) +
                     " threads is more than this GPU's limit of " + std::to_string(threadLimit) +
                     " for this kernel",
                 ErrorKind::Compile};
  constexpr unsigned deepestBlock = 64;
  if (block[2] > deepestBlock)
    return Error{"a block of " + std::to_string(block[2]) +
                     " threads along z is more than this GPU's limit of " +
                     std::to_string(deepestBlock),
                 ErrorKind::Compile};
  return {};
}

Result<> CudaKernel::launch(const Grid &grid, std::span<const uint64_t> arguments) {
  parameters.clear();
  for (const uint64_t &slot : arguments)
    parameters.push_back(const_cast<uint64_t *>(&slot));
  parameters.insert(parameters.end(),
                    {static_cast<void *>(&errorWord), &start[0], &start[1], &start[2]});

  return launchInPieces(grid, largestGrid, [&](const Grid &first, const Grid &piece) {
    start = first;
    return launchPiece(piece);
  });
}

Result<> CudaKernel::launchPiece(const Grid &grid) {
  Status status = retryIfOutOfMemory([&] {
    return stream.driver()->launchKernel(function, grid[0], grid[1], grid[2], block[0], block[1],
                                         block[2], 0, stream.enqueue(), parameters.data(), nullptr);
  });
  return stream.check(status, "launch the kernel");
}

} // namespace

Result<std::unique_ptr<LoadedKernel>> loadKernel(const PtxKernel &code, Stream &stream,
                                                 CudaMemory &memory, void *errorWord) {
  auto kernel = std::make_unique<CudaKernel>(stream, memory, errorWord);
  if (Result<> loaded = kernel->load(code); !loaded)
    return loaded.error();
  return {std::move(kernel)};
}

} // namespace sarek::runtime::cuda
