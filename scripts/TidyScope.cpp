// A plugin that keeps clang-tidy's checks out of system headers. Nothing found there is reported,
// yet walking MLIR's takes nine tenths of a run. tidy.py builds and loads it.
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {

class ScopeSetter : public ASTConsumer {
  void HandleTranslationUnit(ASTContext &context) final {
    const SourceManager &sources = context.getSourceManager();
    std::vector<Decl *> own;
    // Loading would read in all of the precompiled header, which holds only system headers.
    for (Decl *declaration : context.getTranslationUnitDecl()->noload_decls())
      if (SourceLocation place = declaration->getLocation();
          place.isValid() && !sources.isInSystemHeader(place))
        own.push_back(declaration);
    context.setTraversalScope(own);
  }
};

class ScopeAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) final {
    return std::make_unique<ScopeSetter>();
  }
  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) final { return true; }
  ActionType getActionType() final { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<ScopeAction> registration("own-code", "Skips system headers");

} // namespace
