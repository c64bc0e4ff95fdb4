#include "Compiler/NativeExecutable.h"

#include "mlir/IR/TypeUtilities.h"

#include <cstring>

using namespace mlir;
using namespace sarek;

template <typename T>
static llvm::Error errorOf(const runtime::Result<T> &result) {
  return llvm::createStringError(result.error().message);
}

namespace {

class NativeExecutable final : public Executable {
public:
  NativeExecutable(std::shared_ptr<BuiltProgram> program, runtime::Device &device,
                   TypeRange resultTypes, std::span<runtime::KernelProfile> profile)
      : code(std::move(program)), device(device), loaded(device, code->program()),
        signature(code->signature()), resultTypes(resultTypes), profile(profile) {}

  llvm::Error setInputs(std::vector<HostValue> values) final {
    inputs.clear();
    for (HostValue &value : values) {
      Input &input = inputs.emplace_back();
      const ValueLayout &layout = signature.arguments[inputs.size() - 1];
      if (!layout.isInBuffer()) {
        std::memcpy(&input.bits, value.bytes().data(), value.bytes().size());
        continue;
      }
      input.sizes.assign(value.shape().begin(), value.shape().end());
      if (layout.element.isAggregate())
        input.sizes.push_back(layout.wordsPerElement);
      if (layout.kind == ValueLayout::Kind::MemRef)
        input.original = std::move(value);
      else if (llvm::Error error = upload(input, HostValue(std::move(value))))
        return error;
    }
    return llvm::Error::success();
  }

  llvm::Expected<RunStatistics> run() final {
    resultBuffers.clear();
    runtime::Arguments arguments;
    for (Input &input : inputs) {
      if (input.original)
        if (llvm::Error error = upload(input, *input.original))
          return error;
      if (input.buffer)
        arguments.addArray(input.buffer, input.sizes);
      else
        arguments.addScalar(input.bits);
    }

    resultSlots.clear();
    for (const ValueLayout &layout : signature.results)
      resultSlots.resize(resultSlots.size() + layout.slotCount());
    runtime::Result<runtime::RunReport> report = loaded.run(arguments, resultSlots, profile);
    if (!report)
      return errorOf(report);

    const uint64_t *slot = resultSlots.data();
    for (const ValueLayout &layout : signature.results) {
      resultBuffers.push_back(layout.isInBuffer() ? runtime::Buffer::adopt(*slot)
                                                  : runtime::Buffer());
      slot += layout.slotCount();
    }
    return RunStatistics{report->milliseconds, report->launches, report->peakBytes};
  }

  llvm::Expected<std::vector<HostValue>> takeResults() final {
    std::vector<HostValue> results;
    const uint64_t *slot = resultSlots.data();
    for (auto [type, layout, buffer] : llvm::zip(resultTypes, signature.results, resultBuffers)) {
      SmallVector<int64_t> shape(slot + 1, slot + 1 + layout.shape.size());
      llvm::Expected<HostValue> value = HostValue::allocate(getElementTypeOrSelf(type), shape);
      if (!value)
        return value.takeError();
      MutableArrayRef<char> bytes = value->bytes();
      if (!buffer)
        std::memcpy(bytes.data(), slot, bytes.size());
      else if (runtime::Result<> done = device.download({bytes.data(), bytes.size()}, buffer);
               !done)
        return errorOf(done);
      results.push_back(std::move(*value));
      slot += layout.slotCount();
    }
    resultBuffers.clear();
    return results;
  }

  double compileMilliseconds() const final {
    return code->buildMilliseconds() + loaded.compileMilliseconds();
  }

private:
  struct Input {
    uint64_t bits = 0;
    runtime::Buffer buffer;
    std::vector<int64_t> sizes;
    /// Kept for a memref, which a run may overwrite.
    std::optional<HostValue> original;
  };

  llvm::Error upload(Input &input, const HostValue &value) {
    input.buffer = {};
    runtime::Result<runtime::Buffer> buffer = device.upload(value.bytes());
    if (!buffer)
      return errorOf(buffer);
    input.buffer = std::move(*buffer);
    return llvm::Error::success();
  }

  std::shared_ptr<BuiltProgram> code;
  runtime::Device &device;
  runtime::LoadedProgram loaded;
  const Signature &signature;
  SmallVector<Type> resultTypes;
  std::span<runtime::KernelProfile> profile;
  std::vector<Input> inputs;
  std::vector<uint64_t> resultSlots;
  std::vector<runtime::Buffer> resultBuffers;
};

} // namespace

std::unique_ptr<Executable> sarek::makeNativeExecutable(std::shared_ptr<BuiltProgram> program,
                                                        runtime::Device &device,
                                                        TypeRange resultTypes,
                                                        std::span<runtime::KernelProfile> profile) {
  return std::make_unique<NativeExecutable>(std::move(program), device, resultTypes, profile);
}
