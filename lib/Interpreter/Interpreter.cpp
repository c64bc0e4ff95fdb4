#include "Interpreter/Interpreter.h"

#include "Interpreter/Decoder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <chrono>

using namespace mlir;
using namespace sarek;
using namespace sarek::interp;

namespace {

class Interpreter final : public Executable {
public:
  Interpreter(OwningOpRef<ModuleOp> module, func::FuncOp entry)
      : module(std::move(module)), entry(entry) {}

  LogicalResult decode() { return program.decode(entry); }
  llvm::Error setInputs(std::vector<HostValue> values) override;
  llvm::Expected<RunStatistics> run() override;
  llvm::Expected<std::vector<HostValue>> takeResults() override { return std::move(results); }
  double compileMilliseconds() const override { return 0; }

private:
  llvm::Error errorAtEntry(const Twine &message) {
    return llvm::createStringError(locate(entry, "error", message));
  }
  llvm::Expected<Data> copyInputs(RunState &state);
  llvm::Error copyResults(ArrayRef<Datum> values);

  OwningOpRef<ModuleOp> module;
  func::FuncOp entry;
  Program program;
  std::vector<HostValue> inputs, results;
};

} // namespace

static bool fits(const HostValue &value, Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return value.elementType() == getElementTypeOrSelf(type) &&
         succeeded(verifyCompatibleShape(value.shape(),
                                         shaped ? shaped.getShape() : ArrayRef<int64_t>()));
}

llvm::Error Interpreter::setInputs(std::vector<HostValue> values) {
  if (values.size() != entry.getNumArguments())
    return errorAtEntry("expected " + Twine(entry.getNumArguments()) + " inputs, but got " +
                        Twine(values.size()));
  for (auto [number, value, type] : llvm::enumerate(values, entry.getArgumentTypes()))
    if (!fits(value, type))
      return errorAtEntry("input " + Twine(number + 1) + " does not have its argument's type");
  inputs = std::move(values);
  return llvm::Error::success();
}

llvm::Expected<Data> Interpreter::copyInputs(RunState &state) {
  if (inputs.size() != entry.getNumArguments())
    return errorAtEntry("the inputs have not been set");
  Data arguments;
  for (auto [input, type] : llvm::zip(inputs, entry.getArgumentTypes())) {
    Element element = Element::of(type);
    if (!isa<ShapedType>(type)) {
      arguments.push_back(element.read(input.bytes().data()));
      continue;
    }
    ArrayPtr array = Array::allocate(element, input.shape());
    if (!array)
      return errorAtEntry("out of memory: cannot allocate " + Twine(input.bytes().size()) +
                          " bytes");
    std::memcpy(array->address(), input.bytes().data(), input.bytes().size());
    if (isa<MemRefType>(type)) {
      array->buffer->kind = Buffer::Kind::Argument;
      array->buffer->origin = entry;
      state.counted[array->buffer.get()] = array->buffer;
    }
    arguments.push_back({0, array});
  }
  return arguments;
}

llvm::Error Interpreter::copyResults(ArrayRef<Datum> values) {
  for (auto [value, type] : llvm::zip(values, entry.getResultTypes())) {
    bool isArray = isa<ShapedType>(type);
    llvm::Expected<HostValue> result =
        HostValue::allocate(getElementTypeOrSelf(type), isArray ? value.array->sizes : Sizes());
    if (!result)
      return errorAtEntry(llvm::toString(result.takeError()));
    if (isArray)
      value.array->copyTo(result->bytes().data());
    else
      Element::of(type).write(result->bytes().data(), value);
    results.push_back(std::move(*result));
  }
  return llvm::Error::success();
}

/// The only references left must be the caller's own, to its arguments, and one for each result.
static void checkReferences(Thread &host) {
  DenseMap<Buffer *, int64_t> returned;
  for (const Datum &result : host.results) {
    if (result.array && !host.checkAlive(*result.array->buffer))
      return;
    if (result.array)
      ++returned[result.array->buffer.get()];
  }
  for (Buffer *buffer : host.run.counted.keys()) {
    int64_t extra = buffer->references - returned.lookup(buffer);
    // Source as it is written returns an argument without retaining it.
    if (buffer->kind == Buffer::Kind::Argument ? extra <= 1 : extra == 0)
      continue;
    host.fail(extra > 0 ? "internal error: a buffer is never released"
                        : "internal error: a buffer is returned more often than it is retained",
              buffer->origin, "it was allocated here");
    return;
  }
}

llvm::Expected<RunStatistics> Interpreter::run() {
  results.clear();
  RunState state;
  llvm::Expected<Data> arguments = copyInputs(state);
  if (!arguments)
    return arguments.takeError();

  auto start = std::chrono::steady_clock::now();
  Thread host(state, program.entry(), std::move(*arguments));
  host.resume();
  std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  if (!host.hasFailed())
    checkReferences(host);
  if (host.hasFailed())
    return llvm::createStringError(state.error);
  if (llvm::Error error = copyResults(host.results))
    return error;
  return RunStatistics{elapsed.count(), state.launches, state.heap.peakBytes};
}

std::unique_ptr<Executable> sarek::interpret(OwningOpRef<ModuleOp> module, StringRef entry) {
  auto function = module->lookupSymbol<func::FuncOp>(entry);
  if (!function) {
    emitError(module->getLoc()) << "there is no function named '" << entry << "'";
    return nullptr;
  }
  auto interpreter = std::make_unique<Interpreter>(std::move(module), function);
  if (failed(interpreter->decode()))
    return nullptr;
  return interpreter;
}
