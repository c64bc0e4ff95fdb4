#include "Compiler/Source.h"

#include "Conversion/LinalgToArrays/LinalgToArrays.h"
#include "Values/File.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"

#include <pthread.h>

using namespace mlir;
using namespace sarek;
using llvm::MemoryBuffer;

namespace {

/// The length of the comment, string or arrow that `text` starts with, whose brackets do not
/// count; or 0.
size_t opaqueLength(StringRef text) {
  if (text.starts_with("//"))
    return std::min(text.find_first_of("\r\n"), text.size());
  if (text.starts_with("->"))
    return 2;
  if (!text.starts_with("\""))
    return 0;
  size_t end = 1;
  while (end < text.size() && text[end] != '"' && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

/// The offset of the first bracket that is too deep. Mismatched ones are left to the parser.
std::optional<size_t> findTooDeep(StringRef text) {
  std::string open;
  for (size_t at = 0; at < text.size(); ++at) {
    char character = text[at];
    if (size_t skipped = opaqueLength(text.drop_front(at))) {
      at += skipped - 1;
    } else if (StringRef("([{<").contains(character)) {
      if (open.size() == nestingLimit)
        return at;
      open += character;
    } else if (character == '>' && open.ends_with('<')) {
      open.pop_back();
    } else if (StringRef(")]}").contains(character)) {
      // This also drops any `<` that was a comparison, in an affine set.
      size_t opener = open.find_last_not_of('<');
      open.resize(opener == std::string::npos ? 0 : opener);
    }
  }
  return std::nullopt;
}

/// Bytecode has no brackets to count, and is read without recursion.
LogicalResult checkRegionNesting(Block &top) {
  SmallVector<std::pair<Block *, unsigned>> pending{{&top, 0}};
  while (!pending.empty()) {
    auto [block, depth] = pending.pop_back_val();
    for (Operation &op : *block)
      for (Region &region : op.getRegions()) {
        if (depth > nestingLimit)
          return op.emitError() << "nesting is deeper than the limit of " << nestingLimit;
        for (Block &inner : region)
          pending.emplace_back(&inner, depth + 1);
      }
  }
  return success();
}

llvm::Expected<std::unique_ptr<MemoryBuffer>> readFileOrStandardInput(StringRef path) {
  if (path != "-")
    return readFile(path);
  return llvm::errorOrToExpected(MemoryBuffer::getSTDIN());
}

} // namespace

llvm::Expected<std::unique_ptr<MemoryBuffer>> sarek::readSource(StringRef path) {
  llvm::Expected<std::unique_ptr<MemoryBuffer>> file = readFileOrStandardInput(path);
  if (!file || isBytecode(**file))
    return file;

  StringRef text = (*file)->getBuffer();
  ArrayRef<char> bytes(text.data(), text.size());
  std::string fromUtf16;
  if (llvm::hasUTF16ByteOrderMark(bytes) && llvm::convertUTF16ToUTF8String(bytes, fromUtf16))
    text = fromUtf16;
  text.consume_front("\xef\xbb\xbf");
  if (text.contains('\0'))
    return llvm::createStringError("'" + path + "' is a binary file, not MLIR text or bytecode");
  return MemoryBuffer::getMemBufferCopy(text, (*file)->getBufferIdentifier());
}

llvm::Error sarek::checkNesting(const MemoryBuffer &source) {
  std::optional<size_t> at = isBytecode(source) ? std::nullopt : findTooDeep(source.getBuffer());
  if (!at)
    return llvm::Error::success();
  StringRef before = source.getBuffer().take_front(*at);
  size_t lineStart = before.rfind('\n') + 1;
  return llvm::createStringError(
      llvm::formatv("{0}:{1}:{2}: error: nesting is deeper than the limit of {3}",
                    source.getBufferIdentifier(), before.count('\n') + 1, *at - lineStart + 1,
                    nestingLimit)
          .str());
}

SourceParser::SourceParser(MLIRContext &context) : context(context), handler(sources, &context) {
  context.printOpOnDiagnostic(false);
  DialectRegistry loadedOnDemand;
  registerLinalgDialect(loadedOnDemand);
  context.appendDialectRegistry(loadedOnDemand);
}

OwningOpRef<ModuleOp> SourceParser::parse(std::unique_ptr<MemoryBuffer> source) {
  if (llvm::Error error = checkNesting(*source)) {
    llvm::errs() << toString(std::move(error)) << "\n";
    return nullptr;
  }
  // MLIR parses a manager's first buffer, so each source has one to itself as well.
  llvm::SourceMgr only;
  only.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(*source, !isBytecode(*source)), {});
  sources.AddNewSourceBuffer(std::move(source), {});
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(only, &context);
  if (!module || failed(checkRegionNesting(*module->getBody())))
    return nullptr;
  return module;
}

int sarek::callWithDeepStack(function_ref<int()> work) {
  int status = 0;
  auto task = [&] { status = work(); };
  auto start = [](void *argument) -> void * {
    (*static_cast<decltype(task) *>(argument))();
    return nullptr;
  };

  // Only the pages that are touched cost memory, but `ulimit -v` may refuse the addresses. That
  // would make llvm::thread abort, though the usual stack is enough for nearly all programs.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{512} << 20);
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, start, &task) == 0)
    pthread_join(thread, nullptr);
  else
    task();
  pthread_attr_destroy(&attributes);
  return status;
}
