// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Estimates the registers, LDS and cycles of one tiling plan.

#include "pumice/Tuning/ConfigModel.h"

#include <numeric>

using namespace pumice;

/// Cycles from a request to its data, and for a barrier with the LDS read
/// behind it.
static constexpr double kMemoryLatency = 700, kBarrierCycles = 130;
/// Registers for addresses and temporaries.
static constexpr double kSpareRegisters = 24;
/// A spill costs far more than a tile that is one size too small.
static constexpr int64_t kRegisterMargin = 5;
/// Instructions of a thread beyond which LLVM gets slow.
static constexpr double kMaxInstructions = 6000;

namespace {
/// What one workgroup asks of each unit, in cycles of the whole compute unit.
struct Demand {
  double matrix = 0, vector = 0, lds = 0, memory = 0;
  /// What overlaps with nothing.
  double issue = 0;
  /// Waiting that only other workgroups can fill.
  double latency = 0;

  void add(const Demand &other, double times) {
    matrix += other.matrix * times;
    vector += other.vector * times;
    lds += other.lds * times;
    memory += other.memory * times;
    issue += other.issue * times;
    latency += other.latency * times;
  }

  /// The units overlap, but never perfectly, and least within a single wave.
  double getBusyCycles(double wavesPerSimd) const {
    double power = 1.2 + 0.8 * std::min(wavesPerSimd, 2.5), sum = 0;
    for (double cycles : {matrix, vector, lds, memory})
      sum += std::pow(cycles, power);
    return std::pow(sum, 1 / power) + issue;
  }
};

class Model {
public:
  Model(const TilingPlan &plan, const Machine &machine)
      : plan(plan), problem(*plan.problem), machine(machine),
        family(machine.target->family),
        waves(static_cast<double>(plan.config.numWaves)),
        threads(waves * family.waveSize) {}

  ConfigEstimate run();

private:
  double getTile(VariableSet dims) const {
    return static_cast<double>(plan.getTileSize(dims));
  }
  /// RDNA multiplies matrices in its vector unit.
  void addVectorWork(Demand &demand, double operations) const {
    (family.cusPerUnit > 1 ? demand.matrix : demand.vector) +=
        operations / (64 * family.cusPerUnit);
  }
  void addLoads(Demand &trip, const Contraction &contraction, unsigned side,
                double elements, bool isLooped);
  Demand addContraction(const Contraction &contraction, const DotPlan &dot);

  const TilingPlan &plan;
  const Problem &problem;
  const Machine &machine;
  const Family &family;
  double waves, threads;
  double registers = kSpareRegisters, fragmentRegisters = 0, ldsBytes = 0,
         endLdsBytes = 0;
  /// What comes before and after the loops.
  Demand ends;
};
} // namespace

/// The loads of `elements` of an operand.
void Model::addLoads(Demand &trip, const Contraction &contraction,
                     unsigned side, double elements, bool isLooped) {
  const OperandSource &source = contraction.sources[side];
  VariableSet depth = contraction.getContracted();
  bool isPatch = plan.patch && side == 0;
  double bytes = source.elementBits / 8.0, run = 1, width = 1;
  bool isRagged = false;
  for (const Axis &axis : plan.axes) {
    if (axis.group.set & (side ? contraction.rhs : contraction.lhs))
      isRagged |= axis.group.extent % axis.getStep() != 0;
    if (!(axis.group.set & source.contiguous))
      continue;
    int64_t tile = plan.patch && (axis.group.set & depth) && axis.tile < 8
                       ? plan.getTileSize(depth)
                       : axis.getStep();
    run = static_cast<double>(std::min(tile, source.run));
    if (isPatch || !(source.masked & source.contiguous))
      width = static_cast<double>(std::gcd(tile & -tile, source.run));
  }
  // A thread has only its share of the power of two.
  auto whole = static_cast<int64_t>(elements);
  double share = std::max(static_cast<double>(whole & -whole) / threads, 1.0);
  bool isTransposed = !(source.contiguous & depth);
  width = std::min(
      {width, 16 / bytes,
       isTransposed ? std::max(share / 4, std::min(share, 2.0)) : share});

  double loads = std::max(elements / width, threads);
  double lines = elements * bytes / std::min(run * bytes, 128.0);
  trip.memory +=
      std::max({elements * bytes, lines * 48}) / family.cacheBytesPerCycle +
      std::max(loads / 16, lines) / 2;
  // Each request also costs its wave an issue slot and some scalar arithmetic.
  trip.issue += loads / 32;
  // Hardware serves narrow requests far below its full rate.
  if (width * bytes < 8)
    trip.issue += loads / 32;
  bool isGathered = !isPatch && (source.masked & depth);
  double perLoad =
      1 + (isGathered ? (source.contiguous & depth) && width > 1 ? 5 : 12 : 0);
  addVectorWork(trip, loads * perLoad + (isTransposed ? elements / 2 : 0));
  if (isTransposed || width * bytes < 4)
    trip.lds += elements / std::min(share, 8.0) / 32;
  if (!isLooped)
    return;
  bool isPrefetched = plan.config.numStages > 1;
  double addresses = isRagged || isPatch ? 0.5 : 0;
  if (isGathered)
    addresses = isPrefetched ? 5 : 2;
  double held =
      loads / threads *
      (std::max(width * bytes / 4, 1.0) + addresses +
       static_cast<double>(std::max<int64_t>(source.numLoads - 1, 0)));
  // Only a prefetch is still in registers when the fragments are read.
  if (isPrefetched)
    registers += held;
  else
    fragmentRegisters = std::max(fragmentRegisters, held);
}

/// One trip of a contraction.
Demand Model::addContraction(const Contraction &contraction,
                             const DotPlan &dot) {
  const Contraction *inner = problem.getInner();
  VariableSet depthDims = contraction.getContracted();
  double spread = 1;
  for (const Axis &axis : plan.axes)
    if (axis.group.set & depthDims)
      spread *= static_cast<double>(axis.spread);
  double batch = getTile(contraction.getBatch()) * spread,
         depth = getTile(depthDims) / spread;
  std::array<VariableSet, 2> sides = {contraction.lhs & ~contraction.rhs,
                                      contraction.rhs & ~contraction.lhs};
  std::array<double, 2> extents = {getTile(sides[0]), getTile(sides[1])};
  double bytes = dot.lhsType.getIntOrFloatBitWidth() / 8.0;

  // Deal out the waves, or the threads, as the layouts will.
  const MatrixForm *form = dot.instruction ? dot.instruction->form : nullptr;
  double block = form ? form->getExtent('m') : 1,
         workers = form ? waves : threads;
  double lanes = form ? family.waveSize : 1;
  std::array<double, 2> own = {std::max(extents[0], block),
                               std::max(extents[1], block)};
  double ownBatch = std::max(batch / workers, 1.0);
  for (double left = workers / std::min(batch, workers); left > 1; left /= 2) {
    auto getSpare = [&](unsigned side) {
      auto extent = static_cast<int64_t>(own[side]);
      double spare = static_cast<double>(extent & -extent) / block;
      return spare > 1 && inner && form && (sides[side] & problem.m)
                 ? spare * 1024
                 : spare;
    };
    unsigned side = getSpare(1) > getSpare(0);
    if (getSpare(side) > 1)
      own[side] /= 2;
  }

  Demand trip;
  double products = workers * ownBatch * own[0] * own[1] * depth;
  if (form) {
    double instructions = products / (block * block * form->getExtent('k'));
    trip.matrix = instructions * dot.instruction->cycles / 4;
    trip.vector = family.cusPerUnit > 1 ? 0 : instructions;
  } else {
    addVectorWork(trip, products);
  }
  registers += ownBatch * own[0] * own[1] / lanes;
  // Partial sums meet in LDS at the end.
  if (spread > 1) {
    double partialBytes = 4 * spread * getTile(contraction.result);
    endLdsBytes = std::max(endLdsBytes, partialBytes);
    ends.lds += partialBytes * (1 + spread) / (family.ldsBanks * 4);
    ends.latency += 2 * kBarrierCycles;
    registers += spread * own[0] * own[1] / lanes;
  }

  double copies = form && form->a.lanes.contains('-') ? 2 : 1;
  double slice = std::min(
      depth, form ? std::max<double>(form->getExtent('k'),
                                     16 / bytes * lanes / block / copies)
                  : 16 / bytes);
  auto getRegisters = [&](double elements) {
    return ownBatch * elements * bytes * copies / 4 / lanes;
  };
  double narrow = std::min(own[0], own[1]);
  // One operand's slice stays, and the other streams past it, read well ahead.
  double streamed = form ? 3 * block : 2 * std::max(own[0], own[1]);
  if (form && family.cusPerUnit == 1)
    streamed = block * std::max(3.0, 1 + 160 / (narrow / block * slice /
                                                form->getExtent('k') *
                                                dot.instruction->cycles));
  fragmentRegisters = std::max(
      fragmentRegisters,
      getRegisters(
          (inner ? streamed : narrow * (copies > 1 ? 1 : 1.75) + streamed) *
          slice));

  bool isLooped = plan.getNumTiles(depthDims) > 1;
  for (unsigned side = 0; side < 2; ++side) {
    double elements =
        plan.patch && side == 0
            ? static_cast<double>(plan.patch->numPixels * plan.axes.back().tile)
            : batch * extents[side] * depth;
    double staged = elements * bytes;
    // The rows of a chain stay in registers.
    if (inner && (sides[side] & problem.m || (side == 0 && !problem.m)) &&
        (&contraction != inner || !isLooped)) {
      registers +=
          getRegisters(own[side] * depth) * (&contraction == inner ? 1 : 0.5);
      continue;
    }
    addLoads(trip, contraction, side, elements, isLooped || inner);
    // The windows of a patch conflict unless a wave's pixels lie in one row.
    if (plan.patch && side == 0 &&
        plan.axes[plan.patch->sides.back().axis].tile % 16)
      trip.lds +=
          3 * workers * own[side] * depth * bytes / (family.ldsBanks * 4);
    trip.lds += (staged + workers * ownBatch * own[side] * depth * bytes *
                              (form ? copies : 0.25)) /
                (family.ldsBanks * 4 * family.cusPerUnit);
    ldsBytes +=
        staged * (plan.config.numStages > 2 && (isLooped || inner) ? 2 : 1);
  }
  addVectorWork(
      trip, threads * ((inner ? 20 : 6) + (plan.config.numStages > 2 ? 8 : 0)));
  // With one buffer, the writes wait for all reads and hold up the next ones.
  trip.latency = plan.config.numStages > 2
                     ? kBarrierCycles
                     : 1.6 * kBarrierCycles + trip.lds / 16;
  if (!inner && copies > 1 && depth > 2 * slice)
    registers += 8;
  if (!inner && copies == 1)
    registers +=
        (plan.config.numStages < 3 ? 8 : 0) + (family.cusPerUnit > 1 ? 14 : 0);
  if (!inner || isLooped)
    trip.latency += plan.config.numStages < 2
                        ? kMemoryLatency
                        : std::max(0.0, kMemoryLatency - trip.getBusyCycles(2));
  return trip;
}

ConfigEstimate Model::run() {
  Demand loops;
  ends.latency = 2 * kMemoryLatency;
  for (auto [contraction, dot] : zip(problem.contractions, plan.dots)) {
    Demand trip = addContraction(contraction, dot);
    if (isa<rock::AttentionOp>(contraction.op)) {
      addVectorWork(trip,
                    (family.cusPerUnit > 1 ? 5 : 8) * getTile(contraction.lhs));
      // Waves that share rows also hold what they trade through LDS.
      registers += getTile(problem.m) < 16 * waves ? 56 : 16;
    }
    // Nothing hides the first trip's loads, and the last trip stores for
    // nothing.
    ends.memory += 1.5 * trip.memory;
    ends.lds += trip.lds;
    VariableSet looped =
        (contraction.lhs | contraction.rhs) & ~problem.parallel;
    loops.add(trip, std::ceil(static_cast<double>(plan.getNumTiles(looped)) /
                              static_cast<double>(plan.depthShares)));
  }

  double instructions = 0;
  for (auto [dims, count] : problem.arithmetic) {
    double operations = getTile(dims) * static_cast<double>(count);
    instructions += operations / threads;
    if (dims & ~problem.parallel)
      addVectorWork(loops, operations *
                               static_cast<double>(
                                   plan.getNumTiles(dims & ~problem.parallel) /
                                   plan.depthShares));
    else
      addVectorWork(ends, operations);
  }
  for (rock::StoreOp store : problem.stores)
    ends.memory += getTile(rock::getVaryingDims(store.getValue())) *
                   store.getValue().getType().getElementTypeBitWidth() / 8 /
                   family.cacheBytesPerCycle *
                   (plan.depthShares > 1 ? 16 : 1.5);
  if (problem.contractions.empty())
    registers += 2 * getTile(problem.parallel) / threads;

  ldsBytes = std::max(ldsBytes, endLdsBytes);
  ConfigEstimate estimate;
  estimate.registers = static_cast<int64_t>(registers + fragmentRegisters);
  estimate.ldsBytes = static_cast<int64_t>(ldsBytes);
  double wavesPerSimd = machine.target->getWavesPerSimd(
      std::min<int64_t>(estimate.registers, 1 << 16));
  estimate.fitsRegisters =
      estimate.registers <= family.maxRegisters - kRegisterMargin &&
      4 * wavesPerSimd >= waves && instructions <= kMaxInstructions;

  double units = std::max<double>(
      static_cast<double>(machine.numCUs / family.cusPerUnit), 1);
  double perUnit = std::ceil(static_cast<double>(plan.getGridSize()) / units);
  double resident = std::clamp(
      std::floor(std::min(4 * wavesPerSimd / waves,
                          family.unitLdsBytes / std::max(ldsBytes, 1.0))),
      1.0, perUnit);
  auto getRoundCycles = [&](double count) {
    // Too few waves leave SIMDs idle.
    double filled = std::min(count * waves / 4, 1.0);
    double cycles = 0;
    for (Demand demand : {loops, ends}) {
      demand.matrix /= filled;
      demand.vector /= filled;
      double busy = demand.getBusyCycles(count * waves / 4);
      cycles += std::max(count * busy + demand.latency / (count * count),
                         busy + demand.latency);
    }
    return cycles;
  };
  // Workgroups of unequal length fill each other's gaps, but none ends before
  // the longest.
  if (problem.hasUnequalRows) {
    double load =
        static_cast<double>(plan.getGridSize()) / units *
        (0.5 + 0.5 / static_cast<double>(plan.getNumTiles(problem.m)));
    estimate.cycles = std::max(std::max(load / resident + 0.2, 0.85) *
                                   getRoundCycles(resident),
                               getRoundCycles(1));
    return estimate;
  }
  double rest = std::fmod(perUnit, resident);
  estimate.cycles =
      (std::floor(perUnit / resident) * getRoundCycles(resident) +
       (rest > 0 ? getRoundCycles(rest) : 0)) *
      static_cast<double>(plan.getNumTiles(problem.parallel & ~plan.gridDims));
  return estimate;
}

ConfigEstimate pumice::estimateConfig(const TilingPlan &plan,
                                      const Machine &machine) {
  return Model(plan, machine).run();
}
