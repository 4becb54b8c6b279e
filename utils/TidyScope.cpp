// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A plugin that utils/lint loads into clang-tidy, to keep it out of system
// headers. The naming check, and every check that asks for a node's parent,
// walk the whole translation unit. That reads all of MLIR from the precompiled
// header for each file, and takes ten times as long as checking the file.

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {

struct ScopeSetter : ASTConsumer {
  void HandleTranslationUnit(ASTContext &context) override {
    std::vector<Decl *> scope;
    for (Decl *decl : context.getTranslationUnitDecl()->decls())
      if (!context.getSourceManager().isInSystemHeader(decl->getLocation()))
        scope.push_back(decl);
    context.setTraversalScope(scope);
  }
};

struct TidyScope : PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ScopeSetter>();
  }
};

FrontendPluginRegistry::Add<TidyScope>
    registration("tidy-scope", "Leaves system headers out of AST traversals");

} // namespace
