#include "Compiler/NativeExecutable.h"

#include "mlir/IR/TypeUtilities.h"

#include <cstring>

using namespace mlir;
using namespace sarek;

template <typename T>
static llvm::Error errorOf(const runtime::Result<T> &result) {
  return llvm::createStringError(result.error().message);
}

static size_t rankOf(Type type) {
  auto array = dyn_cast<ShapedType>(type);
  return array ? array.getRank() : 0;
}

namespace {

class NativeExecutable final : public Executable {
public:
  NativeExecutable(std::unique_ptr<CompiledProgram> program, runtime::Device &device,
                   FunctionType signature, double compileMilliseconds)
      : code(std::move(program)), device(device), loaded(device, code->program()),
        signature(signature), compiledAhead(compileMilliseconds) {}

  llvm::Error setInputs(std::vector<HostValue> values) final {
    inputs.clear();
    for (HostValue &value : values) {
      Input &input = inputs.emplace_back();
      Type type = signature.getInput(inputs.size() - 1);
      if (!isa<ShapedType>(type)) {
        std::memcpy(&input.bits, value.bytes().data(), value.bytes().size());
        continue;
      }
      input.sizes.assign(value.shape().begin(), value.shape().end());
      if (isa<MemRefType>(type))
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
    for (Type type : signature.getResults())
      resultSlots.resize(resultSlots.size() + 1 + rankOf(type));
    runtime::Result<runtime::RunReport> report = loaded.run(arguments, resultSlots);
    if (!report)
      return errorOf(report);

    const uint64_t *slot = resultSlots.data();
    for (Type type : signature.getResults()) {
      resultBuffers.push_back(isa<ShapedType>(type) ? runtime::Buffer::adopt(*slot)
                                                    : runtime::Buffer());
      slot += 1 + rankOf(type);
    }
    return RunStatistics{report->milliseconds, report->launches, report->peakBytes};
  }

  llvm::Expected<std::vector<HostValue>> takeResults() final {
    std::vector<HostValue> results;
    const uint64_t *slot = resultSlots.data();
    for (auto [type, buffer] : llvm::zip(signature.getResults(), resultBuffers)) {
      SmallVector<int64_t> shape(slot + 1, slot + 1 + rankOf(type));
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
      slot += 1 + rankOf(type);
    }
    resultBuffers.clear();
    return results;
  }

  double compileMilliseconds() const final { return compiledAhead + loaded.compileMilliseconds(); }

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

  std::unique_ptr<CompiledProgram> code;
  runtime::Device &device;
  runtime::LoadedProgram loaded;
  FunctionType signature;
  double compiledAhead;
  std::vector<Input> inputs;
  std::vector<uint64_t> resultSlots;
  std::vector<runtime::Buffer> resultBuffers;
};

} // namespace

std::unique_ptr<Executable> sarek::makeNativeExecutable(std::unique_ptr<CompiledProgram> program,
                                                        runtime::Device &device,
                                                        FunctionType signature,
                                                        double compileMilliseconds) {
  return std::make_unique<NativeExecutable>(std::move(program), device, signature,
                                            compileMilliseconds);
}
