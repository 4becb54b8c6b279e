// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Driver/Compile.h"

#include "Input.h"
#include "mlir/IR/Verifier.h"
#include "pumice/Driver/Launch.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Target/Hip/Hip.h"
#include "pumice/Target/ThreadKernel.h"

using namespace pumice;

/// Takes a module that is not there yet to Stage::Rock.
static LogicalResult fuse(ModuleOp module) {
  PassManager passes(module->getName());
  passes.enableVerifier(false);
  if (!getStage(module))
    addHighLevelPipeline(passes);
  else if (!all_of(module.getOps<func::FuncOp>(), rock::isFused))
    addFusionPasses(passes);
  return passes.run(module);
}

namespace {
/// A copy of a module on its way through the pipelines.
class Compilation {
public:
  Compilation(ModuleOp original, const CompileOptions &options)
      : module(original.clone()), passes(original.getContext()),
        handler(original.getContext(),
                [this](Diagnostic &diagnostic) {
                  if (diagnostic.getSeverity() == DiagnosticSeverity::Error &&
                      !kind)
                    kind = getFailureKind(diagnostic);
                  return failure();
                }),
        options(options) {
    for (auto function : module->getOps<func::FuncOp>()) {
      if (!options.arch.empty())
        retarget(function, options.arch);
      if (!options.perfConfig.empty())
        function->setAttr(
            rock::kPerfConfigAttr,
            StringAttr::get(original.getContext(), options.perfConfig));
    }
    // The tests verify after each pass, through pumice-opt.
    passes.enableVerifier(false);
  }

  /// Takes the module to `stage`, from wherever it stands.
  LogicalResult runTo(Stage stage) {
    if (failed(fuse(*module)))
      return failure();
    passes.clear();
    addPasses(passes, *getStage(*module), stage, options);
    return passes.run(*module);
  }

  llvm::Error getError() const {
    return llvm::make_error<Failure>(kind.value_or(FailureKind::Invalid), "");
  }

  OwningOpRef<ModuleOp> module;

private:
  PassManager passes;
  std::optional<FailureKind> kind;
  ScopedDiagnosticHandler handler;
  const CompileOptions &options;
};
} // namespace

/// The multiplications and additions of the contractions; 0 if `module` is past
/// the stage that shows them.
static IndexExpr countOperations(ModuleOp module) {
  constexpr int64_t kSaturated = int64_t(1) << 61;
  IndexExpr sum;
  module.walk([&](Operation *op) {
    if (!rock::isContraction(op) || sum.getConstant() >= kSaturated)
      return;
    Length count = 2;
    for (auto [left, right] : zip_equal(rock::getLengths(op->getOperand(0)),
                                        rock::getLengths(op->getOperand(1))))
      count = count * (left == 1 ? right : left);
    sum = sum + count;
  });
  return sum;
}

llvm::Expected<CompiledKernel>
pumice::compileKernel(ModuleOp module, const CompileOptions &options) {
  if (llvm::Error error = checkInput(module, options))
    return error;
  if (options.route == Route::Hip)
    if (llvm::Error error = checkHipCompiler())
      return error;
  Compilation compilation(module, options);
  if (failed(compilation.runTo(Stage::Rock)))
    return compilation.getError();
  IndexExpr operations = countOperations(*compilation.module);
  if (failed(compilation.runTo(Stage::Binary)))
    return compilation.getError();
  tile::BinaryOp binary = *compilation.module->getOps<tile::BinaryOp>().begin();
  llvm::Expected<LaunchFile> launch = describeLaunch(
      binary, module.lookupSymbol<FunctionOpInterface>(binary.getKernel()),
      operations);
  if (!launch) {
    emitFailure(binary.getLoc(), launch.takeError());
    return compilation.getError();
  }
  return CompiledKernel{binary.getObject().str(), std::move(*launch)};
}

static Stage getSourceStage(TextForm form) {
  switch (form) {
  case TextForm::Rock:
    return Stage::Rock;
  case TextForm::Schedule:
    return Stage::Schedule;
  case TextForm::Tile:
    return Stage::Tile;
  case TextForm::Thread:
  case TextForm::Hip:
    return Stage::Thread;
  case TextForm::LLVM:
  case TextForm::Assembly:
    return Stage::Blocks;
  }
  llvm_unreachable("every form is printed from some stage");
}

static FailureOr<std::string> print(ModuleOp module, TextForm form) {
  if (form == TextForm::Hip)
    return printHipSource(module);
  if (form > TextForm::Hip)
    return translateKernel(module, form == TextForm::LLVM ? CodeForm::LLVM
                                                          : CodeForm::Assembly);
  std::string text;
  llvm::raw_string_ostream os(text);
  if (form != TextForm::Schedule)
    module->print(os);
  else if (getStage(module) != Stage::Rock)
    return emitError(module.getLoc(), "the module is tiled already, and has no "
                                      "schedule; give the original module");
  else if (failed(printSchedule(*rock::getOnlyFunction(module), os)))
    return failure();
  return text;
}

llvm::Expected<std::string> pumice::printKernel(ModuleOp module, TextForm form,
                                                const CompileOptions &given) {
  CompileOptions options = given;
  if (form == TextForm::Hip)
    options.route = Route::Hip;
  if (llvm::Error error = checkInput(module, options))
    return error;
  Compilation compilation(module, options);
  if (failed(compilation.runTo(getSourceStage(form))))
    return compilation.getError();
  FailureOr<std::string> text = print(*compilation.module, form);
  if (failed(text))
    return compilation.getError();
  return std::move(*text);
}

FailureOr<Kernel> pumice::lowerToKernel(ModuleOp module) {
  if (failed(verify(module)) || failed(rock::getOnlyFunction(module)) ||
      failed(fuse(module)))
    return failure();
  return Kernel::get(*rock::getOnlyFunction(module));
}
