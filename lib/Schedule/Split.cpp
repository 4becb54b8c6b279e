// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Shares one loop among workgroups, whatever its reducers are.
//
// What comes before that loop is repeated by each of them, and what comes after
// it is left to the last to arrive. So the loop must run only once in a
// workgroup, and should be where most of the work is.

#include "Strategies.h"

#include "mlir/IR/TypeUtilities.h"

using namespace pumice;

/// An arrival, and one turn at its counter, take about as long as a workgroup
/// needs to read this many bytes.
static constexpr int64_t kArrivalBytes = 128 << 10, kTurnBytes = 1 << 10;
static constexpr unsigned kMaxLevels = 3;
/// What a workgroup loads at once when it merges: a power of two, and a little
/// for the statistics of rows.
static constexpr int64_t kStackBytes = 72 << 10, kStackBytesPerThread = 576;

/// The bytes of each tile in the states of a loop's reducers. None if one has
/// elements that cannot be stored.
static SmallVector<int64_t> getStateBytes(const Schedule &schedule,
                                          const Loop &loop) {
  SmallVector<int64_t> sizes;
  for (const auto &[kind, step] : loop.reducers) {
    int64_t bytes =
        getElementTypeOrSelf(step->value).getIntOrFloatBitWidth() / 8;
    if (!bytes)
      return {};
    int64_t ofResult = bytes * schedule.getTileSize(step->dims);
    switch (kind) {
    case ReducerKind::Attention:
      sizes.append(2, bytes * schedule.getTileSize(rock::getVaryingDims(
                                  cast<rock::AttentionOp>(step->op).getMax())));
      [[fallthrough]];
    case ReducerKind::Combine:
    case ReducerKind::Contraction:
      sizes.push_back(ofResult);
      break;
    case ReducerKind::ExpSum:
      sizes.append(2, ofResult);
      break;
    case ReducerKind::Moments:
      sizes.append(3, ofResult);
      break;
    }
  }
  return sizes;
}

/// Of the loops with several tiles and none such around them, the one that
/// reduces the most elements. 0 if there is none.
static unsigned chooseLoop(const Schedule &schedule) {
  ArrayRef<Loop> loops = schedule.loops;
  auto runsOnce = [&](unsigned index) {
    while (index && !loops[index].repeats())
      index = loops[index].parent;
    return !index;
  };
  // Children come after their parents.
  SmallVector<double> work(loops.size());
  unsigned best = 0;
  for (unsigned index = loops.size(); index-- > 1;) {
    const Loop &loop = loops[index];
    for (const Reducer &reducer : loop.reducers)
      work[index] += loop.executions *
                     static_cast<double>(schedule.getTileSize(
                         reducer.step->dims | reducer.step->reduced, loop));
    work[loop.parent] += work[index];
    if (loop.tiles > 1 && runsOnce(loop.parent) && !loop.reducers.empty() &&
        (!best || work[index] >= work[best]))
      best = index;
  }
  return best;
}

/// Each further level costs an arrival, and spares much reading and queueing.
static int64_t chooseFanIn(int64_t splits, int64_t stateBytes) {
  int64_t best = splits, least = INT64_MAX;
  for (unsigned levels = 1; levels <= kMaxLevels; ++levels) {
    auto fanIn =
        static_cast<int64_t>(std::ceil(std::pow(splits, 1.0 / levels) - 1e-9));
    if (int64_t cost =
            levels * (kArrivalBytes + fanIn * (kTurnBytes + stateBytes));
        cost < least)
      std::tie(best, least) = std::pair(fanIn, cost);
  }
  return best;
}

static void planLevels(const Schedule &schedule, Merge &merge, int64_t splits,
                       ArrayRef<int64_t> sizes) {
  // Whole tiles go around the merge, which is simple only with one level.
  int64_t fanIn = schedule.mayHaveWholeTiles(merge)
                      ? splits
                      : chooseFanIn(splits, merge.stateBytes);
  int64_t stack = floorPowerOfTwo(
      std::min(kStackBytes, kStackBytesPerThread * schedule.getNumThreads()) /
      merge.stateBytes);
  merge.levels.clear();
  merge.workspaceBytes = 0;
  auto allocate = [&](int64_t bytes) {
    merge.workspaceBytes +=
        llvm::alignTo(merge.tiles * bytes, rock::kWorkspaceAlignment);
  };
  for (int64_t states = splits; states > 1;) {
    fanIn = std::min(fanIn, states);
    Merge::Level level{states, fanIn,
                       std::min(stack, floorPowerOfTwo(2 * fanIn - 1))};
    for (int64_t bytes : sizes)
      allocate(states * bytes);
    states = level.getNumGroups();
    allocate(states * Merge::kCounterStride * 4);
    merge.levels.push_back(level);
  }
}

void pumice::splitLoop(Schedule &schedule) {
  unsigned index = chooseLoop(schedule);
  Loop &loop = schedule.loops[index];
  SmallVector<int64_t> sizes = getStateBytes(schedule, loop);
  if (sizes.empty())
    return;
  int64_t tiles = schedule.getNumTiles(schedule.gridDims);
  int64_t tail = schedule.config.splitTiles;
  bool hasTail = tail && tail < tiles;
  Merge merge{index, hasTail ? tail : tiles, llvm::sum_of(sizes)};

  int64_t limit = schedule.graph->workspaceLimit;
  int64_t splits = std::min(schedule.config.numSplits,
                            limit / merge.stateBytes / merge.tiles);
  // Whole tiles need a loop that takes any number of trips.
  if (schedule.mayHaveWholeTiles(merge) && !loop.isDynamic)
    splits = std::min(splits, loop.tiles / 2);
  for (;; --splits) {
    if (splits < 2)
      return;
    // The fewest workgroups that have as few trips.
    splits = llvm::divideCeilSigned(loop.tiles,
                                    llvm::divideCeilSigned(loop.tiles, splits));
    planLevels(schedule, merge, splits, sizes);
    if (merge.workspaceBytes <= limit)
      break;
  }

  schedule.splits = loop.splits = splits;
  loop.trips = llvm::divideCeilSigned(loop.tiles, splits);
  for (Loop &other : drop_begin(schedule.loops, index))
    other.executions = schedule.loops[other.parent].executions *
                       static_cast<double>(other.trips);
  schedule.merge = std::move(merge);
}
