// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The configs worth estimating, and smaller ones for those that do not fit.

#include "pumice/Tuning/ConfigModel.h"

#include "mlir/IR/TypeUtilities.h"

using namespace pumice;

/// The sizes to try for an extent: up to the first that covers it.
static SmallVector<int64_t> getSizes(ArrayRef<int64_t> sizes, int64_t extent) {
  const int64_t *covering = llvm::lower_bound(sizes, extent);
  return {sizes.begin(), std::min(covering + 1, sizes.end())};
}

SmallVector<PerfConfig> pumice::rankConfigs(const Problem &problem,
                                            const Machine &machine) {
  static constexpr int64_t kTiles[] = {16, 32, 64, 96, 128, 160, 192, 224, 256};
  static constexpr int64_t kPowers[] = {16, 32, 64, 128, 256};
  static constexpr int64_t kDepthBytes[] = {32, 64, 128, 256, 512, 1024, 2048};
  const Contraction *main = problem.getMain(), *inner = problem.getInner();
  const Contraction *first = inner ? inner : main;
  int64_t depth = first ? problem.getExtent(first->getContracted()) : 1;
  int64_t bytes =
      first ? llvm::divideCeil(getElementTypeOrSelf(first->op->getOperand(0))
                                   .getIntOrFloatBitWidth(),
                               8)
            : 1;
  bool isMatrix = problem.suitsMatrixUnit();
  int64_t m = isMatrix ? problem.getExtent(problem.m)
                       : problem.getExtent(problem.parallel);
  int64_t n =
      !isMatrix ? 64
                : problem.getExtent(inner ? main->getContracted() : problem.n);

  bool hasLargeForm =
      isMatrix && any_of(machine.target->family.matrixInstructions,
                         [](const MatrixInstruction &instruction) {
                           return instruction.form->getExtent('m') == 32;
                         });

  SmallVector<std::pair<double, PerfConfig>, 0> ranked;
  PerfConfig config;
  config.isChained = inner;
  auto consider = [&] {
    ConfigEstimate estimate =
        estimateConfig(TilingPlan::get(problem, machine, config), machine);
    if (estimate.fitsRegisters && (config.numStages <= 3 || estimate.copies) &&
        estimate.ldsBytes <= machine.target->family.ldsBytes)
      ranked.emplace_back(estimate.cycles, config);
  };
  // Direct copies gain nothing where they must check their pointers first.
  const Family &family = machine.target->family;
  int64_t mostStages =
      family.copyAlignment && family.pointerAlignment >= family.copyAlignment
          ? 5
          : 3;
  auto considerAll = [&] {
    for (config.numStages = 2; config.numStages <= mostStages;
         ++config.numStages)
      for (config.splitKFactor = 1;
           config.splitKFactor <= (problem.sharedDepth ? 32 : 1);
           config.splitKFactor *= 2)
        for (int64_t rows : {0, 32})
          for (int64_t width : {0, 64}) {
            std::tie(config.matrixInstrNonkdim, config.nPerBlockG1) =
                std::pair(rows, width);
            if ((!width || (inner && problem.getExtent(problem.n) > 128)) &&
                (!rows || (hasLargeForm && config.mPerBlock % 32 == 0 &&
                           config.nPerBlock % 32 == 0)) &&
                // In a chain each wave owns whole rows, if there are enough.
                (!inner || m < 64 ||
                 config.numWaves * std::max<int64_t>(rows, 16) <=
                     config.mPerBlock))
              consider();
          }
  };

  SmallVector<int64_t> depths;
  for (int64_t depthBytes : getSizes(kDepthBytes, depth * bytes))
    depths.push_back(depthBytes / bytes);
  int64_t taps = 1;
  for (const Window &window : reverse(problem.windows)) {
    taps *= problem.extents[window.tap];
    if (!llvm::isPowerOf2_64(taps))
      depths.append({taps * 32 / bytes, taps * 64 / bytes});
  }
  ArrayRef<int64_t> sizes = isMatrix && !inner ? ArrayRef(kTiles) : kPowers;
  for (int64_t rows : getSizes(sizes, m)) {
    for (int64_t columns : getSizes(sizes, n)) {
      // With enough rows, more keys a trip only lengthen the wait for the
      // softmax.
      if (inner && m >= 64 && columns > 128)
        continue;
      // One odd factor gives enough freedom to fill the last round.
      if (!llvm::isPowerOf2_64(rows) && !llvm::isPowerOf2_64(columns))
        continue;
      for (int64_t tileDepth : depths) {
        if ((inner && tileDepth < std::min<int64_t>(depth, 128)) ||
            (llvm::isPowerOf2_64(tileDepth) && !inner ? rows + columns
                                                      : columns) *
                    tileDepth * bytes >
                machine.target->family.ldsBytes)
          continue;
        for (int64_t waves : {4, 8, 2, 1}) {
          if (waves < 4 && rows * (inner ? 64 : columns) > 1024 * waves)
            continue;
          std::tie(config.mPerBlock, config.nPerBlock, config.kPerBlock,
                   config.numWaves) =
              std::tuple(rows, columns, tileDepth, waves);
          considerAll();
        }
      }
    }
  }
  llvm::stable_sort(ranked, llvm::less_first());
  SmallVector<PerfConfig> configs(make_second_range(ranked));
  if (configs.empty())
    configs.push_back({.isChained = inner != nullptr});
  return configs;
}

std::optional<PerfConfig> pumice::shrinkConfig(const TilingPlan &plan,
                                               bool lacksRegisters) {
  PerfConfig config = plan.config;
  if (config.numStages > 2 && !lacksRegisters) {
    config.numStages = 2;
    return config;
  }
  if (plan.problem->getInner() && !config.nPerBlockG1)
    config.nPerBlockG1 = std::min<int64_t>(
        llvm::PowerOf2Ceil(plan.problem->getExtent(plan.problem->n)), 256);

  // The depth of the last contraction costs the least to give up. In a chain
  // less of the first one's would nest a loop.
  const int64_t *depth =
      plan.problem->getInner() ? &config.nPerBlock : &config.kPerBlock;
  int64_t *largest = nullptr;
  auto getSize = [&](const int64_t *field) {
    return *field * (field == depth ? 4 : 1);
  };
  // A patch is worth keeping, as long as another extent can give way.
  bool keepsDepth = plan.patch && plan.axes.back().tile <= 16 &&
                    std::max(config.mPerBlock, config.nPerBlock) > 16;
  for (int64_t *field : {&config.kPerBlock, &config.nPerBlock,
                         &config.mPerBlock, &config.nPerBlockG1})
    if (*field > 16 && !(keepsDepth && field == depth) &&
        (!largest || getSize(field) > getSize(largest)))
      largest = field;
  if (plan.patch && largest == depth)
    *largest /= 2;
  else if (largest)
    *largest = static_cast<int64_t>(llvm::PowerOf2Ceil(*largest)) / 2;
  else if (config.numStages > 1)
    config.numStages = 1;
  else if (config.numWaves > 4)
    config.numWaves /= 2;
  else
    return std::nullopt;
  return config;
}
