// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Tuning/TuningSpace.h"

#include "pumice/Tuning/ConfigModel.h"

#include <set>

using namespace pumice;

/// A client compiles and times every entry while its user waits.
static constexpr size_t kQuickSize = 6, kFullSize = 48;

/// What tiling makes of a config: the choices that it takes as they are, and
/// the extents and instructions that come of the others.
using Outcome = std::pair<PerfConfig, std::vector<int64_t>>;

static Outcome getOutcome(const TilingPlan &plan) {
  Outcome outcome = {plan.config, {plan.depthShares, plan.patch.has_value()}};
  auto &[config, numbers] = outcome;
  config.mPerBlock = config.nPerBlock = config.kPerBlock = config.nPerBlockG1 =
      config.matrixInstrNonkdim = config.splitKFactor = 0;
  // Stages overlap the trips of a loop.
  if (plan.getNumTiles(~plan.problem->parallel) <= plan.depthShares)
    config.numStages = 0;
  for (const Axis &axis : plan.axes)
    numbers.insert(numbers.end(), {axis.tile, axis.spread});
  for (const DotPlan &dot : plan.dots)
    numbers.push_back(reinterpret_cast<intptr_t>(dot.instruction));
  return outcome;
}

SmallVector<PerfConfig> pumice::getTuningSpace(const TunableKernel &kernel,
                                               SpaceKind kind) {
  size_t limit = kind == SpaceKind::Quick  ? kQuickSize
                 : kind == SpaceKind::Full ? kFullSize
                                           : SIZE_MAX;
  const Problem &problem = kernel.getLeading();
  SmallVector<PerfConfig> space;
  std::set<Outcome> seen;
  for (const PerfConfig &config : rankConfigs(problem, kernel.machine)) {
    if (space.size() == limit)
      break;
    // One that would be shrunk is likely to become another of the list.
    bool fits =
        kernel.getWrittenLdsBytes(config) <= kernel.getAvailableLdsBytes();
    if ((fits || space.empty()) &&
        seen.insert(
                getOutcome(TilingPlan::get(problem, kernel.machine, config)))
            .second)
      space.push_back(config);
  }
  return space;
}
