// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Strategies.h"

#include "pumice/Algebra/Panels.h"
#include "pumice/Algebra/WaveSplit.h"

#include <numeric>

using namespace pumice;

static double getTile(const Schedule &schedule, VariableSet dims) {
  return static_cast<double>(schedule.getTileSize(dims));
}

static double getEvenPart(double extent) {
  return static_cast<double>(getPowerOfTwoPart(static_cast<int64_t>(extent)));
}

/// Sees the tile as runs in memory: dimensions whose steps overlap, as those of
/// windows do, or stay within a line, extend a run, and the others repeat it.
Footprint Footprint::get(const Schedule &schedule, const Access &access) {
  std::array<double, rock::kMaxMapVariables> counts;
  for (const Axis &axis : schedule.axes) {
    auto left = static_cast<double>(axis.getStep());
    for (unsigned dim : reverse(axis.group.dims)) {
      counts[dim] =
          std::min(left, static_cast<double>(schedule.graph->extents[dim]));
      left /= counts[dim];
    }
  }
  double bytes = access.elementBits / 8.0, span = bytes, runs = 1;
  double alignment = kLineBytes, lastStride = 0, lastCount = 1;
  for (auto [elements, dim] : access.strides) {
    double stride = static_cast<double>(elements) * bytes, count = counts[dim];
    if (lastCount == 1 && (stride <= span || stride < kLineBytes / 2)) {
      span += (count - 1) * stride;
      continue;
    }
    alignment = std::min(alignment, getEvenPart(std::max(stride, 1.0)));
    if (stride < lastStride * lastCount) {
      lastCount += (count - 1) * stride / lastStride;
    } else if (count > 1) {
      runs *= lastCount;
      std::tie(lastStride, lastCount) = std::pair(stride, count);
    }
  }
  runs *= lastCount;
  alignment = std::min(alignment, getEvenPart(std::max(span, 1.0)));
  return {runs * span, runs * (kLineBytes + std::max(span - alignment, 0.0))};
}

/// A trip that stays within the innermost dimension of K has uniform
/// coordinates in the others. Otherwise each load divides for those of its
/// mask, and also for those of its row unless tiles and rows end together.
static double countDivisions(const Schedule &schedule, VariableSet masked,
                             VariableSet k) {
  int ofK = 0, ofRows = 0;
  for (const Axis &axis : schedule.axes) {
    int64_t inner = schedule.graph->lengths[axis.group.dims.back()].getFactor();
    int count = llvm::popcount(masked & axis.group.set);
    if (axis.group.set & k)
      ofK += inner % axis.getStep() ? count : 0;
    else if (axis.group.dims.size() > 1 &&
             std::max(inner, axis.tile) % std::min(inner, axis.tile))
      ofRows += count;
  }
  return ofK ? ofK + ofRows : 0;
}

/// Each thread loads what it needs itself, and each element once.
static OperandTile getSlidingOperand(const Schedule &schedule,
                                     const WaveTile &dot, unsigned side) {
  const Access &source = dot.contraction->sources[side];
  OperandTile operand;
  operand.route = OperandTile::Route::SkipsLds;
  for (const Window &window :
       side ? ArrayRef<Window>() : schedule.slidingWindows) {
    int64_t pixels = schedule.axes[schedule.findAxis(window.output)].perThread;
    int64_t taps = schedule.graph->extents[window.tap];
    operand.reuse *= static_cast<double>(pixels * taps) /
                     static_cast<double>(std::min(
                         pixels * taps, (pixels - 1) * window.stride +
                                            (taps - 1) * window.dilation + 1));
  }
  double bytes = source.elementBits / 8.0, width = 1;
  if (source.contiguous && !(source.masked & source.contiguous)) {
    const Axis &axis =
        schedule.axes[schedule.findAxis(llvm::countr_zero(source.contiguous))];
    width = axis.group.set & dot.contraction->result
                ? static_cast<double>(axis.perThread)
                : std::max(dot.k / 2, 1.0);
  }
  width = std::min(width, 16 / bytes);
  double each = dot.batch * dot.own[side] * dot.k / operand.reuse;
  operand.elements = each * dot.workers;
  operand.loads = each / width;
  operand.loadBytes = width * bytes;
  operand.footprint = Footprint::get(schedule, source);
  operand.isGathered = source.masked & dot.contraction->getContracted();
  return operand;
}

/// Whether each axis moves the address by one stride, and no mask varies within
/// the tile.
static bool isBox(const Schedule &schedule, const Access &source) {
  return all_of(schedule.axes, [&](const Axis &axis) {
    if (!(axis.group.set & source.getDims()) || axis.getStep() == 1)
      return true;
    ArrayRef<unsigned> dims = axis.group.dims;
    ArrayRef<int64_t> extents = schedule.graph->extents;
    auto getStride = [&](unsigned dim) -> int64_t {
      for (auto [stride, own] : source.strides)
        if (own == dim)
          return stride;
      return 0;
    };
    // The typical strides of a dynamic tensor do not tell that it has no gaps.
    VariableSet inner = axis.group.set & ~variableBit(dims.front());
    return axis.slices == 1 &&
           (schedule.graph->lengths[dims.back()].getFactor() % axis.tile == 0 ||
            (!(axis.group.set & source.masked) &&
             !(inner & schedule.graph->dynamicDims) &&
             all_of(zip(dims, drop_begin(dims)), [&](auto pair) {
               auto [first, second] = pair;
               return getStride(first) == getStride(second) * extents[second];
             })));
  });
}

static OperandTile getOperand(const Schedule &schedule, const Family &family,
                              const WaveTile &dot, unsigned side) {
  const Contraction &contraction = *dot.contraction;
  const Access &source = contraction.sources[side];
  VariableSet k = contraction.getContracted();
  VariableSet dims = side ? contraction.rhs : contraction.lhs;
  auto threads =
      static_cast<double>(schedule.config.numWaves * family.waveSize);
  bool isPatch = schedule.patch && side == 0;
  OperandTile operand;
  operand.elements = isPatch ? static_cast<double>(schedule.patch->numPixels *
                                                   schedule.axes.back().tile)
                             : getTile(schedule, dims);
  operand.footprint = Footprint::get(schedule, source);

  double bytes = source.elementBits / 8.0, width = 1;
  for (const Axis &axis : schedule.axes) {
    if (!(axis.group.set & source.contiguous) ||
        (source.masked & source.contiguous))
      continue;
    // The other operand may have decided the order within the axis.
    if (!(variableBit(axis.group.dims.back()) & source.contiguous))
      continue;
    int64_t tile = schedule.patch && (axis.group.set & k) && axis.tile < 8
                       ? schedule.getTileSize(k)
                       : axis.getStep();
    if (tile != axis.getStep())
      operand.interleaved = static_cast<double>(tile / getPowerOfTwoPart(tile));
    width = static_cast<double>(
        std::gcd(getPowerOfTwoPart(tile), axis.overlaps ? 0 : source.run));
  }
  bool isAcross = !(source.contiguous & k);
  if (isPatch && schedule.patch->sides.back().window->isContiguous)
    std::tie(width, isAcross, operand.interleaved) =
        std::tuple(Patch::kRun, true, 1);

  // A thread has only its share of the power of two.
  double run = width;
  double held = std::max(getEvenPart(operand.elements) / threads, 1.0);
  bool canTranspose = any_of(family.waveReads, [&](const WaveRead &read) {
    return !read.isStraight() && read.elementBits == 8 * dot.bytes;
  });
  operand.isReadTransposed = isAcross && !isPatch && dot.instruction &&
                             canTranspose && std::min(width, held) >= 4;
  double fragments = dot.batch * dot.own[side] * dot.k;
  bool isOwn = !isPatch && fragments * dot.workers <= operand.elements;
  bool isLoadable =
      dot.instruction && canLoadFragments(family, *dot.instruction->form);
  double ofRow =
      std::min({width, 16 / bytes, getEvenPart(dot.own[side]) / dot.block});
  bool loadsRows = isAcross && isOwn && isLoadable &&
                   (fragments >= kLeastElementsAcrossK || dot.steps > 1) &&
                   ofRow > 1 && ofRow * bytes >= kLeastBytesAcrossK;
  operand.isReadTransposed &= !loadsRows;
  operand.isShuffled = isAcross && !operand.isReadTransposed;
  width = loadsRows ? ofRow
                    : std::min({width, 16 / bytes,
                                operand.isShuffled && !isPatch
                                    ? std::max(held / 4, std::min(held, 2.0))
                                    : held});
  double each = std::max(operand.elements / threads, 1.0);
  operand.loads = each / width;
  operand.loadBytes = width * bytes;
  operand.writes =
      each / std::min(operand.isShuffled ? held / width : held, 16 / dot.bytes);
  operand.isGathered = !isPatch && (source.masked & k);
  if (operand.isGathered)
    operand.divisions = countDivisions(schedule, source.masked, k);
  // Fragments with less than half a line in a row load badly, unless the tile's
  // rows are that short anyway.
  bool loadsWell = !isAcross && isLoadable && width > 1 &&
                   (dot.kPerRead * dot.bytes >= kLineBytes / 2 ||
                    dot.k * bytes <= kLineBytes / 2);
  // Outside a loop, the layout solver stages a K with an odd factor.
  loadsWell &= dot.trips > 1 || getEvenPart(dot.k) == dot.k;
  operand.staysInLds = dot.isAsync();
  if (isOwn && !dot.isAsync() && (loadsWell || loadsRows || !dot.instruction)) {
    operand.route = OperandTile::Route::SkipsLds;
    operand.isShuffled = loadsRows;
  }
  bool isScaled = dot.instruction && dot.instruction->isScaled();
  if (isScaled) {
    operand.scaleBytes = operand.elements / kScaleRun;
    if (dot.k / kScaleRun <= kMostBytesOfNarrowRow &&
        dot.trips > kNarrowRowTrips && schedule.config.numStages > 2 &&
        !operand.skipsLds())
      operand.scaleTrips = kNarrowRowTrips;
  }
  // A lane's results are neighbours, so it takes both halves of a vector, each
  // by a transposing read. To spare the banks, the swizzle parts those halves.
  bool isParted = operand.isReadTransposed && family.waveSize == 64 &&
                  dot.block == 16 && getEvenPart(dot.own[side]) > dot.block &&
                  (schedule.graph->output.contiguous & dims);
  bool isCopiable =
      isScaled ||
      contraction.op->getOperand(side).getDefiningOp<rock::LoadOp>();
  if (const std::optional<Roles> &roles = schedule.roles;
      roles && operand.staysInLds && dot.isPrefetched &&
      (dot.loop == roles->loop ||
       schedule.loops[dot.loop].parent == roles->loop)) {
    operand.isProduced = isCopiable && bytes == dot.bytes && !isPatch &&
                         (!isAcross || bytes == 2) && run * bytes >= 16 &&
                         operand.interleaved == 1;
    if (operand.isProduced) {
      operand.route = OperandTile::Route::CopiedToLds;
      operand.isBox = isBox(schedule, source);
      operand.isShuffled = false;
      operand.writes = 0;
      operand.buffers = static_cast<double>(roles->buffers);
      return operand;
    }
  }
  if (family.copyAlignment && dot.isPrefetched && !isParted &&
      !schedule.roles && schedule.config.numStages > 3 &&
      schedule.config.useBlockPingpong < 1 && isCopiable &&
      bytes == dot.bytes && operand.loadBytes == 16 && !isPatch &&
      !operand.skipsLds() && !operand.isShuffled && operand.interleaved == 1) {
    operand.route = OperandTile::Route::CopiedToLds;
    operand.writes = 0;
  }
  if (dot.isPrefetched && schedule.config.numStages > 2)
    operand.buffers = operand.isCopied()
                          ? static_cast<double>(schedule.config.numStages - 2)
                          : 2;
  return operand;
}

double WaveTile::getInstructionRows() const {
  // Along K, a longer row starts another panel, and the rows of an odd factor
  // come after that. So they are not evenly spaced.
  const Access &source = contraction->sources[!dealtSide];
  bool areEven =
      (bytes == 2 && !(source.contiguous & contraction->getContracted())) ||
      k * bytes <= Panels::kMostRowBytes;
  double rows = own[!dealtSide];
  return areEven && getEvenPart(k) == k ? rows : getEvenPart(rows);
}

/// Whether the chain that ends the graph goes through LDS.
static bool hasSteps(const Schedule &schedule) {
  return schedule.dots[*schedule.graph->leading].steps > 1;
}

static void splitAmongWorkers(const Schedule &schedule, WaveTile &dot) {
  const Graph &graph = *schedule.graph;
  const Contraction &contraction = *dot.contraction;
  std::array<VariableSet, 2> sides = {contraction.lhs & ~contraction.rhs,
                                      contraction.rhs & ~contraction.lhs};
  if (schedule.hasThreadBlock) {
    dot.own = {1, 1};
    for (const Axis &axis : schedule.axes)
      if (axis.group.set & contraction.result)
        (axis.group.set & sides[0]   ? dot.own[0]
         : axis.group.set & sides[1] ? dot.own[1]
                                     : dot.batch) *=
            static_cast<double>(axis.perThread * axis.tile /
                                getPowerOfTwoPart(axis.tile));
    return;
  }
  double batch = getTile(schedule, contraction.getBatch()) * dot.slices;
  dot.batch = std::max(batch / dot.workers, 1.0);
  for (unsigned side : {0, 1})
    dot.own[side] = std::max(getTile(schedule, sides[side]), dot.block);
  bool isInChain = (contraction.hasConsumer || contraction.getProducer()) &&
                   !hasSteps(schedule);
  auto describe = [&](unsigned side) {
    return DotSide{std::ilogb(getEvenPart(dot.own[side]) / dot.block),
                   isInChain && dot.instruction && (sides[side] & graph.m)};
  };
  // A tie spares the side that is stored along.
  unsigned along = !(graph.output.contiguous & sides[0]);
  if (dot.isAsync()) {
    dot.dealtSide = schedule.patch ? 0
                    : isInChain    ? !(sides[0] & graph.m)
                                   : !along;
    dot.dealtSide ^= getEvenPart(dot.own[dot.dealtSide]) <
                     static_cast<double>(dot.instruction->getColumns());
  }
  for (auto left = static_cast<int64_t>(dot.workers / batch); left > 1;
       left /= 2)
    if (dot.isAsync() && describe(dot.dealtSide).spareBits > 0)
      dot.own[dot.dealtSide] /= 2;
    else if (std::optional<unsigned> second =
                 chooseSideToHalve({describe(along), describe(!along)}))
      dot.own[along ^ *second] /= 2;
  dot.sharesRows =
      hasSteps(schedule) ||
      getTile(schedule, graph.m) <
          dot.block * static_cast<double>(schedule.config.numWaves);
}

/// Whether a loop within the one at `index` has several trips.
static bool holdsLoop(const Schedule &schedule, unsigned index) {
  const Loop &loop = schedule.loops[index];
  return (hasSteps(schedule) && any_of(loop.reducers,
                                       [&](const Reducer &reducer) {
                                         return reducer.step->contraction ==
                                                schedule.graph->leading;
                                       })) ||
         any_of(loop.children, [&](unsigned child) {
           return schedule.loops[child].repeats() || holdsLoop(schedule, child);
         });
}

static WaveTile getWaveTile(const Schedule &schedule, unsigned loop,
                            unsigned index) {
  const Graph &graph = *schedule.graph;
  const Family &family = schedule.getFamily();
  const Contraction &contraction = graph.contractions[index];
  const DotPlan &plan = schedule.dots[index];
  WaveTile dot{&contraction, plan.instruction, loop};
  for (const Axis &axis : schedule.axes)
    if (axis.group.set & contraction.getContracted())
      dot.slices *= static_cast<double>(axis.slices);
  dot.k = getTile(schedule, contraction.getContracted()) / dot.slices;
  dot.bytes = plan.lhsType.getIntOrFloatBitWidth() / 8.0;
  dot.workers = static_cast<double>(schedule.getNumThreads());
  dot.kPerRead = 16 / dot.bytes;
  dot.parts = plan.isInParts ? 3 : 1;
  if (plan.instruction) {
    const MatrixForm &form = *plan.instruction->form;
    dot.lanes = family.waveSize;
    dot.workers /= dot.lanes;
    dot.block = form.getExtent('m');
    dot.copies = form.a.lanes.contains('-') ? 2 : 1;
    dot.kPerRead = std::max<double>(
        form.getExtent('k'), dot.kPerRead * dot.lanes / dot.block / dot.copies);
  }
  dot.kPerRead = std::min(dot.kPerRead, dot.k);
  splitAmongWorkers(schedule, dot);

  // Only an innermost loop is pipelined.
  unsigned host = loop;
  while (host && !schedule.loops[host].repeats())
    host = schedule.loops[host].parent;
  dot.steps = static_cast<double>(plan.steps);
  dot.trips =
      schedule.loops[loop].executions * dot.steps / schedule.getNumRounds();
  dot.isPrefetched = schedule.config.numStages > 1 &&
                     (dot.trips > 1 || schedule.loops[loop].repeats() ||
                      schedule.loops[host].isDynamic) &&
                     (plan.steps > 1 || !holdsLoop(schedule, host));
  for (auto [side, operand] : enumerate(dot.operands)) {
    operand = schedule.slidingWindows.empty()
                  ? getOperand(schedule, family, dot, side)
                  : getSlidingOperand(schedule, dot, side);
    VariableSet dims = side ? contraction.rhs : contraction.lhs;
    bool hasRows = graph.m ? dims & graph.m : side == 0;
    operand.isResident =
        contraction.producers[side] ||
        (contraction.hasConsumer && hasRows && !schedule.loops[loop].repeats());
    if (!operand.isResident)
      continue;
    operand.staysInLds &= !contraction.producers[side];
    operand.isProduced &= operand.staysInLds;
    // The next tile's is on its way while the loop runs.
    operand.buffers = 1 + (operand.isProduced && takesTurns(schedule));
  }
  return dot;
}

/// The schedule as a step of a contraction sees it.
static Schedule narrowToStep(const Schedule &schedule, unsigned contraction) {
  Schedule narrowed = schedule;
  for (auto [axis, tile] :
       zip(narrowed.axes, schedule.getStepTiles(contraction)))
    axis.tile = tile;
  return narrowed;
}

void pumice::shareAmongWaves(Schedule &schedule) {
  for (unsigned index = schedule.loops.size(); index-- > 0;)
    for (const Reducer &reducer : schedule.loops[index].reducers)
      if (std::optional<unsigned> dot = reducer.step->contraction)
        schedule.waveTiles.push_back(
            schedule.dots[*dot].steps > 1
                ? getWaveTile(narrowToStep(schedule, *dot), index, *dot)
                : getWaveTile(schedule, index, *dot));
}
