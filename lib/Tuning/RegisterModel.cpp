// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Estimates the registers that LLVM will give a thread: what lives through the
// loops, and the most that one step needs besides.

#include "Shares.h"

using namespace pumice;

namespace {
/// Fitted by least squares to compiled kernels.
struct RegisterCosts {
  /// Addresses and temporaries: of a loop, of straight code, and of a chain.
  double loop, straight, chain;
  /// For each register of loads: prefetched for LDS, not prefetched, and
  /// prefetched as fragments.
  double prefetched, loaded, direct;
  /// For each load: of a gathered vector, of a gathered element, of a patch.
  double gathered, gatheredSingly, patch;
  /// For each register of the slice that stays and of the fragments that stream
  /// past it, and for each slice of the depth, up to four.
  double staying, streaming, slice;
  /// For each register of fragments that one buffer forces out early, and for
  /// each further tensor that an operand's arithmetic loads.
  double drained, fused;
  /// In a chain, for each register of the first result, of a resident operand,
  /// of the rows' state and of what the scores load.
  double scores, resident, row, bias;
  /// For waves that share rows, for a mask, and for each result of a chain
  /// without a loop.
  double sharedRows, masked, overlap;
  /// After the loops: once, and for each operation on a result.
  double end, endArithmetic;
};
} // namespace

// For CDNA, for RDNA, and for its fragments that are copied across lanes.
// clang-format off
static constexpr RegisterCosts kBesideMatrixUnit = {
    .loop = 17.6, .straight = 10.9, .chain = 3.37, .prefetched = 1.49,
    .loaded = 1.2, .direct = 0.69, .gathered = 5.41, .gatheredSingly = 1.01,
    .patch = 1.15, .staying = 0.4, .streaming = 0.96, .slice = 1.83,
    .drained = 0.48, .fused = 3.13, .scores = 1.31, .resident = 0.87,
    .row = 3.3, .bias = 1.11, .sharedRows = 12.1, .masked = 6.96,
    .overlap = 0.35, .end = 5.37, .endArithmetic = 0.08};
static constexpr RegisterCosts kInVectorUnit = {
    .loop = 39, .straight = 27, .chain = 12.5, .prefetched = 1.34,
    .loaded = 1.31, .direct = 0.11, .gathered = 5.92, .gatheredSingly = 1.82,
    .patch = 0.4, .staying = 0.12, .streaming = 0.21, .slice = 0.73,
    .drained = 0.6, .fused = 0.28, .scores = 1.33, .resident = 1.35,
    .row = 0.8, .bias = 0.81, .sharedRows = 6.56, .masked = 17.2,
    .overlap = 0.24, .end = 3.83, .endArithmetic = 0.12};
static constexpr RegisterCosts kWithCopies = {
    .loop = 43.8, .straight = 44.3, .chain = 34, .prefetched = 1.5,
    .loaded = 1.51, .direct = 1, .gathered = 4.65, .gatheredSingly = 1.12,
    .patch = 1.12, .staying = 0.05, .streaming = 0.03, .slice = 0.3,
    .drained = 0.27, .fused = 9.39, .scores = 1, .resident = 1.26,
    .row = 0.52, .bias = 0.72, .sharedRows = 14.1, .masked = 11.7,
    .overlap = 0.19, .end = 14.8, .endArithmetic = 0.04};
// clang-format on

static const RegisterCosts &getCosts(const Family &family,
                                     ArrayRef<ContractionShare> shares) {
  if (family.cusPerUnit == 1)
    return kBesideMatrixUnit;
  if (!shares.empty() && shares.back().copies > 1)
    return kWithCopies;
  return kInVectorUnit;
}

/// One operand's slice stays, and the other streams past it, read well ahead.
static double getFragments(const ContractionShare &share, const Family &family,
                           const RegisterCosts &costs, bool isChained) {
  auto [narrow, wide] = std::minmax(share.own[0], share.own[1]);
  double streamed = share.instruction ? 3 * share.block : 2 * wide;
  if (share.instruction && family.cusPerUnit == 1) {
    constexpr double kLdsLead = 160;
    double cycles = narrow / share.block * share.slice /
                    share.instruction->form->getExtent('k') *
                    share.instruction->cycles;
    streamed = share.block * std::max(3.0, 1 + kLdsLead / cycles);
  }
  double slices = share.depth / share.slice;
  double staying = isChained ? 0 : narrow * costs.staying;
  return share.getOperandRegisters(
             (staying +
              std::min(streamed, wide * (slices + 1)) * costs.streaming) *
             share.slice) +
         costs.slice * std::min(slices, 4.0);
}

/// With one buffer, the writes follow the last reads, so the operands of the
/// multiplications that go beside the writes are all in registers.
static double getDrained(const ContractionShare &share, const Family &family) {
  if (!share.instruction)
    return 0;
  constexpr double kMaxShare = 0.4, kMaxCycles = 400, kWritePace = 6,
                   kLead = 64;
  double fragments = 0, writeCycles = 0;
  for (auto [side, operand] : enumerate(share.operands)) {
    if (operand.isResident || operand.isDirect)
      continue;
    fragments += share.getOperandRegisters(share.own[side] * share.depth);
    writeCycles += operand.writes * share.lanes * 4 / family.ldsBanks;
  }
  double cycles = share.getMultiplications() * share.instruction->cycles;
  double span =
      std::min({kMaxShare * cycles, kMaxCycles, kWritePace * writeCycles});
  return fragments * std::min((span + kLead) / cycles, 1.0);
}

/// What the loads of one trip hold.
static double getLoaded(const ContractionShare &share, unsigned side,
                        bool isPatch, const RegisterCosts &costs) {
  const OperandShare &operand = share.operands[side];
  double each = std::max(operand.loadBytes / 4, 1.0) *
                (!share.isPrefetched ? costs.loaded
                 : operand.isDirect  ? costs.direct
                                     : costs.prefetched);
  each += costs.fused * static_cast<double>(std::max<int64_t>(
                            share.contraction->sources[side].numLoads - 1, 0));
  if (share.trips > 1 && isPatch)
    each += costs.patch;
  if (share.trips > 1 && operand.isGathered)
    each += operand.loadBytes > 4 ? costs.gathered : costs.gatheredSingly;
  return operand.loads * each;
}

double pumice::estimateRegisters(const TilingPlan &plan, const Family &family,
                                 ArrayRef<ContractionShare> shares) {
  const Problem &problem = *plan.problem;
  const RegisterCosts &costs = getCosts(family, shares);
  auto threads = static_cast<double>(plan.config.numWaves * family.waveSize);
  if (shares.empty())
    return costs.straight +
           2 * static_cast<double>(plan.getTileSize(problem.parallel)) /
               threads;

  const Contraction *inner = problem.getInner();
  const ContractionShare &main = shares.back();
  bool isLooped = main.trips > 1;
  double lasting = !isLooped ? costs.straight
                   : inner   ? costs.chain
                             : costs.loop;
  double passing = 0;
  for (const ContractionShare &share : shares) {
    bool isInner = share.contraction == inner;
    double results = share.getResults() * (isInner ? costs.scores : 1);
    double step = getFragments(share, family, costs, inner != nullptr),
           loaded = 0;
    if (share.isPrefetched && plan.config.numStages == 2)
      step += costs.drained * getDrained(share, family);
    // Without a loop, the contractions of a chain hardly overlap.
    double kept = isLooped ? results : inner ? costs.overlap * results : 0;
    lasting += kept;
    step += results - kept;
    for (auto [side, operand] : enumerate(share.operands)) {
      if (!operand.isResident)
        (share.isPrefetched ? lasting : loaded) +=
            getLoaded(share, side, plan.patch && side == 0, costs);
      else if (isInner || !isLooped)
        (isLooped ? lasting : step) +=
            costs.resident *
            share.getOperandRegisters(share.own[side] * share.depth);
    }
    passing = std::max({passing, step, loaded});
  }

  if (isa<rock::AttentionOp>(main.contraction->op)) {
    double rows = main.own[0] / main.block;
    lasting += costs.row * rows + costs.masked * problem.hasUnequalRows;
    if (plan.getTileSize(problem.m) < 16 * plan.config.numWaves)
      lasting += costs.sharedRows;
    const OperandSource &bias = main.contraction->sources[0];
    if (bias.contiguous & main.contraction->getContracted())
      lasting += costs.bias * main.depth * main.block / main.lanes *
                 bias.elementBits / 32;
  }

  double operations = 0;
  for (auto [dims, count] : problem.arithmetic)
    if (dims == main.contraction->result)
      operations = std::min(static_cast<double>(count), 16.0);
  double end =
      costs.end + main.getResults() * main.spread +
      costs.endArithmetic * operations * std::min(main.getResults(), 64.0);
  return std::max(lasting + passing, end);
}
