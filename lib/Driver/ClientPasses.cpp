// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes that check what a client hands over, and apply its options.

#include "pumice/Driver/Passes.h"

#include "mlir/IR/Verifier.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Target/ThreadKernel.h"

namespace pumice {
#define GEN_PASS_DEF_FORBIDWORKSPACE
#define GEN_PASS_DEF_SETOPTIONS
#define GEN_PASS_DEF_VERIFYINPUT
#include "pumice/Driver/Passes.h.inc"
} // namespace pumice

using namespace pumice;

llvm::Error pumice::checkOptions(const SetOptionsOptions &options) {
  if (options.arch.empty())
    return invalid("the back end was given no arch; pass one such as gfx942");
  if (llvm::Error error = parseArch(options.arch).takeError())
    return error;
  if (options.optLevel < 0 || options.optLevel > 3)
    return invalid("optLevel is " + Twine(options.optLevel) +
                   "; pass one from 0 to 3");
  if (!options.perfConfig.empty())
    return PerfConfig::parse(options.perfConfig).takeError();
  if (options.needsConfig)
    return invalid("the back end was given no perfConfig; pass an entry of the "
                   "module's tuning space");
  return llvm::Error::success();
}

LogicalResult pumice::forbidWorkspace(ModuleOp module) {
  WalkResult tiles =
      module.walk([](tile::WorkspaceOp) { return WalkResult::interrupt(); });
  if (tiles.wasInterrupted() ||
      any_of(module.getOps<LLVM::GlobalOp>(), isWorkspace))
    return emitError(module.getLoc(),
                     "this kernel was tiled with a workspace, and cannot do "
                     "without it now; compile the original module instead");
  for (auto function : module.getOps<func::FuncOp>())
    function->setAttr(rock::kAllowWorkspaceAttr,
                      BoolAttr::get(module.getContext(), false));
  return success();
}

namespace {
struct ForbidWorkspacePass
    : pumice::impl::ForbidWorkspaceBase<ForbidWorkspacePass> {
  void runOnOperation() override {
    if (failed(forbidWorkspace(getOperation())))
      signalPassFailure();
  }
};

struct VerifyInputPass : pumice::impl::VerifyInputBase<VerifyInputPass> {
  void runOnOperation() override {
    if (failed(verify(getOperation())))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};

struct SetOptionsPass : pumice::impl::SetOptionsBase<SetOptionsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (llvm::Error error =
            checkOptions({arch, perfConfig, needsConfig, optLevel})) {
      emitFailure(getOperation().getLoc(), std::move(error));
      return signalPassFailure();
    }
    FailureOr<func::FuncOp> kernel = rock::getOnlyFunction(getOperation());
    if (failed(kernel))
      return signalPassFailure();
    Builder builder(&getContext());
    (*kernel)->setAttr(rock::kArchAttr, builder.getStringAttr(arch));
    if (!perfConfig.empty())
      (*kernel)->setAttr(rock::kPerfConfigAttr,
                         builder.getStringAttr(perfConfig));
  }
};
} // namespace
