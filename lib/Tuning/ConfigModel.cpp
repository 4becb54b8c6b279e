// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Tuning/ConfigModel.h"

#include "mlir/IR/TypeUtilities.h"

#include <set>

using namespace pumice;

/// Cycles from a request to its data, and for a barrier with the LDS read
/// behind it.
static constexpr double kMemoryLatency = 700, kBarrierCycles = 120;
/// Registers for addresses and temporaries.
static constexpr double kSpareRegisters = 22;

namespace {
/// What one workgroup asks of each unit, in cycles of the whole compute unit.
struct Demand {
  double matrix = 0, vector = 0, lds = 0, memory = 0;
  /// Waiting that only other workgroups can fill.
  double latency = 0;

  void add(const Demand &other, double times) {
    matrix += other.matrix * times;
    vector += other.vector * times;
    lds += other.lds * times;
    memory += other.memory * times;
    latency += other.latency * times;
  }

  /// The units overlap, but never perfectly.
  double getBusyCycles() const {
    double most = std::max({matrix, vector, lds, memory});
    return most + 0.15 * (matrix + vector + lds + memory - most);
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
  double getVectorCycles(double operations) const { return operations / 64; }
  Demand addContraction(const Contraction &contraction, const DotPlan &dot);

  const TilingPlan &plan;
  const Problem &problem;
  const Machine &machine;
  const Family &family;
  double waves, threads;
  double registers = kSpareRegisters, fragmentRegisters = 0, ldsBytes = 0;
};
} // namespace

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
      return spare > 1 && inner && (sides[side] & problem.m) ? spare * 1024
                                                             : spare;
    };
    unsigned side = getSpare(1) > getSpare(0);
    if (getSpare(side) > 1)
      own[side] /= 2;
  }

  Demand trip;
  double products = workers * ownBatch * own[0] * own[1] * depth;
  if (form)
    trip.matrix = products / (block * block * form->getExtent('k')) *
                  dot.instruction->cycles / 4;
  else
    trip.vector = getVectorCycles(products);
  registers += ownBatch * own[0] * own[1] / lanes;

  double copies = form && form->a.lanes.contains('-') ? 2 : 1;
  double slice = std::min(
      depth, form ? std::max<double>(form->getExtent('k'),
                                     16 / bytes * lanes / block / copies)
                  : 16 / bytes);
  auto getRegisters = [&](double elements) {
    return ownBatch * elements * bytes * copies / 4 / lanes;
  };
  double narrow = std::min(own[0], own[1]);
  fragmentRegisters =
      std::max(fragmentRegisters,
               getRegisters((narrow + std::min(std::max(own[0], own[1]),
                                               narrow + 2 * block)) *
                            slice));

  bool isLooped = plan.getNumTiles(depthDims) > 1;
  for (unsigned side = 0; side < 2; ++side) {
    double staged = batch * extents[side] * depth * bytes;
    // The rows of a chain stay in registers.
    if (inner && (sides[side] & problem.m || (side == 0 && !problem.m)) &&
        (&contraction != inner || !isLooped)) {
      registers +=
          getRegisters(own[side] * depth) * (&contraction == inner ? 1 : 0.5);
      continue;
    }
    trip.memory += staged / family.cacheBytesPerCycle;
    trip.lds += (staged + workers * ownBatch * own[side] * depth * bytes *
                              (form ? copies : 0.25)) /
                (family.ldsBanks * 4 * family.cusPerUnit);
    ldsBytes +=
        staged * (plan.config.numStages > 2 && (isLooped || inner) ? 2 : 1);
    if (isLooped || inner)
      registers += staged / 4 / threads;
  }
  trip.latency = kBarrierCycles * (plan.config.numStages > 2 ? 1 : 2);
  if (!inner || isLooped)
    trip.latency += plan.config.numStages < 2
                        ? kMemoryLatency
                        : std::max(0.0, kMemoryLatency - trip.getBusyCycles());
  return trip;
}

ConfigEstimate Model::run() {
  Demand loops;
  for (auto [contraction, dot] : zip(problem.contractions, plan.dots)) {
    Demand trip = addContraction(contraction, dot);
    if (isa<rock::AttentionOp>(contraction.op))
      trip.vector += getVectorCycles(8 * getTile(contraction.lhs) +
                                     getTile(contraction.result));
    VariableSet looped =
        (contraction.lhs | contraction.rhs) & ~problem.parallel;
    loops.add(trip, std::ceil(static_cast<double>(plan.getNumTiles(looped)) /
                              static_cast<double>(plan.depthShares)));
  }

  Demand ends;
  ends.latency = 2 * kMemoryLatency;
  for (Operation *op : problem.ops) {
    Value tensor =
        isa<rock::StoreOp>(op) ? op->getOperand(0) : op->getResult(0);
    VariableSet dims = rock::getVaryingDims(tensor);
    if (dims & ~problem.parallel)
      continue;
    ends.vector +=
        getVectorCycles(getTile(dims) * (op->getNumOperands() ? 1 : 0));
    if (isa<rock::StoreOp>(op))
      ends.memory += getTile(dims) *
                     getElementTypeOrSelf(tensor).getIntOrFloatBitWidth() / 8 /
                     family.cacheBytesPerCycle * (plan.accumulation ? 8 : 2);
  }
  if (problem.contractions.empty())
    registers += 2 * getTile(problem.parallel) / threads;

  ConfigEstimate estimate;
  estimate.registers = static_cast<int64_t>(registers + fragmentRegisters);
  estimate.ldsBytes = static_cast<int64_t>(ldsBytes);
  double wavesPerSimd = machine.target->getWavesPerSimd(
      std::min<int64_t>(estimate.registers, 1 << 16));
  estimate.fitsRegisters =
      estimate.registers <= family.maxRegisters && 4 * wavesPerSimd >= waves;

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
      double busy = demand.getBusyCycles();
      cycles += std::max(count * busy + demand.latency / (count * count),
                         busy + demand.latency);
    }
    return cycles;
  };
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

/// The sizes to try for an extent: up to the first that covers it.
static SmallVector<int64_t> getSizes(ArrayRef<int64_t> sizes, int64_t extent) {
  const int64_t *covering = llvm::lower_bound(sizes, extent);
  return {sizes.begin(), std::min(covering + 1, sizes.end())};
}

SmallVector<PerfConfig> pumice::rankConfigs(const Problem &problem,
                                            const Machine &machine) {
  static constexpr int64_t kTiles[] = {16, 32, 64, 96, 128, 160, 192, 224, 256};
  static constexpr int64_t kPowers[] = {16, 32, 64, 128, 256};
  static constexpr int64_t kDepthBytes[] = {32, 64, 128, 256, 512, 1024, 2048};
  const Contraction *main = problem.getMain(), *inner = problem.getInner();
  const Contraction *first = inner ? inner : main;
  int64_t depth = first ? problem.getExtent(first->getContracted()) : 1;
  int64_t bytes =
      first ? llvm::divideCeil(getElementTypeOrSelf(first->op->getOperand(0))
                                   .getIntOrFloatBitWidth(),
                               8)
            : 1;
  bool isMatrix = problem.suitsMatrixUnit();
  int64_t m = isMatrix ? problem.getExtent(problem.m)
                       : problem.getExtent(problem.parallel);
  int64_t n =
      !isMatrix ? 64
                : problem.getExtent(inner ? main->getContracted() : problem.n);

  SmallVector<std::pair<double, PerfConfig>, 0> ranked;
  PerfConfig config;
  config.isChained = inner;
  auto consider = [&] {
    ConfigEstimate estimate =
        estimateConfig(TilingPlan::get(problem, machine, config), machine);
    if (estimate.fitsRegisters &&
        estimate.ldsBytes <= machine.target->family.ldsBytes)
      ranked.emplace_back(estimate.cycles, config);
  };
  for (int64_t rows :
       getSizes(isMatrix && !inner ? ArrayRef(kTiles) : kPowers, m)) {
    for (int64_t columns :
         getSizes(isMatrix && !inner ? ArrayRef(kTiles) : kPowers, n)) {
      for (int64_t depthBytes : getSizes(kDepthBytes, depth * bytes)) {
        if ((rows + columns) * depthBytes > machine.target->family.ldsBytes &&
            !inner)
          break;
        for (int64_t waves : {4, 8, 2, 1}) {
          if (waves < 4 ? rows * columns > 64 * 64 * waves
                        : rows * columns * depthBytes < 4096 * waves)
            continue;
          std::tie(config.mPerBlock, config.nPerBlock, config.kPerBlock,
                   config.numWaves) =
              std::tuple(rows, columns, depthBytes / bytes, waves);
          for (config.numStages = 2; config.numStages <= 3; ++config.numStages)
            for (config.splitKFactor = 1;
                 config.splitKFactor <= (problem.sharedDepth ? 32 : 1);
                 config.splitKFactor *= 2)
              for (int64_t width : {0, 64})
                if (config.nPerBlockG1 = width;
                    !width || (inner && problem.getExtent(problem.n) > 128))
                  consider();
        }
      }
    }
  }
  llvm::stable_sort(ranked, llvm::less_first());
  SmallVector<PerfConfig> configs(make_second_range(ranked));
  if (configs.empty())
    configs.push_back({.isChained = inner != nullptr});
  return configs;
}

std::optional<PerfConfig> pumice::shrinkConfig(const TilingPlan &plan,
                                               bool lacksRegisters) {
  PerfConfig config = plan.config;
  if (config.numStages > 2 && !lacksRegisters) {
    config.numStages = 2;
    return config;
  }
  if (plan.problem->getInner() && !config.nPerBlockG1)
    config.nPerBlockG1 = std::min<int64_t>(
        llvm::PowerOf2Ceil(plan.problem->getExtent(plan.problem->n)), 256);

  // Depth costs the least to give up.
  int64_t *largest = nullptr;
  auto getSize = [&](const int64_t *field) {
    return *field * (field == &config.kPerBlock ? 4 : 1);
  };
  for (int64_t *field : {&config.kPerBlock, &config.nPerBlock,
                         &config.mPerBlock, &config.nPerBlockG1})
    if (*field > 16 && (!largest || getSize(field) > getSize(largest)))
      largest = field;
  if (largest)
    *largest = static_cast<int64_t>(llvm::PowerOf2Ceil(*largest)) / 2;
  else if (config.numStages > 1)
    config.numStages = 1;
  else if (config.numWaves > 4)
    config.numWaves /= 2;
  else
    return std::nullopt;
  return config;
}
