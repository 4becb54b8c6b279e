// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Estimates the registers that LLVM will give a thread: what lives through the
// loops, and the most that one step needs besides.

#include "pumice/Schedule/Estimate.h"

using namespace pumice;

/// One read of one operand stays, and the other streams past it, read well
/// ahead.
static double getFragments(const WaveTile &dot, const Family &family,
                           const RegisterCosts &costs, bool isChained) {
  if (dot.isAsync())
    return 0;
  auto [narrow, wide] = std::minmax(dot.own[0], dot.own[1]);
  double streamed = dot.instruction ? 3 * dot.block : 2 * wide;
  if (dot.instruction && family.simd.hasMatrixUnit) {
    double cycles = narrow / dot.block * dot.kPerRead /
                    dot.instruction->form->getExtent('k') *
                    dot.instruction->cycles;
    streamed =
        dot.block *
        std::max(3.0, 1 + static_cast<double>(family.simd.ldsLead) / cycles);
  }
  // The pixels of a row, and the weights, as f32.
  if (double reuse = dot.operands[0].reuse; reuse > 1)
    return dot.batch * (std::min(wide * dot.k / reuse, 2 * wide) + 8);
  double reads = dot.k / dot.kPerRead;
  double staying = isChained ? 0 : narrow * costs.staying;
  return dot.getOperandRegisters(
             (staying +
              std::min(streamed, wide * (reads + 1)) * costs.streaming) *
             dot.kPerRead) +
         costs.read * std::min(reads, 4.0);
}

/// With one buffer, the writes follow the last reads, so the operands of the
/// multiplications that go beside the writes are all in registers.
static double getDrained(const WaveTile &dot, const Family &family) {
  if (!dot.instruction || dot.isAsync())
    return 0;
  double fragments = 0, writeCycles = 0;
  for (auto [side, operand] : enumerate(dot.operands)) {
    if (operand.isResident || operand.skipsLds())
      continue;
    fragments += dot.getOperandRegisters(dot.own[side] * dot.k);
    writeCycles += operand.writes * dot.lanes * 4 / family.ldsBanks;
  }
  double cycles = dot.getMultiplications() * dot.instruction->cycles;
  double span = Simd::getWriteSpan(cycles, writeCycles);
  return fragments * std::min((span + Simd::kBarrierLead) / cycles, 1.0);
}

/// What the loads of one trip hold.
static double getLoaded(const WaveTile &dot, unsigned side, bool isPatch,
                        const RegisterCosts &costs) {
  const OperandTile &operand = dot.operands[side];
  if (operand.isProduced)
    return 0;
  double each = std::max(operand.loadBytes / 4, 1.0) *
                (!dot.isPrefetched    ? costs.loaded
                 : operand.skipsLds() ? costs.fragments
                                      : costs.prefetched);
  // A copy keeps only its address.
  if (operand.isCopied())
    each = 1;
  const Access &source = dot.contraction->sources[side];
  each += static_cast<double>(std::max<int64_t>(source.numLoads - 1, 0));
  if (double growth = dot.bytes * 8 / source.elementBits; growth > 1)
    each += costs.widened * growth * operand.loadBytes / 4;
  if (dot.trips > 1 && isPatch)
    each += costs.patch;
  if (dot.trips > 1 && operand.isGathered)
    each += operand.loadBytes > 4 ? costs.gathered : costs.gatheredSingly;
  return operand.loads * each;
}

namespace {
struct Pressure {
  /// What lives through a loop, and the most that one step needs besides.
  double lasting = 0, passing = 0;
  /// What lives through the steps of a dot, a loop that the tree does not show.
  double inSteps = 0;
};
} // namespace

/// The state of the rows, and what their scores load.
static double getAttentionState(const Schedule &schedule, const WaveTile &dot,
                                const RegisterCosts &costs) {
  const Graph &graph = *schedule.graph;
  double registers =
      costs.row * dot.own[0] / dot.block + costs.masked * graph.hasUnequalRows;
  if (schedule.getTileSize(graph.m) < 16 * schedule.config.numWaves)
    registers += costs.sharedRows;
  const Access &bias = dot.contraction->sources[0];
  if (bias.contiguous & dot.contraction->getContracted())
    registers +=
        costs.bias * dot.k * dot.block / dot.lanes * bias.elementBits / 32;
  return registers;
}

static void addDot(const Schedule &schedule, const WaveTile &dot,
                   const RegisterCosts &costs, Pressure &pressure) {
  const Family &family = schedule.getFamily();
  const Contraction &contraction = *dot.contraction;
  bool isProducer = contraction.hasConsumer;
  bool isChained = (isProducer || contraction.getProducer()) &&
                   schedule.dots[*schedule.graph->leading].steps == 1;
  // What a producer gives lives through the loop of its consumer.
  double trips = dot.trips;
  if (isProducer)
    trips /= static_cast<double>(schedule.loops[dot.loop].trips);
  bool isLooped = trips > 1;

  double results = dot.getResults() * (isProducer ? costs.scores : 1);
  double step = getFragments(dot, family, costs, isChained), loaded = 0;
  if (dot.isPrefetched && schedule.config.numStages == 2)
    step += costs.drained * getDrained(dot, family);
  // Without a loop, the contractions of a chain hardly overlap.
  double kept = isLooped ? results : isChained ? costs.overlap * results : 0;
  pressure.lasting += kept;
  // ptxas keeps the epilogue's addresses through an outer loop, and spills the
  // sums of an asynchronous dot for them.
  if (dot.isAsync() && schedule.getNumRounds() > 1)
    pressure.lasting += results / 2;
  step += results - kept;
  for (auto [side, operand] : enumerate(dot.operands)) {
    if (!operand.isResident)
      (!dot.isPrefetched ? loaded
       : dot.steps > 1   ? pressure.inSteps
                         : pressure.lasting) +=
          getLoaded(dot, side, schedule.patch && side == 0, costs);
    else if ((isProducer || !isLooped) && !operand.staysInLds)
      (isLooped ? pressure.lasting : step) +=
          costs.resident * dot.getOperandRegisters(dot.own[side] * dot.k);
  }
  pressure.passing = std::max({pressure.passing, step, loaded});
  if (isa<rock::AttentionOp>(contraction.op))
    pressure.lasting += getAttentionState(schedule, dot, costs);
}

/// After the loops: the results of the leading dot, and the work on them.
static double getEpilogue(const Graph &graph, const WaveTile &dot,
                          const RegisterCosts &costs) {
  int64_t operations = 0;
  for (const Step &step : graph.steps)
    for (auto [dims, count] : step.arithmetic)
      operations += dims == dot.contraction->result ? count : 0;
  return costs.end + dot.getResults() * dot.slices +
         costs.endArithmetic *
             static_cast<double>(std::min<int64_t>(operations, 16)) *
             std::min(dot.getResults(), 64.0);
}

/// A tile that no dot holds is in registers about twice: as it was loaded, and
/// as it is worked on.
static double getStreamed(const Schedule &schedule, const Loop &loop) {
  int64_t largest = 0;
  for (const Step *step : loop.steps)
    if (!schedule.graph->leading ||
        (!step->followsContraction && step->reduced))
      largest = std::max(
          largest, schedule.getTileSize(step->dims | step->reduced, loop));
  return 2 * static_cast<double>(largest) /
         static_cast<double>(schedule.getNumThreads());
}

/// A stack of states, and their merge so far if one stack is not all.
static double getMerging(const Schedule &schedule) {
  if (!schedule.merge)
    return 0;
  int64_t states = 0;
  for (const Merge::Level &level : schedule.merge->levels)
    states = std::max(states, level.stack + (level.stack < level.fanIn));
  return static_cast<double>(states * schedule.merge->stateBytes) /
         static_cast<double>(4 * schedule.getNumThreads());
}

double pumice::estimateRegisters(const Schedule &schedule,
                                 const RegisterCosts &costs) {
  const Graph &graph = *schedule.graph;
  SmallVector<Pressure, 4> own(schedule.loops.size());
  SmallVector<double, 4> results(schedule.loops.size());
  double base = costs.straight, end = 0;
  for (const WaveTile &dot : schedule.waveTiles) {
    addDot(schedule, dot, costs, own[dot.loop]);
    results[dot.loop] += dot.getResults();
    if (dot.contraction != graph.getLeading())
      continue;
    if (dot.trips > 1)
      base = graph.getProducer() ? costs.chain : costs.loop;
    end = getEpilogue(graph, dot, costs);
  }

  // Children come after their parents. While one runs, it is taken that the
  // results of the one before it are still needed.
  double passing = 0;
  for (unsigned index = schedule.loops.size(); index-- > 0;) {
    const Loop &loop = schedule.loops[index];
    double inner = own[index].inSteps, before = 0;
    for (unsigned child : loop.children)
      inner = std::max(inner, own[child].lasting +
                                  std::exchange(before, results[child]));
    own[index].lasting += inner;
    passing =
        std::max({passing, own[index].passing, getStreamed(schedule, loop)});
  }
  return std::max(
      {base + own[0].lasting + passing, end, costs.end + getMerging(schedule)});
}
