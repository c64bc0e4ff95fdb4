// Any text is refused, or is a module that prints as text which parses and verifies again.
#include "Compiler/TextLimits.h"
#include "Dialect/Transforms/VerifyLimits.h"
#include "Fuzzer.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace sarek;

/// A context is slow to make, and keeps every type and attribute that it has seen.
static MLIRContext &recentContext() {
  constexpr unsigned mostUses = 2000;
  static unsigned uses = 0;
  static std::unique_ptr<MLIRContext> context;
  if (uses++ % mostUses == 0) {
    DialectRegistry dialects;
    registerDialects(dialects);
    context = std::make_unique<MLIRContext>(dialects, MLIRContext::Threading::DISABLED);
    context->printOpOnDiagnostic(false);
  }
  return *context;
}

static OwningOpRef<ModuleOp> parse(const std::string &text, MLIRContext &context) {
  auto module =
      parseSourceString<ModuleOp>(text, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!module || failed(verifyLimits(*module)) || failed(verify(*module)))
    return nullptr;
  return module;
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  std::string text(data, size);
  // Bytecode, which always has a zero byte, is read by MLIR alone.
  if (StringRef(text).contains('\0') || findExcess(text))
    return 0;
  MLIRContext &context = recentContext();
  std::string message;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &error) { message += error.str(); });
  OwningOpRef<ModuleOp> module = parse(text, context);
  fuzz::require(module || !message.empty(), "the text was refused without a message");
  if (!module)
    return 0;

  std::string printed;
  llvm::raw_string_ostream out(printed);
  module->print(out, OpPrintingFlags().assumeVerified());
  bool readsBack = static_cast<bool>(parse(printed, context));
  fuzz::require(readsBack, "this does not read back: " + message + "\n" + printed);
  return 0;
}
