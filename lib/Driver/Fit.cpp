// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Driver/Fit.h"

#include "pumice/Dialect/Tile/Transforms/LdsPlan.h"
#include "pumice/Driver/Compile.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pumice;

static LdsFit judge(int64_t needed, const Target &target, StringRef advice) {
  LdsFit fit{needed, target.family.ldsBytes};
  if (fit.needed > fit.available)
    fit.refusal = {FailureKind::Unsupported,
                   llvm::formatv("the kernel needs {0} bytes of LDS, but {1} "
                                 "has {2}; {3}",
                                 needed, target.chip, fit.available, advice)};
  return fit;
}

//===----------------------------------------------------------------------===//
// From sizes
//===----------------------------------------------------------------------===//

/// The least tile extent along any axis of a chain.
static constexpr int64_t kLeastTile = 16;

LdsFit pumice::getChainLdsFit(int64_t width, StringRef archName, Type element) {
  llvm::Expected<Arch> arch = parseArch(archName);
  if (!arch)
    return {0, 0, takeFailure(arch.takeError())};
  const Target &target = *arch->target;
  auto refuse = [&](FailureKind kind, const Twine &why) {
    return LdsFit{0, target.family.ldsBytes, FailureInfo{kind, why.str()}};
  };
  if (width < 1 || width > rock::kMaxIndex)
    return refuse(width < 1 ? FailureKind::Invalid : FailureKind::Unsupported,
                  "gemmO is " + Twine(width) + "; pass one from 1 to 2^44");
  if (!element || !element.isIntOrFloat())
    return refuse(FailureKind::Invalid,
                  "the element type must be an integer or a float");
  if (!rock::getOperandType(element) && !element.isInteger(4))
    return refuse(FailureKind::Unsupported,
                  llvm::formatv("contractions of {0} are not compiled; use "
                                "floats of up to 32 bits, i8 or i4",
                                element));

  // Nibbles are widened before they are multiplied.
  if (element.getIntOrFloatBitWidth() < 8)
    element = BFloat16Type::get(element.getContext());
  // The contractions take turns. The second has one buffer for each operand.
  DotPlan dot =
      DotPlan::get(target.family, element, element, kLeastTile, kLeastTile);
  int64_t k = std::max<int64_t>(
      kLeastTile, dot.instruction ? dot.instruction->form->getExtent('k') : 1);
  int64_t columns = std::max<int64_t>(llvm::PowerOf2Ceil(width), k);
  return judge(dot.getOperandBytes((kLeastTile + columns) * k), target,
               "compile the two contractions apart");
}

//===----------------------------------------------------------------------===//
// From a module
//===----------------------------------------------------------------------===//

/// Takes a copy of `module` to tiles as the compiler does, and asks the
/// planner.
static FailureOr<int64_t> getPlannedBytes(ModuleOp module, Stage from,
                                          const PipelineOptions &options = {}) {
  OwningOpRef<ModuleOp> copy = module.clone();
  PassManager passes(module->getName());
  passes.enableVerifier(false);
  addPasses(passes, from, Stage::UnplacedTile, options);
  if (failed(passes.run(*copy)))
    return failure();
  return tile::LdsPlan::get(*rock::getOnlyFunction(*copy)).bytes;
}

static FailureOr<int64_t> getLdsBytes(ModuleOp module, const Kernel &kernel,
                                      bool isExact) {
  FailureOr<std::optional<PerfConfig>> config =
      rock::getConfig(kernel.function);
  if (failed(config))
    return failure();
  if (config->has_value()) {
    // It must fit as it is written, although the compiler would shrink it.
    FailureOr<int64_t> bytes = kernel.getNominalLdsBytes(**config);
    if (*bytes <= kernel.getAvailableLdsBytes())
      bytes = getPlannedBytes(module, Stage::Schedule);
    if (failed(bytes) || *bytes > kernel.getAvailableLdsBytes())
      return bytes;
  }
  return getPlannedBytes(module, Stage::Rock, {.allowsScratch = !isExact});
}

LdsFit pumice::getModuleLdsFit(ModuleOp module, bool isExact) {
  MutedDiagnostics muted(module.getContext());
  OwningOpRef<ModuleOp> copy = module.clone();
  FailureOr<Kernel> kernel = lowerToKernel(*copy);
  if (failed(kernel))
    return {0, 0, muted.getError()};
  FailureOr<int64_t> bytes = getLdsBytes(*copy, *kernel, isExact);
  if (failed(bytes))
    return {0, kernel->getAvailableLdsBytes(), muted.getError()};
  return judge(*bytes, *kernel->machine.target,
               "choose smaller tiles or fewer stages");
}

bool pumice::compilesWith(ModuleOp module, StringRef config) {
  MutedDiagnostics muted(module.getContext());
  OwningOpRef<ModuleOp> copy = module.clone();
  FailureOr<Kernel> kernel = lowerToKernel(*copy);
  if (failed(kernel))
    return false;
  kernel->function->setAttr(rock::kPerfConfigAttr,
                            StringAttr::get(module.getContext(), config));
  FailureOr<int64_t> bytes =
      getPlannedBytes(*copy, Stage::Rock, {.allowsScratch = true});
  return succeeded(bytes) && *bytes <= kernel->getAvailableLdsBytes();
}
