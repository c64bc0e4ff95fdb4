#include "Compiler/Source.h"

#include "Compiler/TextLimits.h"
#include "Conversion/LinalgToArrays/LinalgToArrays.h"
#include "Dialect/Transforms/VerifyLimits.h"
#include "Runtime/Fork.h"
#include "Sarek/IR/Dialect.h"
#include "Sarek/Registry.h"
#include "Values/File.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"

#include <pthread.h>
#include <sys/resource.h>

using namespace mlir;
using namespace sarek;
using llvm::MemoryBuffer;

namespace {

llvm::Expected<std::unique_ptr<MemoryBuffer>> readFileOrStandardInput(StringRef path) {
  if (path != "-")
    return readFile(path);
  return llvm::errorOrToExpected(MemoryBuffer::getSTDIN());
}

/// A copy of `file`, in UTF-8 without a byte-order mark if it is text.
llvm::Expected<std::unique_ptr<MemoryBuffer>> decodeSource(llvm::MemoryBufferRef file) {
  StringRef text = file.getBuffer(), name = file.getBufferIdentifier();
  if (isBytecode(file))
    return MemoryBuffer::getMemBufferCopy(text, name);
  ArrayRef<char> bytes(text.data(), text.size());
  std::string fromUtf16;
  if (llvm::hasUTF16ByteOrderMark(bytes) && llvm::convertUTF16ToUTF8String(bytes, fromUtf16))
    text = fromUtf16;
  text.consume_front("\xef\xbb\xbf");
  if (text.contains('\0'))
    return llvm::createStringError("'" + name + "' is a binary file, not MLIR text or bytecode");
  return MemoryBuffer::getMemBufferCopy(text, name);
}

std::optional<BuildMessage> findLimitError(const MemoryBuffer &source) {
  std::optional<Excess> excess = isBytecode(source) ? std::nullopt : findExcess(source.getBuffer());
  if (!excess)
    return std::nullopt;
  StringRef before = source.getBuffer().take_front(excess->offset);
  size_t lineStart = before.rfind('\n') + 1;
  return BuildMessage{.file = source.getBufferIdentifier().str(),
                      .line = static_cast<unsigned>(before.count('\n') + 1),
                      .column = static_cast<unsigned>(excess->offset - lineStart + 1),
                      .text = excess->message};
}

std::string spellError(const BuildMessage &error) {
  if (error.file.empty())
    return "error: " + error.text;
  return llvm::formatv("{0}:{1}:{2}: error: {3}", error.file, error.line, error.column, error.text);
}

BuildMessage::Severity severityOf(const Diagnostic &diagnostic) {
  switch (diagnostic.getSeverity()) {
  case DiagnosticSeverity::Note:
    return BuildMessage::Severity::Note;
  case DiagnosticSeverity::Warning:
    return BuildMessage::Severity::Warning;
  case DiagnosticSeverity::Remark:
    return BuildMessage::Severity::Remark;
  default:
    return BuildMessage::Severity::Error;
  }
}

void record(Diagnostic &diagnostic, std::vector<BuildMessage> &messages) {
  BuildMessage &message = messages.emplace_back(
      BuildMessage{.severity = severityOf(diagnostic), .text = diagnostic.str()});
  if (auto place = diagnostic.getLocation()->findInstanceOf<FileLineColRange>()) {
    message.file = place.getFilename().str();
    message.line = place.getStartLine();
    message.column = place.getStartColumn();
  }
  for (Diagnostic &note : diagnostic.getNotes())
    record(note, messages);
}

} // namespace

llvm::Expected<std::unique_ptr<MemoryBuffer>> sarek::readSource(StringRef path) {
  llvm::Expected<std::unique_ptr<MemoryBuffer>> file = readFileOrStandardInput(path);
  return file ? decodeSource(**file) : file.takeError();
}

llvm::Error sarek::checkTextLimits(const MemoryBuffer &source) {
  std::optional<BuildMessage> error = findLimitError(source);
  return error ? llvm::createStringError(spellError(*error)) : llvm::Error::success();
}

std::unique_ptr<MLIRContext> sarek::createContext() {
  DialectRegistry dialects;
  registerDialects(dialects);
  // The threads of MLIR's pool would not have a deep stack.
  auto context = std::make_unique<MLIRContext>(dialects, MLIRContext::Threading::DISABLED);
  context->loadAllAvailableDialects();
  return context;
}

llvm::Error sarek::checkHasFunction(ModuleOp module, StringRef name, StringRef file) {
  SmallVector<StringRef> names;
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (!function.isExternal())
      names.push_back(function.getName());
  if (llvm::is_contained(names, name))
    return llvm::Error::success();
  std::string hint =
      names.empty() ? "it defines no functions" : "the entry may be " + llvm::join(names, ", ");
  return llvm::createStringError("'" + file + "' has no function @" + name + "; " + hint);
}

SourceParser::SourceParser(MLIRContext &context, raw_ostream &log,
                           std::vector<BuildMessage> *messages)
    : context(context), log(log), messages(messages), handler(sources, &context, log),
      recorder(&context, [messages, &log](Diagnostic &diagnostic) {
        if (messages)
          record(diagnostic, *messages);
        // `handler` gets the rest, and would call the place of these "<unknown>".
        bool isNowhere = isa<UnknownLoc>(diagnostic.getLocation()) &&
                         diagnostic.getSeverity() == DiagnosticSeverity::Error &&
                         diagnostic.getNotes().empty();
        if (isNowhere)
          log << spellError({.text = diagnostic.str()}) << "\n";
        return success(isNowhere);
      }) {
  context.printOpOnDiagnostic(false);
  DialectRegistry loadedOnDemand;
  registerLinalgDialect(loadedOnDemand);
  context.appendDialectRegistry(loadedOnDemand);
}

void SourceParser::report(BuildMessage error) {
  log << spellError(error) << "\n";
  if (messages)
    messages->push_back(std::move(error));
}

OwningOpRef<ModuleOp> SourceParser::parseProgram(const BuildRequest &request) {
  for (const SourceFile &file : request.libraries) {
    OwningOpRef<ModuleOp> library = parse(file);
    if (!library || failed(Registry::of(context).addLibrary(*library)))
      return nullptr;
  }
  return parse(request.source);
}

OwningOpRef<ModuleOp> SourceParser::parse(const SourceFile &source) {
  llvm::Expected<std::unique_ptr<MemoryBuffer>> text = decodeSource({source.bytes, source.name});
  if (text)
    return parse(std::move(*text));
  report({.text = llvm::toString(text.takeError())});
  return nullptr;
}

OwningOpRef<ModuleOp> SourceParser::parse(std::unique_ptr<MemoryBuffer> source) {
  if (std::optional<BuildMessage> error = findLimitError(*source)) {
    report(std::move(*error));
    return nullptr;
  }
  // MLIR parses a manager's first buffer, so each source has one to itself as well.
  llvm::SourceMgr only;
  only.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(*source, !isBytecode(*source)), {});
  sources.AddNewSourceBuffer(std::move(source), {});
  OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(only, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!module || failed(verifyLimits(*module)))
    return nullptr;
  locateLinalgBodies(*module);
  if (failed(verify(*module)))
    return nullptr;
  return module;
}

/// Only the pages that are touched cost memory, but `ulimit -v` counts the addresses.
static size_t deepStackBytes() {
  constexpr rlim_t usual = 512 << 20;
  rlimit addresses{};
  return getrlimit(RLIMIT_AS, &addresses) == 0 ? std::min(usual, addresses.rlim_cur / 16) : usual;
}

int sarek::callWithDeepStack(function_ref<int()> work) {
  static thread_local bool isOnDeepStack = false;
  if (isOnDeepStack)
    return work();
  int status = 0;
  auto task = [&] { status = work(); };
  auto start = [](void *argument) -> void * {
    isOnDeepStack = true;
    (*static_cast<decltype(task) *>(argument))();
    return nullptr;
  };

  // llvm::thread would abort if no thread can start, though the usual stack is enough for nearly
  // all programs.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, deepStackBytes());
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, start, &task) == 0)
    pthread_join(thread, nullptr);
  else
    task();
  pthread_attr_destroy(&attributes);
  return status;
}

void sarek::runCompiler(function_ref<void()> work) {
  runtime::ForkDelay noFork;
  callWithDeepStack([&] { return work(), 0; });
}
