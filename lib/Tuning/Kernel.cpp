// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Tuning/Kernel.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "pumice/Conversion/Passes.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Tuning/ConfigModel.h"

#include <thread>

using namespace pumice;

FailureOr<TunableKernel> TunableKernel::get(func::FuncOp function) {
  FailureOr<SmallVector<Problem, 1>> problems = Problem::find(function);
  if (failed(problems))
    return failure();
  FailureOr<Machine> machine = Machine::get(function);
  if (failed(machine))
    return failure();
  return TunableKernel{function, std::move(*problems), *machine};
}

FailureOr<TunableKernel> TunableKernel::lower(ModuleOp module) {
  if (failed(verify(module)))
    return failure();
  FailureOr<func::FuncOp> function = rock::getOnlyFunction(module);
  if (failed(function))
    return failure();
  if (function->getOps<rock::StoreOp>().empty()) {
    PassManager passes(module->getName());
    passes.enableVerifier(false);
    passes.addPass(createMIGraphXToRock());
    if (failed(passes.run(module)))
      return failure();
  }
  return get(*rock::getOnlyFunction(module));
}

const Problem &TunableKernel::getLeading() const {
  return *llvm::max_element(problems, [](const Problem &a, const Problem &b) {
    return a.contractions.size() < b.contractions.size();
  });
}

int64_t TunableKernel::getWrittenLdsBytes(const PerfConfig &config) const {
  const Problem &problem = getLeading();
  if (!problem.suitsMatrixUnit())
    return 0;
  auto getBytes = [](const Contraction *contraction, unsigned side,
                     int64_t elements) {
    Type type = getElementTypeOrSelf(contraction->op->getOperand(side));
    unsigned bits = contraction->isScaled ? 4 : type.getIntOrFloatBitWidth();
    return llvm::divideCeilSigned(elements * bits, 8);
  };
  const Contraction *main = problem.getMain(), *inner = problem.getInner();
  // The taps of a convolution may all read one staged patch.
  int64_t depth = config.kPerBlock;
  for (const Window &window : problem.windows)
    depth = llvm::divideCeilSigned(depth, problem.extents[window.tap]);
  if (!inner)
    return getBytes(main, 0, config.mPerBlock * depth) +
           getBytes(main, 1, config.nPerBlock * depth);
  // The rows of a chain stay in registers, and its contractions take turns.
  return std::max(getBytes(inner, 1, config.nPerBlock * depth),
                  getBytes(main, 1, config.nPerBlock * config.nPerBlockG1));
}

bool TunableKernel::fitsRegisters(const PerfConfig &config) const {
  return all_of(problems, [&](const Problem &problem) {
    return estimateConfig(TilingPlan::get(problem, machine, config), machine)
        .fitsRegisters;
  });
}
