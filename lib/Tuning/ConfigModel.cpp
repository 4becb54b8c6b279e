// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Estimates the time of one tiling plan.
//
// A trip of the loop asks for time on the matrix unit, the vector unit, LDS and
// the cache. These overlap imperfectly, so they add as a norm whose power grows
// with the waves that can take turns. A workgroup alone also waits for barriers
// and memory, which other workgroups on its compute unit can fill. The grid
// then takes some rounds of as many workgroups as registers and LDS admit,
// unless the power limit or main memory allows less.

#include "pumice/Tuning/ConfigModel.h"

#include "Shares.h"

#include <numeric>

using namespace pumice;

/// Instructions of a thread beyond which LLVM gets slow.
static constexpr double kMaxInstructions = 6000;
/// How far the estimate of registers is often off.
static constexpr double kRegisterDoubt = 8;

/// Single precision is ample, and much quicker.
static double raise(double base, double power) {
  return base > 0
             ? std::pow(static_cast<float>(base), static_cast<float>(power))
             : 0;
}

/// Between the sum of `terms`, at a power of 1, and the greatest of them. A
/// negative term takes its part away.
static double getNorm(std::initializer_list<double> terms, double power) {
  double greatest = std::max(terms), sum = 0;
  if (greatest == 0)
    return 0;
  for (double term : terms)
    sum += std::copysign(raise(std::abs(term) / greatest, power), term);
  return greatest * raise(sum, 1 / power);
}

namespace {
/// What a workgroup asks for.
struct Demand {
  /// Of one wave: cycles in the matrix unit, matrix and vector instructions,
  /// and the cycles in which it issues its accesses.
  double matrix = 0, multiplications = 0, vector = 0, accesses = 0;
  /// Cycles of LDS and of the cache's requests.
  double lds = 0, requests = 0;
  /// Bytes that pass the cache: for certain, and if it cannot keep lines that
  /// one trip uses only in part.
  double bytes = 0, spareBytes = 0;
  /// Waiting that only other workgroups can fill.
  double latency = 0;
  /// The time that it takes if each prefetch must return within its trip. Loops
  /// that run side by side do not add to it.
  double least = 0;

  void add(const Demand &other, double times) {
    for (double Demand::*field :
         {&Demand::matrix, &Demand::multiplications, &Demand::vector,
          &Demand::accesses, &Demand::lds, &Demand::requests, &Demand::bytes,
          &Demand::spareBytes, &Demand::latency})
      this->*field += other.*field * times;
  }
};

class Model {
public:
  Model(const TilingPlan &plan, const Machine &machine, const CycleCosts &costs)
      : plan(plan), problem(*plan.problem), machine(machine),
        family(machine.target->family), costs(costs),
        waves(static_cast<double>(plan.config.numWaves)),
        threads(waves * family.waveSize) {}

  ConfigEstimate run();

private:
  double getTile(VariableSet dims) const {
    return static_cast<double>(plan.getTileSize(dims));
  }
  double getLdsCycles(double bytes) const {
    return bytes / (family.ldsBanks * 4);
  }
  bool sharesRows(const ContractionShare &share) const {
    return getTile(problem.m) < share.block * waves;
  }
  double getLdsBytes(ArrayRef<ContractionShare> shares) const;
  Demand getLoads(const OperandShare &operand) const;
  void addContraction(const ContractionShare &share);
  void addArithmetic();

  double getIssueCycles(const Demand &demand) const {
    return demand.vector * costs.vectorIssue + demand.accesses;
  }
  double getMemoryCycles(const Demand &demand, double count) const;
  double getBusyCycles(const Demand &demand, double count, double power,
                       double issue = 0) const;
  double getCycles(const Demand &demand, double count) const;
  double getGridCycles(double resident) const;
  double getLaunchCycles(double inGrid) const;

  const TilingPlan &plan;
  const Problem &problem;
  const Machine &machine;
  const Family &family;
  const CycleCosts &costs;
  double waves, threads;
  /// The loops, and what comes before and after them.
  Demand loops, ends;
  /// The bytes of the lines that one trip touches.
  double footprint = 0;
  /// The instructions in the code of the loops.
  double code = 0;
};
} // namespace

//===----------------------------------------------------------------------===//
// The work
//===----------------------------------------------------------------------===//

double Model::getLdsBytes(ArrayRef<ContractionShare> shares) const {
  constexpr double kPlanePadding = 64, kRowStateBytes = 256;
  // Pipelined buffers last through the loop, and the others take turns.
  double lasting = 0, passing = 0, outside = 0;
  for (const ContractionShare &share : shares) {
    bool isInner = share.contraction == problem.getInner();
    double staged = plan.patch && plan.patch->isPadded
                        ? kPlanePadding * share.operands[0].buffers
                        : 0;
    for (const OperandShare &operand : share.operands) {
      double bytes = operand.isDirect ? 0 : operand.elements * share.bytes;
      if (!operand.isResident)
        staged += bytes * operand.buffers;
      else if (isInner)
        outside = bytes;
    }
    if (share.isPrefetched)
      lasting += staged;
    else
      passing = std::max(passing, staged);
    // Waves trade the scores of rows that they share, and partial sums.
    double results = getTile(share.contraction->result);
    if (isInner && sharesRows(share))
      passing = std::max(passing, 2 * results + kRowStateBytes);
    if (share.spread > 1)
      outside = 4 * share.spread * results;
  }
  return std::max(lasting + passing, outside);
}

Demand Model::getLoads(const OperandShare &operand) const {
  Demand loads;
  loads.vector =
      operand.loads *
          (costs.load +
           operand.isGathered *
               (operand.loadBytes > 4 ? costs.gather : costs.gatherSingly) +
           operand.divisions * costs.division) +
      (operand.isShuffled || operand.interleaved > 1) * costs.shuffle *
          operand.elements / threads;
  loads.accesses = operand.loads * costs.loadIssue;
  loads.requests = std::max(
      {operand.loads * threads / 16,
       std::min(operand.loads * threads,
                operand.footprint.lineBytes / kLineBytes *
                    (1 + costs.interleaving * (operand.interleaved - 1))),
       operand.loads * threads * operand.loadBytes / (64 * family.cusPerUnit)});
  loads.bytes = operand.footprint.bytes;
  loads.spareBytes = operand.footprint.lineBytes - operand.footprint.bytes;
  return loads;
}

void Model::addContraction(const ContractionShare &share) {
  bool hasTwoBuffers = share.isPrefetched && plan.config.numStages > 2;
  Demand feed, trip;
  bool isStaged = false;
  if (share.instruction) {
    trip.multiplications = share.getMultiplications();
    trip.matrix =
        trip.multiplications * (share.instruction->cycles + costs.matrixGap);
  } else {
    trip.vector = share.getResults() * share.depth;
  }

  for (auto [side, operand] : enumerate(share.operands)) {
    double registers = share.getOperandRegisters(share.own[side] * share.depth);
    if (operand.isResident) {
      if (share.contraction == problem.getInner())
        ends.add(getLoads(operand), 1);
      else
        trip.vector += registers * (share.copies - 1) * costs.copy;
      continue;
    }
    feed.add(getLoads(operand), 1);
    footprint += operand.footprint.lineBytes;
    if (operand.isGathered) {
      trip.latency += costs.gatherWait;
      ends.vector += costs.startGather * std::min(operand.loads, 8.0);
    }
    if (operand.isDirect) {
      // Each row of a fragment is in another line, and reaches into a second if
      // taps take turns in it.
      double requests = operand.loads * waves * share.block *
                        (operand.interleaved > 1 ? 2 : 1);
      feed.requests += costs.direct * requests;
      trip.vector += share.isPrefetched * costs.directCopy * registers;
      // They are asked for late in a trip, once their registers are free.
      trip.latency += costs.directWait + costs.directQueue * requests;
      continue;
    }
    isStaged = true;
    feed.accesses += operand.writes * costs.ldsIssue;
    double written = getLdsCycles(
        std::max(operand.elements * share.bytes, operand.writes * threads * 4));
    // Threads that multiply on their own often read the same elements.
    double read =
        getLdsCycles(registers * 4 * threads * (share.instruction ? 1 : 0.25));
    if (plan.patch && side == 0) {
      written *= 1 + costs.conflict *
                         static_cast<double>(plan.patch->writersPerBank - 1);
      // The lanes' pixels lie in one row, or in rows that must share the banks.
      const Patch::Side &row = plan.patch->sides.back();
      int64_t inRow = std::gcd(plan.axes[row.axis].tile, Patch::kReaders);
      if (inRow < Patch::kReaders &&
          (row.window->stride > 1 || row.extent % (2 * inRow) != inRow))
        read *= 1 + std::max(costs.conflict, 1.0);
      else if (std::fmod(static_cast<double>(plan.axes[row.axis].tile),
                         share.block) != 0 &&
               share.block > Patch::kReaders)
        read *= 1 + costs.wideConflict;
    }
    feed.lds += written;
    trip.lds += read;
    trip.accesses +=
        registers / (operand.isReadTransposed ? 2 : 4) * costs.ldsIssue;
  }
  trip.vector += costs.trip + hasTwoBuffers * costs.secondBuffer;
  if (isStaged && hasTwoBuffers) {
    trip.latency += costs.barrier;
  } else if (isStaged) {
    // The last multiplications of a trip go beside the writes.
    double writing = costs.writeWait * feed.lds / family.cusPerUnit;
    double beside = share.isPrefetched * costs.writeShadow * trip.matrix *
                    std::ceil(waves / 4);
    trip.latency +=
        costs.singleBarrier + writing * writing / (writing + beside);
  }
  if (share.isPrefetched) {
    // Nothing hides the first trip's loads, and the last stores for nothing.
    ends.add(feed, 1);
    double tripsAhead = std::max(std::min(share.operands[0].isResident
                                              ? INFINITY
                                              : share.operands[0].buffers,
                                          share.operands[1].buffers) -
                                     1,
                                 1.0);
    loops.least =
        std::max(loops.least, share.trips * costs.prefetch / tripsAhead);
  } else {
    trip.latency += costs.memory + costs.loadWait * getMemoryCycles(feed, 1);
  }
  ends.vector += costs.startLoad * feed.accesses / costs.loadIssue;

  if (isa<rock::AttentionOp>(share.contraction->op)) {
    trip.vector += costs.score * getTile(share.contraction->lhs) / threads +
                   costs.row * share.own[0] / share.block;
    if (sharesRows(share))
      trip.latency += costs.sharedRows;
  }
  // Partial sums meet in LDS at the end.
  if (share.spread > 1) {
    ends.lds += getLdsCycles(4 * share.spread * (1 + share.spread) *
                             getTile(share.contraction->result));
    ends.latency += 2 * costs.barrier;
  }
  trip.add(feed, 1);
  loops.add(trip, share.trips);
  code += trip.vector + trip.multiplications + trip.accesses / costs.ldsIssue;
}

void Model::addArithmetic() {
  const Contraction *main = problem.getMain();
  for (auto [dims, count] : problem.arithmetic) {
    double each = getTile(dims) * static_cast<double>(count) / threads;
    if (!(dims & ~problem.parallel))
      ends.vector += each * costs.epilogue;
    else
      loops.vector +=
          each *
          (problem.getInner() && dims == main->lhs ? costs.scoreOperation
                                                   : costs.fused) *
          static_cast<double>(llvm::divideCeilSigned(
              plan.getNumTiles((main ? dims | main->getContracted() : dims) &
                               ~problem.parallel),
              plan.depthShares));
  }
  const MatrixInstruction *last = main ? plan.dots.back().instruction : nullptr;
  constexpr double kAtomicCost = 16;
  double factor = plan.depthShares > 1                      ? kAtomicCost
                  : last && last->form->getExtent('m') > 16 ? costs.wideStore
                                                            : costs.store;
  for (rock::StoreOp store : problem.stores)
    ends.bytes += getTile(rock::getVaryingDims(store.getValue())) * factor *
                  store.getValue().getType().getElementTypeBitWidth() / 8;
  Footprint output = Footprint::get(plan, problem.output);
  ends.bytes += costs.partialStore * (output.lineBytes - output.bytes);
  ends.vector += costs.start;
  ends.latency += costs.launch;
}

//===----------------------------------------------------------------------===//
// The time
//===----------------------------------------------------------------------===//

/// Of `count` workgroups in the caches of one compute unit.
double Model::getMemoryCycles(const Demand &demand, double count) const {
  double units = family.cusPerUnit;
  double crowding = count * footprint / (units * costs.cacheBytes);
  double evicted = 1 - 1 / (1 + crowding * crowding * crowding);
  return count *
         std::max(costs.request * demand.requests / units,
                  costs.miss * (demand.bytes + evicted * demand.spareBytes) /
                      family.cacheBytesPerCycle);
}

double Model::getBusyCycles(const Demand &demand, double count, double power,
                            double issue) const {
  double perSimd = std::ceil(count * waves / 4);
  // RDNA multiplies matrices in its vector unit.
  bool isShared = family.cusPerUnit > 1;
  double exposed = problem.getInner()
                       ? costs.exposedIssue * perSimd * getIssueCycles(demand)
                       : 0;
  return exposed +
         getNorm({perSimd * (demand.matrix + isShared * demand.vector),
                  isShared ? 0
                           : perSimd * family.waveSize / 16 *
                                 (demand.vector + demand.multiplications),
                  count * costs.lds * demand.lds / family.cusPerUnit,
                  getMemoryCycles(demand, count), issue},
                 power);
}

/// For `count` workgroups side by side.
double Model::getCycles(const Demand &demand, double count) const {
  double power = (&demand == &ends     ? costs.inEnds
                  : problem.getInner() ? costs.inChain
                                       : costs.inWave) +
                 (waves > 4) * costs.perWave;
  double alone =
      getBusyCycles(demand, 1, power, getIssueCycles(demand)) + demand.latency;
  alone = getNorm({alone, demand.least}, costs.amongGroups);
  if (count == 1)
    return alone;
  double one = std::min(getBusyCycles(demand, 1, costs.amongGroups), alone);
  double all = getBusyCycles(demand, count, costs.amongGroups);
  return getNorm({all, alone, -one}, costs.hiding);
}

/// With room for `resident` workgroups on each compute unit.
double Model::getGridCycles(double resident) const {
  auto units = static_cast<double>(machine.getNumUnits());
  double load = static_cast<double>(plan.getGridSize()) / units;
  double perUnit = std::ceil(load);
  resident = std::min(resident, perUnit);
  auto getExposed = [&](double count, double share) {
    return getCycles(ends, count) * (count > 1 ? share : 1);
  };
  double inLoops = getCycles(loops, resident);

  // The longest workgroups start first, and the short ones fill the gaps.
  if (problem.hasUnequalRows) {
    double steps = static_cast<double>(
        std::min(plan.getNumTiles(problem.m),
                 plan.getNumTiles(problem.getMain()->getContracted())));
    double average =
        (0.5 + 0.5 / steps) * inLoops + getExposed(resident, costs.earlierEnds);
    // The companions of the longest are each a little shorter, and leave it.
    double longest = getExposed(resident, costs.lastEnds), left = 1;
    for (int count = 1; count < resident; ++count, left -= 1 / load)
      longest += getCycles(loops, count) / load;
    return std::max(longest + left * inLoops,
                    (load / resident + costs.imbalance) * average);
  }

  double earlier = std::ceil(perUnit / resident) - 1;
  double last = perUnit - earlier * resident;
  double cycles = (last == resident ? inLoops : getCycles(loops, last)) +
                  getExposed(last, costs.lastEnds);
  if (earlier > 0)
    cycles += earlier * (inLoops + getExposed(resident, costs.earlierEnds));
  return cycles * static_cast<double>(
                      plan.getNumTiles(problem.parallel & ~plan.gridDims));
}

double Model::getLaunchCycles(double inGrid) const {
  auto units = static_cast<double>(machine.getNumUnits());
  Demand all = ends;
  all.add(loops, problem.hasUnequalRows ? 0.5 : 1);
  const MatrixInstruction *last =
      plan.dots.empty() ? nullptr : plan.dots.back().instruction;
  bool isWide = last && last->form->getExtent('m') > 16;
  double energy =
      waves * (all.matrix * (isWide ? costs.wideEnergy : costs.matrixEnergy) +
               all.vector * costs.vectorEnergy) +
      all.lds * costs.ldsEnergy + all.bytes * costs.byteEnergy;
  auto tiles = static_cast<double>(
      plan.getGridSize() * plan.getNumTiles(problem.parallel & ~plan.gridDims));

  double bytes = 0;
  auto kernel = problem.stores.front()->getParentOfType<func::FuncOp>();
  for (Type type : kernel.getArgumentTypes())
    if (auto buffer = dyn_cast<MemRefType>(type))
      bytes += static_cast<double>(buffer.getNumElements()) *
               buffer.getElementTypeBitWidth() / 8;
  return costs.kernel + costs.fetch * (code + ends.vector) +
         (plan.depthShares > 1) * costs.prefill +
         getNorm(
             {inGrid, energy * tiles / units, costs.memoryByte * bytes / units},
             costs.amongLimits);
}

ConfigEstimate Model::run() {
  SmallVector<ContractionShare, 2> shares;
  for (unsigned index = 0; index < plan.dots.size(); ++index)
    shares.push_back(ContractionShare::get(plan, family, index));
  double registers = std::min(estimateRegisters(plan, family, shares), 0x1p16);
  double ldsBytes = getLdsBytes(shares), instructions = 0;
  for (auto [dims, count] : problem.arithmetic)
    instructions += getTile(dims) * static_cast<double>(count) / threads;
  auto getResident = [&](double registers) {
    auto charged = static_cast<unsigned>(
        std::clamp<double>(registers, 1, family.maxRegisters));
    return std::floor(4 * machine.target->getWavesPerSimd(charged) / waves);
  };

  ConfigEstimate estimate{static_cast<int64_t>(registers),
                          static_cast<int64_t>(ldsBytes), INFINITY};
  // A config that is given has the benefit of the doubt. The ranking puts it
  // last.
  estimate.fitsRegisters =
      registers <= family.maxRegisters + 2 * kRegisterDoubt &&
      getResident(registers + kRegisterDoubt) >= 1 &&
      instructions <= kMaxInstructions;
  for (const ContractionShare &share : shares)
    for (const OperandShare &operand : share.operands)
      estimate.copies |= operand.isCopied && !operand.isResident;
  if (!estimate.fitsRegisters || ldsBytes > family.ldsBytes)
    return estimate;

  for (const ContractionShare &share : shares)
    addContraction(share);
  addArithmetic();
  double byLds = std::floor(family.unitLdsBytes / std::max(ldsBytes, 1.0));
  double most = std::min(byLds, getResident(registers - kRegisterDoubt));
  double least = std::min(byLds, getResident(registers + kRegisterDoubt));
  estimate.cycles = getLaunchCycles(
      most == least ? getGridCycles(most)
                    : (getGridCycles(most) + getGridCycles(least)) / 2);
  // A spill costs far more than a tile that is one size too small.
  double risk = (registers - family.maxRegisters) / (3 * kRegisterDoubt) + 1;
  estimate.cycles *= 1 + (risk > 0 ? 0.3 * risk * risk : 0);
  return estimate;
}

ConfigEstimate pumice::estimateConfig(const TilingPlan &plan,
                                      const Machine &machine,
                                      const CycleCosts &costs) {
  return Model(plan, machine, costs).run();
}
