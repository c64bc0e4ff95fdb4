#include "Compiler/CompiledProgram.h"

#include "Compiler/Jit.h"
#include "Compiler/Source.h"
#include "Runtime/Fork.h"

#include <mutex>

using namespace sarek;

using Clock = std::chrono::steady_clock;

void sarek::runCompiler(llvm::function_ref<void()> work) {
  runtime::ForkDelay noFork;
  callWithDeepStack([&] { return work(), 0; });
}

namespace {

class CompiledProgram final : public BuiltProgram {
public:
  CompiledProgram(Signature signature, std::unique_ptr<KernelSource> source)
      : entrySignature(std::move(signature)), source(std::move(source)) {}

  llvm::Error load(const HostImage &host, Clock::time_point start) {
    if (llvm::Error error = Jit::create().moveInto(jit))
      return error;
    llvm::Expected<void *> entry = jit->load(host.code.bytes, host.code.symbol);
    if (!entry)
      return entry.takeError();
    description.entry = reinterpret_cast<SarekEntry>(*entry);
    description.sites = host.sites;
    description.origins = host.origins;
    kernels.resize(host.origins.size());
    for (size_t number = 0; number < kernels.size(); ++number)
      description.kernels.emplace_back([this, number] { return kernel(number); });
    milliseconds = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    return llvm::Error::success();
  }

  const Signature &signature() const final { return entrySignature; }
  const runtime::Program &program() const final { return description; }
  double buildMilliseconds() const final { return milliseconds; }
  bool isCached() const final { return source->isCached(); }

private:
  runtime::Result<runtime::KernelCode> kernel(size_t number) {
    runtime::Result<runtime::KernelCode> code;
    runCompiler([&] {
      std::scoped_lock alone(mutex);
      if (!kernels[number])
        if (llvm::Error error = loadKernel(number).moveInto(kernels[number])) {
          code = runtime::Error{llvm::toString(std::move(error))};
          return;
        }
      code = *kernels[number];
    });
    return code;
  }

  llvm::Expected<runtime::KernelCode> loadKernel(size_t number) {
    llvm::Expected<KernelImage> image = source->get(number);
    if (!image)
      return image.takeError();
    if (auto *ptx = std::get_if<runtime::PtxKernel>(&*image))
      return std::move(*ptx);
    if (auto *spirv = std::get_if<runtime::SpirvKernel>(&*image))
      return std::move(*spirv);
    const auto &object = std::get<ObjectCode>(*image);
    llvm::Expected<void *> task = jit->load(object.bytes, object.symbol);
    if (!task)
      return task.takeError();
    return reinterpret_cast<SarekTask>(*task);
  }

  Signature entrySignature;
  runtime::Program description;
  double milliseconds = 0;

  std::mutex mutex;
  std::unique_ptr<KernelSource> source;
  std::unique_ptr<Jit> jit;
  std::vector<std::optional<runtime::KernelCode>> kernels;
};

} // namespace

llvm::Expected<std::unique_ptr<BuiltProgram>>
sarek::loadProgram(Signature signature, const HostImage &host,
                   std::unique_ptr<KernelSource> kernels, Clock::time_point start) {
  auto program = std::make_unique<CompiledProgram>(std::move(signature), std::move(kernels));
  if (llvm::Error error = program->load(host, start))
    return error;
  return program;
}
