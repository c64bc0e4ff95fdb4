// sarekCompile, and programs that the interpreter runs.
#include "CAPI/Handles.h"
#include "Compiler/DescribeEntry.h"
#include "Compiler/Interpret.h"
#include "Compiler/Source.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::capi;
using runtime::ErrorKind;
using runtime::Result;

static SarekError *errorOf(const BuildResult &failed) {
  auto first = llvm::find_if(failed.messages, [](const BuildMessage &message) {
    return message.severity == BuildMessage::Severity::Error;
  });
  BuildMessage cause = first != failed.messages.end() ? *first : BuildMessage{.text = failed.log};
  return new SarekError{.kind = SarekCompileError,
                        .message = cause.text,
                        .text = StringRef(failed.log).rtrim().str(),
                        .file = cause.file,
                        .line = cause.line,
                        .column = cause.column};
}

/// The interpreter's errors are text, with the messages that compiled checks have.
static runtime::Error errorOf(llvm::Error error) {
  std::string text = llvm::toString(std::move(error));
  SmallVector<StringRef> parts;
  if (!llvm::Regex("^(([^\n]*:[0-9]+:[0-9]+): )?error: (.*)").match(text, &parts))
    return {text, runtime::kindOfCheck(text)};
  return runtime::Error::at(parts[2].str(), parts[3], runtime::kindOfCheck(parts[3]));
}

/// Adds a function that calls `entry`, and returns its memref arguments after its results. The
/// interpreter works on copies of them.
static func::FuncOp returnMemRefs(func::FuncOp entry) {
  ImplicitLocOpBuilder builder(entry.getLoc(), entry.getContext());
  auto wrapper = func::FuncOp::create(builder, entry.getName(), entry.getFunctionType());
  SymbolTable(entry->getParentOp()).insert(wrapper);
  builder.setInsertionPointToEnd(wrapper.addEntryBlock());
  SmallVector<Value> results =
      func::CallOp::create(builder, entry, wrapper.getArguments()).getResults();
  for (Value argument : wrapper.getArguments())
    if (isa<MemRefType>(argument.getType()))
      results.push_back(argument);
  func::ReturnOp::create(builder, results);
  wrapper.setType(
      builder.getFunctionType(entry.getArgumentTypes(), ValueRange(results).getTypes()));
  return wrapper;
}

static char *bytesIn(uint64_t slot) { return reinterpret_cast<SarekBuffer *>(slot)->block.address; }

namespace {

class InterpretedProgram final : public SarekProgram {
public:
  InterpretedProgram(const SarekDevice &device, Signature signature,
                     std::unique_ptr<MLIRContext> context, FunctionType type,
                     std::unique_ptr<Executable> executable)
      : SarekProgram(device, std::move(signature)), context(std::move(context)), type(type),
        executable(std::move(executable)) {}

  Result<> start(std::span<uint64_t> arguments, std::span<const uint32_t>,
                 std::span<uint64_t> results, runtime::Interrupt) override {
    Result<> outcome;
    runCompiler([&] {
      std::lock_guard locked(running);
      outcome = run(arguments.data(), results.data());
    });
    return outcome;
  }

  bool isCached() const override { return false; }

private:
  using MemRefs = SmallVector<MutableArrayRef<char>>;

  Result<> run(const uint64_t *arguments, uint64_t *results) {
    MemRefs memRefs;
    if (Result<> set = setInputs(arguments, memRefs); !set)
      return set;
    if (llvm::Error error = executable->run().takeError())
      return errorOf(std::move(error));
    std::vector<HostValue> values = llvm::cantFail(executable->takeResults());
    for (auto [memRef, written] : llvm::zip(memRefs, ArrayRef(values).take_back(memRefs.size())))
      llvm::copy(written.bytes(), memRef.begin());
    return storeResults(values, results);
  }

  Result<> setInputs(const uint64_t *slots, MemRefs &memRefs) {
    std::vector<HostValue> inputs;
    for (auto [layout, argument] : llvm::zip(signature.arguments, type.getInputs())) {
      SmallVector<int64_t> shape(slots + 1, slots + 1 + layout.shape.size());
      llvm::Expected<HostValue> input = HostValue::allocate(getElementTypeOrSelf(argument), shape);
      if (!input)
        return runtime::Error{llvm::toString(input.takeError()), ErrorKind::Memory};
      size_t size = input->bytes().size();
      std::copy_n(layout.isInBuffer() ? bytesIn(*slots) : reinterpret_cast<const char *>(slots),
                  size, input->bytes().begin());
      if (layout.kind == ValueLayout::Kind::MemRef) {
        MutableArrayRef<char> bytes(bytesIn(*slots), size);
        for (MutableArrayRef<char> other : memRefs)
          if (std::max(bytes.begin(), other.begin()) < std::min(bytes.end(), other.end()))
            return runtime::Error{"the interpreter cannot take memrefs that overlap"};
        memRefs.push_back(bytes);
      }
      inputs.push_back(std::move(*input));
      slots += layout.slotCount();
    }
    llvm::Error error = executable->setInputs(std::move(inputs));
    return error ? errorOf(std::move(error)) : Result<>();
  }

  Result<> storeResults(ArrayRef<HostValue> values, uint64_t *slots) {
    SmallVector<std::pair<uint64_t *, runtime::Buffer>> buffers;
    for (auto [layout, value] : llvm::zip(signature.results, values)) {
      if (!layout.isInBuffer())
        llvm::copy(value.bytes(), reinterpret_cast<char *>(slots));
      else if (Result<runtime::Buffer> buffer = device->upload(value.bytes()))
        buffers.emplace_back(slots, *buffer);
      else
        return buffer.error();
      llvm::copy(value.shape(), slots + 1);
      slots += layout.slotCount();
    }
    for (auto &[slot, buffer] : buffers)
      *slot = reinterpret_cast<uint64_t>(buffer.take());
    return {};
  }

  std::unique_ptr<MLIRContext> context;
  FunctionType type;
  std::unique_ptr<Executable> executable;
  std::mutex running;
};

} // namespace

/// Returns null once `result` says what went wrong.
static SarekProgram *interpret(const SarekDevice &device, const BuildRequest &request,
                               BuildResult &result) {
  std::unique_ptr<MLIRContext> context = createContext();
  llvm::raw_string_ostream log(result.log);
  SourceParser parser(*context, log, &result.messages);
  OwningOpRef<ModuleOp> source = parser.parseProgram(request);
  if (!source)
    return nullptr;
  StringRef name = request.options.entry;
  if (llvm::Error error = checkHasFunction(*source, name, request.source.name)) {
    parser.report({.text = llvm::toString(std::move(error))});
    return nullptr;
  }
  FailureOr<Signature> signature = describeEntry(*source, name);
  if (failed(signature))
    return nullptr;
  func::FuncOp entry = returnMemRefs(source->lookupSymbol<func::FuncOp>(name));
  std::unique_ptr<Executable> executable = interpretSource(*source, {entry.getName().str()});
  if (!executable)
    return nullptr;
  return new InterpretedProgram(device, std::move(*signature), std::move(context),
                                entry.getFunctionType(), std::move(executable));
}

static SarekProgram *compile(const SarekDevice &device, BuildRequest request, BuildResult &result) {
  const runtime::DeviceInfo &info = device.device->info();
  result = buildProgram(request, info);
  if (!result.program)
    return nullptr;
  if (info.kind != runtime::DeviceKind::Cuda)
    return makeProgram(&device, std::move(result.program));

  request.options.unalignedArguments = true;
  auto buildUnaligned = [request = std::move(request),
                         info]() -> Result<std::unique_ptr<BuiltProgram>> {
    BuildResult built = buildProgram(request, info);
    if (!built.program)
      return runtime::Error{built.log, ErrorKind::Compile};
    return std::move(built.program);
  };
  return makeProgram(&device, std::move(result.program), std::move(buildUnaligned));
}

static SourceFile copyOf(const SarekSource &source) {
  return {source.name ? source.name : "<source>",
          StringRef(static_cast<const char *>(source.bytes), source.size).str()};
}

SarekError *sarekCompile(SarekDevice *device, const SarekSource *source,
                         const SarekSource *libraries, size_t libraryCount, const char *entry,
                         uint32_t flags, SarekProgram **program) {
  if (SarekError *error = checkGiven({{"the device", device},
                                      {"the source", source},
                                      {"the list of libraries", libraries, libraryCount}},
                                     program))
    return error;
  if (SarekError *error = checkGiven({{"the source's text", source->bytes, source->size}}))
    return error;
  if (uint32_t unknown = flags & ~uint32_t{SarekUnchecked | SarekNoCache})
    return wrap(runtime::Error{"unknown flags " + std::to_string(unknown), ErrorKind::Value});
  BuildRequest request = {
      .source = copyOf(*source),
      .options = {.entry = entry ? entry : "main", .unchecked = (flags & SarekUnchecked) != 0},
      .useCache = !(flags & SarekNoCache)};
  for (const SarekSource &library : ArrayRef(libraries, libraryCount)) {
    if (SarekError *error = checkGiven({{"a library's text", library.bytes, library.size}}))
      return error;
    request.libraries.push_back(copyOf(library));
  }

  BuildResult result;
  if (device->isInterpreter)
    runCompiler([&] { *program = interpret(*device, request, result); });
  else
    *program = compile(*device, std::move(request), result);
  return *program ? nullptr : errorOf(result);
}
