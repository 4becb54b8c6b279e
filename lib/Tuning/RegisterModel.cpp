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
  /// each that an operand takes once it is widened.
  double drained, widened;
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
    .loop = 18.1, .straight = 11.4, .chain = 3.66, .prefetched = 1.47,
    .loaded = 1.04, .direct = 0.68, .gathered = 5.4, .gatheredSingly = 0.98,
    .patch = 1.19, .staying = 0.38, .streaming = 0.95, .slice = 1.82,
    .drained = 0.49, .widened = 0.27, .scores = 1.32, .resident = 0.85,
    .row = 3.3, .bias = 1.1, .sharedRows = 14.4, .masked = 7.22,
    .overlap = 0.31, .end = 5.41, .endArithmetic = 0.08};
static constexpr RegisterCosts kInVectorUnit = {
    .loop = 37.9, .straight = 51.9, .chain = 10.2, .prefetched = 1.36,
    .loaded = 1.16, .direct = 0.13, .gathered = 5.71, .gatheredSingly = 0.85,
    .patch = 0.31, .staying = 0.12, .streaming = 0.21, .slice = 0.7,
    .drained = 0.61, .widened = 0.08, .scores = 1.44, .resident = 1.38,
    .row = 0.65, .bias = 0.64, .sharedRows = 9.67, .masked = 16.8,
    .overlap = 0.6, .end = 2.71, .endArithmetic = 0.13};
static constexpr RegisterCosts kWithCopies = {
    .loop = 43.5, .straight = 25.3, .chain = 29.6, .prefetched = 1.52,
    .loaded = 1.63, .direct = 1, .gathered = 4.92, .gatheredSingly = 0.8,
    .patch = 1.13, .staying = 0.05, .streaming = 0.03, .slice = 0.27,
    .drained = 0.26, .widened = 1.07, .scores = 1.03, .resident = 1.34,
    .row = 0.5, .bias = 0.7, .sharedRows = 15.8, .masked = 10.6,
    .overlap = 0.55, .end = 14.3, .endArithmetic = 0.04};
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
  // A copy keeps only its address.
  if (operand.isCopied)
    each = 1;
  const OperandSource &source = share.contraction->sources[side];
  each += static_cast<double>(std::max<int64_t>(source.numLoads - 1, 0));
  if (double growth = share.bytes * 8 / source.elementBits; growth > 1)
    each += costs.widened * growth * operand.loadBytes / 4;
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
