// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shares.h"

#include <numeric>

using namespace pumice;

static double getTile(const TilingPlan &plan, VariableSet dims) {
  return static_cast<double>(plan.getTileSize(dims));
}

static double getEvenPart(double extent) {
  return static_cast<double>(getPowerOfTwoPart(static_cast<int64_t>(extent)));
}

/// Sees the tile as runs in memory: dimensions whose steps overlap, as those of
/// windows do, or stay within a line, extend a run, and the others repeat it.
Footprint Footprint::get(const TilingPlan &plan, const OperandSource &source) {
  std::array<double, rock::kMaxMapVariables> counts;
  for (const Axis &axis : plan.axes) {
    auto left = static_cast<double>(axis.getStep());
    for (unsigned dim : reverse(axis.group.dims)) {
      counts[dim] =
          std::min(left, static_cast<double>(plan.problem->extents[dim]));
      left /= counts[dim];
    }
  }
  double bytes = source.elementBits / 8.0, span = bytes, runs = 1;
  double alignment = kLineBytes, lastStride = 0, lastCount = 1;
  for (auto [elements, dim] : source.strides) {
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

/// A trip that stays within the innermost dimension of the depth has uniform
/// coordinates in the others. Otherwise each load divides for those of its
/// mask, and also for those of its row unless tiles and rows end together.
static double countDivisions(const TilingPlan &plan, VariableSet masked,
                             VariableSet depth) {
  int ofDepth = 0, ofRows = 0;
  for (const Axis &axis : plan.axes) {
    int64_t inner = plan.problem->extents[axis.group.dims.back()];
    int count = llvm::popcount(masked & axis.group.set);
    if (axis.group.set & depth)
      ofDepth += inner % axis.getStep() ? count : 0;
    else if (axis.group.dims.size() > 1 &&
             std::max(inner, axis.tile) % std::min(inner, axis.tile))
      ofRows += count;
  }
  return ofDepth ? ofDepth + ofRows : 0;
}

static OperandShare getOperand(const TilingPlan &plan, const Family &family,
                               const ContractionShare &share, unsigned side) {
  const Contraction &contraction = *share.contraction;
  const OperandSource &source = contraction.sources[side];
  VariableSet depth = contraction.getContracted();
  VariableSet dims = side ? contraction.rhs : contraction.lhs;
  auto threads = static_cast<double>(plan.config.numWaves * family.waveSize);
  bool isPatch = plan.patch && side == 0;
  OperandShare operand;
  operand.elements =
      isPatch
          ? static_cast<double>(plan.patch->numPixels * plan.axes.back().tile)
          : getTile(plan, dims);
  operand.footprint = Footprint::get(plan, source);

  double bytes = source.elementBits / 8.0, width = 1;
  for (const Axis &axis : plan.axes) {
    if (!(axis.group.set & source.contiguous) ||
        (source.masked & source.contiguous))
      continue;
    int64_t tile = plan.patch && (axis.group.set & depth) && axis.tile < 8
                       ? plan.getTileSize(depth)
                       : axis.getStep();
    if (tile != axis.getStep())
      operand.interleaved = static_cast<double>(tile / getPowerOfTwoPart(tile));
    width = static_cast<double>(std::gcd(getPowerOfTwoPart(tile), source.run));
  }
  bool isAcross = !(source.contiguous & depth);
  if (isPatch && plan.patch->sides.back().window->isContiguous)
    std::tie(width, isAcross, operand.interleaved) =
        std::tuple(Patch::kRun, true, 1);

  // A thread has only its share of the power of two.
  double held = std::max(getEvenPart(operand.elements) / threads, 1.0);
  bool canTranspose = any_of(family.waveReads, [&](const WaveRead &read) {
    return !read.isStraight() && read.elementBits == 8 * share.bytes;
  });
  operand.isReadTransposed = isAcross && !isPatch && share.instruction &&
                             canTranspose && std::min(width, held) >= 4;
  operand.isShuffled = isAcross && !operand.isReadTransposed;
  width = std::min({width, 16 / bytes,
                    operand.isShuffled && !isPatch
                        ? std::max(held / 4, std::min(held, 2.0))
                        : held});
  double each = std::max(operand.elements / threads, 1.0);
  operand.loads = each / width;
  operand.loadBytes = width * bytes;
  operand.writes = each / std::min(operand.isShuffled ? held / width : held,
                                   16 / share.bytes);
  operand.isGathered = !isPatch && (source.masked & depth);
  if (operand.isGathered)
    operand.divisions = countDivisions(plan, source.masked, depth);
  double fragments = share.batch * share.own[side] * share.depth;
  // Fragments with less than half a line in a row load badly, unless the tile's
  // rows are that short anyway.
  bool loadsWell = !isAcross && share.copies == 1 && width > 1 &&
                   family.operandRunBits == 128 &&
                   (share.slice * share.bytes >= kLineBytes / 2 ||
                    share.depth * bytes <= kLineBytes / 2);
  // Outside a loop, the layout solver stages a depth with an odd factor.
  loadsWell &= share.trips > 1 || getEvenPart(share.depth) == share.depth;
  operand.isDirect = !isPatch && (loadsWell || !share.instruction) &&
                     fragments * share.workers <= operand.elements;
  if (operand.isDirect)
    operand.isShuffled = false;
  operand.isCopied =
      family.copyAlignment && share.isPrefetched && plan.config.numStages > 3 &&
      contraction.op->getOperand(side).getDefiningOp<rock::LoadOp>() &&
      bytes == share.bytes && operand.loadBytes == 16 && !isPatch &&
      !operand.isDirect && !operand.isShuffled && operand.interleaved == 1;
  if (operand.isCopied)
    operand.writes = 0;
  if (share.isPrefetched && plan.config.numStages > 2)
    operand.buffers =
        operand.isCopied ? static_cast<double>(plan.config.numStages - 2) : 2;
  return operand;
}

ContractionShare ContractionShare::get(const TilingPlan &plan,
                                       const Family &family, unsigned index) {
  const Problem &problem = *plan.problem;
  const Contraction &contraction = problem.contractions[index];
  const Contraction *inner = problem.getInner();
  const DotPlan &dot = plan.dots[index];
  const MatrixForm *form = dot.instruction ? dot.instruction->form : nullptr;
  ContractionShare share{&contraction, dot.instruction};
  VariableSet depth = contraction.getContracted();
  for (const Axis &axis : plan.axes)
    if (axis.group.set & depth)
      share.spread *= static_cast<double>(axis.spread);
  share.depth = getTile(plan, depth) / share.spread;
  share.bytes = dot.lhsType.getIntOrFloatBitWidth() / 8.0;
  share.workers = static_cast<double>(plan.config.numWaves * family.waveSize);
  share.slice = 16 / share.bytes;
  if (form) {
    share.lanes = family.waveSize;
    share.workers /= share.lanes;
    share.block = form->getExtent('m');
    share.copies = form->a.lanes.contains('-') ? 2 : 1;
    share.slice =
        std::max<double>(form->getExtent('k'), share.slice * share.lanes /
                                                   share.block / share.copies);
  }
  share.slice = std::min(share.slice, share.depth);

  std::array<VariableSet, 2> sides = {contraction.lhs & ~contraction.rhs,
                                      contraction.rhs & ~contraction.lhs};
  double batch = getTile(plan, contraction.getBatch()) * share.spread;
  share.batch = std::max(batch / share.workers, 1.0);
  for (unsigned side : {0, 1})
    share.own[side] = std::max(getTile(plan, sides[side]), share.block);
  // Each bit of a worker's number halves the side with the most to spare. In a
  // chain the rows go first, and a tie spares the side that is stored along.
  auto getSpare = [&](unsigned side) {
    double spare = getEvenPart(share.own[side]) / share.block;
    return spare > 1 && inner && form && (sides[side] & problem.m)
               ? spare * 1024
               : spare;
  };
  unsigned along = !(problem.output.contiguous & sides[0]);
  for (auto left = static_cast<int64_t>(share.workers / batch); left > 1;
       left /= 2)
    if (unsigned side = getSpare(along) > getSpare(!along) ? along : !along;
        getSpare(side) > 1)
      share.own[side] /= 2;

  share.trips = static_cast<double>(llvm::divideCeilSigned(
      plan.getNumTiles((contraction.lhs | contraction.rhs) & ~problem.parallel),
      plan.depthShares));
  // Only an innermost loop is pipelined.
  bool isNested = inner && plan.getNumTiles(inner->getContracted()) > 1;
  share.isPrefetched = plan.config.numStages > 1 && share.trips > 1 &&
                       (!isNested || &contraction == inner);
  for (unsigned side : {0, 1}) {
    share.operands[side] = getOperand(plan, family, share, side);
    share.operands[side].isResident =
        inner && (sides[side] & problem.m || (side == 0 && !problem.m)) &&
        (&contraction != inner || !isNested);
  }
  return share;
}
