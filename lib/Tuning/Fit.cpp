// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Tuning/Fit.h"

#include "pumice/Dialect/Tile/Transforms/LdsPlan.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Tuning/Kernel.h"
#include "pumice/Tuning/Passes.h"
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

namespace {
/// How operands of some type wait in LDS.
struct Staging {
  int64_t bytes, depth;
};
} // namespace

static std::optional<Staging> getStaging(const Target &target, Type element) {
  std::optional<OperandType> type = rock::getOperandType(element);
  if (!type && !element.isInteger(4))
    return std::nullopt;
  auto getDepths = [&](std::optional<OperandType> operand) {
    SmallVector<int64_t> depths;
    for (const MatrixInstruction &instruction :
         target.family.matrixInstructions)
      if (instruction.a == operand && instruction.b == operand &&
          !instruction.isScaled() &&
          instruction.form->getExtent('m') == kLeastTile)
        depths.push_back(instruction.form->getExtent('k'));
    return depths;
  };
  // What no instruction takes as it is, is widened before it is staged.
  int64_t bits = element.getIntOrFloatBitWidth();
  if (bits < 8 || (element.isFloat(8) && getDepths(type).empty())) {
    type = OperandType::BF16;
    bits = 16;
  }
  // If every instruction is deeper than the least tile, any may be taken.
  SmallVector<int64_t> depths = getDepths(type);
  if (depths.empty() || *llvm::min_element(depths) <= kLeastTile)
    return Staging{bits / 8, kLeastTile};
  return Staging{bits / 8, *llvm::max_element(depths)};
}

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
  std::optional<Staging> staging = getStaging(target, element);
  if (!staging)
    return refuse(FailureKind::Unsupported,
                  llvm::formatv("contractions of {0} are not compiled; use "
                                "floats of up to 32 bits, i8 or i4",
                                element));

  // The contractions take turns, each with one buffer for both operands. The
  // result of the first is `depth` wide.
  auto [bytes, depth] = *staging;
  int64_t columns = std::max<int64_t>(llvm::PowerOf2Ceil(width), depth);
  return judge((kLeastTile + columns) * depth * bytes, target,
               "compile the two contractions apart");
}

//===----------------------------------------------------------------------===//
// From a module
//===----------------------------------------------------------------------===//

static LogicalResult runPasses(Operation *op,
                               function_ref<void(OpPassManager &)> add) {
  PassManager passes(op->getName());
  passes.enableVerifier(false);
  add(passes);
  return passes.run(op);
}

/// Tiles `kernel` as the compiler would, and asks the planner.
static FailureOr<int64_t> getCompiledLdsBytes(func::FuncOp kernel) {
  if (failed(runPasses(kernel, [](OpPassManager &passes) {
        passes.addPass(createSelectConfig({.keepTiles = true}));
      })))
    return failure();
  return tile::LdsPlan::get(kernel).bytes;
}

static FailureOr<int64_t> getLdsBytes(ModuleOp module,
                                      const TunableKernel &kernel) {
  func::FuncOp function = kernel.function;
  auto given = function->getAttrOfType<StringAttr>(rock::kPerfConfigAttr);
  if (!given || given.empty())
    return getCompiledLdsBytes(function);
  llvm::Expected<PerfConfig> config = PerfConfig::parse(given.getValue());
  if (!config)
    return emitFailure(function.getLoc(), config.takeError());
  int64_t bytes = kernel.getWrittenLdsBytes(*config);
  if (bytes > kernel.getAvailableLdsBytes())
    return bytes;

  OwningOpRef<ModuleOp> copy = module.clone();
  func::FuncOp tiled = *rock::getOnlyFunction(*copy);
  if (failed(runPasses(
          tiled, [](OpPassManager &passes) { addTilingPasses(passes, {}); })))
    return failure();
  bytes = tile::LdsPlan::get(tiled).bytes;
  // Shrunk for the sake of registers, the kernel takes less than was written.
  if (bytes <= kernel.getAvailableLdsBytes() && !kernel.fitsRegisters(*config))
    return getCompiledLdsBytes(function);
  return bytes;
}

LdsFit pumice::getModuleLdsFit(ModuleOp module) {
  MutedDiagnostics muted(module.getContext());
  OwningOpRef<ModuleOp> copy = module.clone();
  FailureOr<TunableKernel> kernel = TunableKernel::lower(*copy);
  if (failed(kernel))
    return {0, 0, muted.getError()};
  FailureOr<int64_t> bytes = getLdsBytes(*copy, *kernel);
  if (failed(bytes))
    return {0, kernel->getAvailableLdsBytes(), muted.getError()};
  return judge(*bytes, *kernel->machine.target,
               "choose smaller tiles or fewer stages");
}

bool pumice::compilesWith(ModuleOp module, StringRef config) {
  MutedDiagnostics muted(module.getContext());
  OwningOpRef<ModuleOp> copy = module.clone();
  FailureOr<TunableKernel> kernel = TunableKernel::lower(*copy);
  if (failed(kernel))
    return false;
  kernel->function->setAttr(rock::kPerfConfigAttr,
                            StringAttr::get(module.getContext(), config));
  FailureOr<int64_t> bytes = getCompiledLdsBytes(kernel->function);
  return succeeded(bytes) && *bytes <= kernel->getAvailableLdsBytes();
}
