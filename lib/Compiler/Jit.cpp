#include "Compiler/Jit.h"

#include "Compiler/MathSymbols.h"
#include "Runtime/Runtime.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

#include <dlfcn.h>

using namespace llvm;
using namespace llvm::orc;
using sarek::Jit;

static void *findSymbol(StringRef name) {
  static const StringMap<void *> runtime = {
      {"sarekAllocate", reinterpret_cast<void *>(sarekAllocate)},
      {"sarekAddress", reinterpret_cast<void *>(sarekAddress)},
      {"sarekRetain", reinterpret_cast<void *>(sarekRetain)},
      {"sarekRelease", reinterpret_cast<void *>(sarekRelease)},
      {"sarekIsShared", reinterpret_cast<void *>(sarekIsShared)},
      {"sarekRead", reinterpret_cast<void *>(sarekRead)},
      {"sarekWrite", reinterpret_cast<void *>(sarekWrite)},
      {"sarekLaunch", reinterpret_cast<void *>(sarekLaunch)},
      {"sarekPoll", reinterpret_cast<void *>(sarekPoll)},
      {"sarekWorkerCount", reinterpret_cast<void *>(sarekWorkerCount)},
      {"sarekFail", reinterpret_cast<void *>(sarekFail)},
      {"sarekPause", reinterpret_cast<void *>(sarekPause)}};
  if (void *function = runtime.lookup(name))
    return function;
  if (void *function = sarek::findMathSymbol(name))
    return function;
  return dlsym(RTLD_DEFAULT, name.str().c_str());
}

namespace {

struct ProcessSymbols : DefinitionGenerator {
  Error tryToGenerate(LookupState &, LookupKind, JITDylib &library, JITDylibLookupFlags,
                      const SymbolLookupSet &wanted) final {
    SymbolMap found;
    for (const auto &[name, flags] : wanted)
      if (void *address = findSymbol(*name))
        found[name] = {ExecutorAddr::fromPtr(address), JITSymbolFlags::Exported};
    return found.empty() ? Error::success() : library.define(absoluteSymbols(std::move(found)));
  }
};

} // namespace

struct Jit::State {
  explicit State(std::unique_ptr<ExecutorProcessControl> process)
      : session(std::move(process)), linker(session) {}
  ~State() { consumeError(session.endSession()); }

  ExecutionSession session;
  ObjectLinkingLayer linker;
  unsigned objects = 0;
};

Jit::Jit() = default;
Jit::~Jit() = default;

Expected<std::unique_ptr<Jit>> Jit::create() {
  auto process = SelfExecutorProcessControl::Create();
  if (!process)
    return process.takeError();
  std::unique_ptr<Jit> jit(new Jit);
  jit->state = std::make_unique<State>(std::move(*process));
  return jit;
}

Expected<void *> Jit::load(StringRef object, StringRef symbol) {
  JITDylib &library = state->session.createBareJITDylib(std::to_string(state->objects++));
  library.addGenerator(std::make_unique<ProcessSymbols>());
  if (Error error = state->linker.add(library, MemoryBuffer::getMemBufferCopy(object)))
    return error;
  Expected<ExecutorSymbolDef> found = state->session.lookup({&library}, symbol);
  if (!found)
    return found.takeError();
  return found->getAddress().toPtr<void *>();
}
