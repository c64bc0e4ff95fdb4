#include "LimitedInput.h"

#include "Compiler/TextLimits.h"
#include "llvm/Support/LSP/Transport.h"

using namespace llvm;
using namespace llvm::lsp;

/// The server has editors send the whole text with each change.
static std::optional<PublishDiagnosticsParams> refusalOf(StringRef json) {
  std::optional<json::Value> message = expectedToOptional(json::parse(json));
  const json::Object *fields = message ? message->getAsObject() : nullptr;
  const json::Value *params = fields ? fields->get("params") : nullptr;
  if (!params)
    return std::nullopt;
  json::Path::Root root;
  DidOpenTextDocumentParams opened;
  TextDocumentItem &document = opened.textDocument;
  if (DidChangeTextDocumentParams changed;
      fromJSON(*params, changed, root) && !changed.contentChanges.empty())
    document = {.uri = changed.textDocument.uri,
                .text = changed.contentChanges.front().text,
                .version = changed.textDocument.version};
  else if (!fromJSON(*params, opened, root))
    return std::nullopt;

  std::optional<sarek::Excess> excess = sarek::findExcess(document.text);
  if (!excess)
    return std::nullopt;
  SourceMgr lines;
  lines.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(document.text), {});
  Position place(lines, SMLoc::getFromPointer(&document.text[excess->offset]));
  PublishDiagnosticsParams refusal(document.uri, document.version);
  refusal.diagnostics.push_back(
      {.range = place, .severity = lsp::DiagnosticSeverity::Error, .message = excess->message});
  return refusal;
}

namespace {

struct LimitedInput {
  /// It gives at most one message, so the server has answered each before the next is looked at.
  size_t read(char *to, size_t size) {
    while (given == pending.size() && !std::feof(editor) && !std::ferror(editor))
      takeMessage();
    size_t count = pending.copy(to, size, given);
    given += count;
    return count;
  }

  void takeMessage() {
    if (!style)
      style = std::ungetc(std::getc(editor), editor) == 'C' ? Standard : Delimited;
    std::string json;
    if (failed(JSONTransportInputOverFile(editor, *style).readMessage(json)))
      return;
    if (std::optional<PublishDiagnosticsParams> refusal = refusalOf(json))
      return JSONTransport(editor, outs()).notify("textDocument/publishDiagnostics", *refusal);
    pending = style == Standard
                  ? "Content-Length: " + std::to_string(json.size()) + "\r\n\r\n" + json
                  : json + "\n// -----\n";
    given = 0;
  }

  std::FILE *editor;
  /// Messages open with `Content-Length`, but for those of `--lit-test`.
  std::optional<JSONStreamStyle> style;
  std::string pending;
  size_t given = 0;
};

} // namespace

std::FILE *sarek::withinTextLimits(std::FILE *editor) {
  static LimitedInput input{editor};
  auto read = [](void *, char *to, size_t size) -> ssize_t {
    return static_cast<ssize_t>(input.read(to, size));
  };
  return fopencookie(nullptr, "r", {.read = read});
}
