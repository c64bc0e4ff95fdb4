#include "Backend.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace sarek;

llvm::Expected<Backend> Backend::open(StringRef name, unsigned threads) {
  Backend backend;
  backend.chosen = name;
  if (name.starts_with("interp"))
    return backend;
  runtime::Result<std::unique_ptr<runtime::Device>> device = runtime::openDevice(name, threads);
  if (!device)
    return llvm::createStringError(device.error().message);
  backend.device = std::move(*device);
  backend.chosen = backend.device->info().name;
  return backend;
}

void Backend::printAll(raw_ostream &out) {
  auto print = [&](StringRef name, StringRef description) {
    out << llvm::formatv("{0,-13}{1}\n", name, description);
  };
  for (const runtime::DeviceInfo &device : runtime::listDevices())
    print(device.name, device.description);
  print("interp", "the interpreter, on the program as it is written");
  print("interp:cuda", "the interpreter, on the kernels that CUDA would run");
}

std::unique_ptr<Executable> Backend::prepare(ModuleOp source, const CompileOptions &options) const {
  if (device)
    return compile(source, options, *device);
  return chosen == "interp" ? interpretSource(source, options)
                            : interpretCudaKernels(source, options);
}
