// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Strategies.h"

using namespace pumice;

int64_t Schedule::getTileSize(VariableSet dims) const {
  int64_t size = 1;
  for (const Axis &axis : axes)
    if (axis.group.set & dims)
      size *= axis.getStep();
  return size;
}

int64_t Schedule::getNumTiles(VariableSet dims) const {
  int64_t count = 1;
  for (const Axis &axis : axes)
    if (axis.group.set & dims)
      count *= axis.getNumTiles();
  return count;
}

int64_t Schedule::getMaxTiles(VariableSet dims) const {
  int64_t count = 1;
  for (const Axis &axis : axes)
    if (axis.group.set & dims)
      count =
          std::min((Length(count) * axis.getMaxTiles()).getFactor(), kMaxTiles);
  return std::max(count, getNumTiles(dims));
}

unsigned Schedule::findAxis(unsigned dim) const {
  return find_if(axes,
                 [&](const Axis &axis) {
                   return axis.group.set & variableBit(dim);
                 }) -
         axes.begin();
}

unsigned Schedule::getInnermostAxis(const Loop &loop) const {
  unsigned index = axes.size() - 1;
  while (!(axes[index].group.set & loop.tiledDims))
    --index;
  return index;
}

int64_t Schedule::getTileSize(VariableSet dims, const Loop &loop) const {
  bool isWidened =
      loop.widening > 1 && (axes[getInnermostAxis(loop)].group.set & dims);
  return getTileSize(dims) * (isWidened ? loop.widening : 1);
}

/// The outer axes are cut first, which keeps a step's runs in memory long.
SmallVector<int64_t> Schedule::getStepTiles(unsigned contraction) const {
  VariableSet dims = graph->contractions[contraction].getContracted();
  int64_t left = dots[contraction].steps;
  return map_to_vector(axes, [&](const Axis &axis) {
    int64_t parts = axis.group.set & dims
                        ? std::min(left, getPowerOfTwoPart(axis.tile))
                        : 1;
    left /= parts;
    return axis.tile / parts;
  });
}

double Schedule::getNumRounds() const {
  if (!graph->leading)
    return 1;
  VariableSet dims = graph->getLeading()->result & ~gridDims;
  auto rounds = static_cast<double>(getNumTiles(dims));
  if (const Loop *shared = merge ? &loops[merge->loop] : nullptr;
      shared && (shared->tiledDims & dims))
    rounds = std::max(rounds * static_cast<double>(shared->trips) /
                          static_cast<double>(shared->tiles),
                      1.0);
  return rounds;
}

double Schedule::getRepeats(const Step &step) const {
  double executions = 0;
  for (const Loop &loop : loops)
    if (any_of(loop.reducers,
               [&](const Reducer &reducer) { return reducer.step == &step; }))
      executions += loops[loop.parent].executions;
  return executions / static_cast<double>(getNumTiles(step.dims & ~gridDims));
}

/// Shares sums among workgroups that add to the outputs atomically.
static void splitAtomically(Schedule &schedule) {
  const Graph &graph = *schedule.graph;
  if (graph.splitSums && schedule.getNumTiles(graph.splitSums->dims) > 1) {
    schedule.gridDims |= graph.splitSums->dims;
    schedule.accumulation = &*graph.splitSums;
  } else if (graph.splitK) {
    int64_t trips = schedule.getNumTiles(graph.splitK->dims);
    int64_t each = llvm::divideCeilSigned(trips, schedule.config.splitKFactor);
    schedule.splits = llvm::divideCeilSigned(trips, each);
    if (schedule.splits > 1)
      schedule.accumulation = &*graph.splitK;
  }
}

/// It takes two waves on a SIMD, a matrix unit beside the vector unit, and two
/// buffers.
static void choosePingPong(Schedule &schedule) {
  const PerfConfig &config = schedule.config;
  if (config.useBlockPingpong < 1 || config.numWaves < 8 ||
      config.numStages < 3 || !schedule.getFamily().simd.hasMatrixUnit ||
      any_of(schedule.dots, std::mem_fn(&DotPlan::isAsync)))
    return;
  for (const WaveTile &dot : schedule.waveTiles)
    schedule.loops[dot.loop].isPingPong |= dot.instruction &&
                                           dot.isPrefetched && dot.steps == 1 &&
                                           schedule.loops[dot.loop].repeats();
}

Schedule Schedule::get(const Graph &graph, const Machine &machine,
                       const PerfConfig &config, Extents extents) {
  Schedule schedule{&graph, &machine, config};
  schedule.config.numWaves = floorPowerOfTwo(std::min<int64_t>(
      config.numWaves, 1024 / machine.target->family.waveSize));
  for (bool isParallel : {true, false})
    for (const DimGroup &group : graph.groups)
      if (static_cast<bool>(group.set & graph.parallel) == isParallel)
        schedule.axes.push_back({group});
  TileChooser(schedule, extents).run();
  schedule.gridDims = graph.gridDims;
  bool merges = graph.workspaceLimit && config.numSplits > 1;
  if (!merges)
    splitAtomically(schedule);
  buildLoops(schedule);
  if (merges && !schedule.isTooLarge)
    splitLoop(schedule);
  schedule.roles = findRoles(schedule);
  shareAmongWaves(schedule);
  if (schedule.roles)
    settleRoles(schedule);
  choosePingPong(schedule);
  return schedule;
}
