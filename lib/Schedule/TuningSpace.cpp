// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Schedule/TuningSpace.h"

#include "pumice/Schedule/Estimate.h"

#include <set>

using namespace pumice;

/// A client compiles and times every entry while its user waits.
static constexpr size_t kQuickSize = 6, kFullSize = 48;

/// What a schedule makes of a config: the choices that it takes as they are,
/// and the extents and instructions that come of the others.
using Outcome = std::pair<PerfConfig, std::vector<int64_t>>;

static Outcome getOutcome(const Schedule &schedule) {
  Outcome outcome = {schedule.config,
                     {schedule.splits, schedule.merge.has_value(),
                      schedule.patch.has_value(),
                      any_of(schedule.loops, std::mem_fn(&Loop::isPingPong))}};
  auto &[config, numbers] = outcome;
  config.mPerBlock = config.nPerBlock = config.kPerBlock = config.nPerBlockG1 =
      config.matrixInstrNonkdim = config.splitKFactor = config.numSplits =
          config.kPerBlockG1 = config.numSlices = config.useBlockPingpong = 0;
  // Stages overlap the trips of a loop.
  if (schedule.getNumTiles(~schedule.graph->parallel) <= schedule.splits &&
      !schedule.config.kPerBlockG1)
    config.numStages = 0;
  for (const Axis &axis : schedule.axes)
    numbers.insert(numbers.end(), {axis.tile, axis.slices});
  for (const DotPlan &dot : schedule.dots)
    numbers.insert(numbers.end(),
                   {reinterpret_cast<intptr_t>(dot.instruction), dot.steps});
  return outcome;
}

SmallVector<PerfConfig> pumice::getTuningSpace(const Kernel &kernel,
                                               SpaceKind kind) {
  const Graph &graph = kernel.getLeading();
  SmallVector<PerfConfig> space;
  std::set<Outcome> seen;
  auto fill = [&](ArrayRef<PerfConfig> configs, size_t limit) {
    for (const PerfConfig &config : configs) {
      if (space.size() >= limit)
        return;
      // One that would be shrunk is likely to become another of the list.
      if (!space.empty() &&
          kernel.getNominalLdsBytes(config) > kernel.getAvailableLdsBytes())
        continue;
      Schedule schedule = kernel.getSchedule(config);
      if (seen.insert(getOutcome(schedule)).second)
        space.push_back(config);
    }
  };
  SmallVector<PerfConfig> ranked = rankConfigs(graph, kernel.machine);
  fill(ranked, kind == SpaceKind::Quick  ? kQuickSize
               : kind == SpaceKind::Full ? kFullSize
                                         : SIZE_MAX);
  if (kind != SpaceKind::Quick && space.size() < kFullSize)
    fill(rankUnlikelyConfigs(graph, kernel.machine), kFullSize);
  return space;
}
