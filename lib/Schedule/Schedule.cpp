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

double Schedule::getNumRounds() const {
  return graph->leading ? static_cast<double>(getNumTiles(
                              graph->getLeading()->result & ~gridDims))
                        : 1;
}

double Schedule::getRepeats(const Step &step) const {
  double executions = 0;
  for (const Loop &loop : loops)
    if (any_of(loop.reducers,
               [&](const Reducer &reducer) { return reducer.step == &step; }))
      executions += loops[loop.parent].executions;
  return executions / static_cast<double>(getNumTiles(step.dims & ~gridDims));
}

static void assignGrid(Schedule &schedule) {
  const Graph &graph = *schedule.graph;
  schedule.gridDims = graph.gridDims;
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
  assignGrid(schedule);
  buildLoops(schedule);
  shareAmongWaves(schedule);
  return schedule;
}
