// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Estimates the time of a schedule.
//
// A trip of the loop asks for time on the matrix unit, the vector unit, LDS and
// the cache. These overlap imperfectly, so they add as a norm whose power grows
// with the waves that can take turns. A workgroup alone also waits for barriers
// and memory, which other workgroups on its compute unit can fill. The grid
// then takes some rounds of as many workgroups as registers and LDS admit,
// unless the power limit or main memory allows less.

#include "pumice/Schedule/Estimate.h"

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
  Model(const Schedule &schedule, const CycleCosts &costs)
      : schedule(schedule), graph(*schedule.graph), machine(*schedule.machine),
        family(schedule.getFamily()), costs(costs),
        waves(static_cast<double>(schedule.config.numWaves)),
        threads(waves * family.waveSize) {}

  Estimate run();

private:
  double getTile(VariableSet dims) const {
    return static_cast<double>(schedule.getTileSize(dims));
  }
  double getLdsCycles(double bytes) const {
    return bytes / (family.ldsBanks * 4);
  }
  Demand getLoads(const OperandTile &operand) const;
  Demand getProduced(const OperandTile &operand) const;
  void addContraction(const WaveTile &dot);
  void addStream(const Loop &loop, Demand &demand);
  double countArithmetic() const;
  void addArithmetic();
  void addStores();
  void addArrival();

  double getIssueCycles(const Demand &demand) const {
    return demand.vector * costs.vectorIssue + demand.accesses;
  }
  double getMemoryCycles(const Demand &demand, double count) const;
  double getBusyCycles(const Demand &demand, double count, double power,
                       double issue = 0) const;
  double getCycles(const Demand &demand, double count) const;
  double getGridCycles(double resident, int64_t workgroups,
                       const Demand &loops) const;
  double getGridCycles(double resident) const;
  double getMergeCycles() const;
  Estimate::Terms getTerms(double inGrid, double resident) const;

  const Schedule &schedule;
  const Graph &graph;
  const Machine &machine;
  const Family &family;
  const CycleCosts &costs;
  double waves, threads;
  bool isPingPong = any_of(schedule.loops, std::mem_fn(&Loop::isPingPong));
  bool isAsync = any_of(schedule.waveTiles, std::mem_fn(&WaveTile::isAsync));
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

Demand Model::getLoads(const OperandTile &operand) const {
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

/// The producers' own instructions go beside the consumers' dots.
Demand Model::getProduced(const OperandTile &operand) const {
  Demand copies = getLoads(operand);
  copies.accesses = 0;
  copies.vector *= costs.producedVector;
  if (operand.isBox) {
    copies.vector = 0;
    copies.requests =
        costs.boxRequest * operand.footprint.lineBytes / kLineBytes;
  }
  copies.bytes *= costs.producedByte;
  return copies;
}

void Model::addContraction(const WaveTile &dot) {
  bool hasTwoBuffers = dot.isPrefetched && schedule.config.numStages > 2;
  Demand fetch, trip;
  bool isStaged = false;
  if (dot.isAsync()) {
    trip.matrix =
        dot.getMultiplications() * dot.instruction->cycles * costs.asyncMatrix;
    // Each instruction reads both its operands, those of a whole group.
    double perProduct =
        1 / static_cast<double>(dot.instruction->getColumns()) +
        dot.operands[dot.dealtSide].staysInLds / dot.getInstructionRows();
    trip.lds = costs.asyncRead *
               getLdsCycles(waves * dot.batch * dot.own[0] * dot.own[1] *
                            dot.k * dot.bytes * perProduct);
    trip.latency += schedule.roles ? costs.channel : costs.asyncWait;
  } else if (dot.instruction) {
    trip.multiplications = dot.getMultiplications();
    trip.matrix =
        trip.multiplications * (dot.instruction->cycles + costs.matrixGap);
  } else {
    trip.vector = costs.multiplyAdd * dot.getResults() * dot.k;
  }

  for (auto [side, operand] : enumerate(dot.operands)) {
    double registers =
        dot.getOperandRegisters(dot.own[side] * dot.k) / operand.reuse;
    if (operand.isResident && dot.steps > 1) {
      trip.vector += costs.handOver * operand.elements / threads;
      trip.lds +=
          getLdsCycles(operand.elements * dot.bytes + registers * 4 * threads);
      trip.accesses += registers / 4 * costs.ldsIssue;
      trip.latency += costs.stepWait;
      continue;
    }
    if (operand.isResident) {
      if (!dot.contraction->producers[side])
        ends.add(getLoads(operand), 1);
      else
        trip.vector += registers * (dot.copies - 1) * costs.copy;
      continue;
    }
    if (operand.isProduced) {
      fetch.add(getProduced(operand), 1);
      fetch.lds += getLdsCycles(operand.elements * dot.bytes);
      continue;
    }
    fetch.add(getLoads(operand), 1);
    footprint += operand.footprint.lineBytes;
    // A row of scales takes a line, for however few bytes.
    fetch.bytes += operand.scaleBytes * kScaleRun / (dot.k * dot.slices) *
                   kLineBytes / operand.scaleTrips;
    if (operand.isGathered) {
      trip.latency += costs.gatherWait;
      ends.vector += costs.startGather * std::min(operand.loads, 8.0);
    }
    if (operand.skipsLds()) {
      // Each row of a fragment is in another line, and reaches into a second if
      // taps take turns in it. Across K, lanes fill whole lines.
      double requests =
          operand.loads * waves *
          (operand.isShuffled ? dot.lanes * operand.loadBytes / kLineBytes
                              : dot.block * (operand.interleaved > 1 ? 2 : 1));
      fetch.requests += costs.fragmentRequest * requests;
      trip.vector += dot.isPrefetched * costs.fragmentCopy * registers;
      // They are asked for late in a trip, once their registers are free.
      trip.latency += costs.fragmentWait + costs.fragmentQueue * requests;
      continue;
    }
    isStaged = true;
    fetch.accesses += operand.writes * costs.ldsIssue;
    double written = getLdsCycles(
        std::max(operand.elements * dot.bytes, operand.writes * threads * 4));
    // Threads that multiply on their own often read the same elements.
    double read = getLdsCycles(registers * 4 * threads *
                               (dot.instruction ? 1 : costs.threadRead));
    if (schedule.patch && side == 0) {
      written *= 1 + costs.conflict * static_cast<double>(
                                          schedule.patch->writersPerBank - 1);
      // The lanes' pixels lie in one row, or in rows that must share the banks.
      const Patch::Side &row = schedule.patch->sides.back();
      int64_t inRow = std::gcd(schedule.axes[row.axis].tile, Patch::kReaders);
      if (inRow < Patch::kReaders &&
          (row.window->stride > 1 || row.extent % (2 * inRow) != inRow))
        read *= 1 + std::max(costs.conflict, 1.0);
      else if (std::fmod(static_cast<double>(schedule.axes[row.axis].tile),
                         dot.block) != 0 &&
               dot.block > Patch::kReaders)
        read *= 1 + costs.wideConflict;
    }
    fetch.lds += written;
    if (operand.staysInLds)
      continue;
    trip.lds += read;
    trip.accesses +=
        registers / (operand.isReadTransposed ? 2 : 4) * costs.ldsIssue;
  }
  trip.vector += costs.trip + hasTwoBuffers * costs.secondBuffer;
  // Loads return in order, so any operand that is due in one trip hurries all.
  if (any_of(dot.operands, std::mem_fn(&OperandTile::isCopied)) &&
      any_of(dot.operands, [](const OperandTile &operand) {
        return !operand.isResident && operand.buffers == 2;
      }))
    trip.latency += costs.copyWait;
  if (schedule.loops[dot.loop].isPingPong)
    trip.latency += costs.phases;
  if (isStaged && hasTwoBuffers) {
    trip.latency += dot.isAsync() ? costs.asyncBarrier : costs.barrier;
  } else if (isStaged) {
    // The last multiplications of a trip go beside the writes.
    double writing = costs.writeWait * fetch.lds / family.cusPerUnit;
    double beside = dot.isPrefetched * costs.writeShadow * trip.matrix *
                    std::ceil(waves / 4);
    trip.latency +=
        costs.singleBarrier + writing * writing / (writing + beside);
  }
  if (dot.isPrefetched) {
    // Nothing hides the first trip's loads, and the last stores for nothing.
    // A loop within a loop starts again and again.
    double run = dot.steps > 1
                     ? dot.steps
                     : static_cast<double>(schedule.loops[dot.loop].trips);
    double starts = run > 1 ? dot.trips / run : 1;
    ends.add(fetch, 1);
    loops.add(fetch, starts - 1);
    loops.latency += (starts - 1) * costs.prefetch;
    double tripsAhead =
        std::max(std::min(dot.operands[0].isResident ? INFINITY
                                                     : dot.operands[0].buffers,
                          dot.operands[1].buffers) -
                     1,
                 1.0);
    loops.least =
        std::max(loops.least, dot.trips * costs.prefetch / tripsAhead);
  } else {
    trip.latency += costs.memory + costs.loadWait * getMemoryCycles(fetch, 1);
  }
  ends.vector += costs.startLoad * fetch.accesses / costs.loadIssue;

  if (isa<rock::AttentionOp>(dot.contraction->op)) {
    trip.vector += (costs.score * getTile(dot.contraction->lhs) / threads +
                    costs.row * dot.own[0] / dot.block) /
                   dot.steps;
    if (dot.sharesRows)
      trip.latency += costs.sharedRows / dot.steps;
  }
  // Partial sums meet in LDS at the end.
  if (dot.slices > 1) {
    ends.lds += getLdsCycles(8 * costs.sliceMerge * dot.slices *
                             getTile(dot.contraction->result));
    ends.latency += 2 * costs.barrier;
  }
  trip.add(fetch, 1);
  loops.add(trip, dot.trips);
  code += trip.vector + trip.multiplications + trip.accesses / costs.ldsIssue;
}

/// The accesses and reductions of a trip that no dot takes part in.
void Model::addStream(const Loop &loop, Demand &demand) {
  Demand trip;
  auto addAccess = [&](const Access &access) {
    OperandTile tile;
    VariableSet dims = access.getDims();
    tile.elements = static_cast<double>(schedule.getTileSize(dims, loop));
    tile.footprint = Footprint::get(schedule, access);
    tile.footprint.bytes *= tile.elements / getTile(dims);
    tile.footprint.lineBytes *= tile.elements / getTile(dims);
    double bytes = access.elementBits / 8.0;
    int64_t run = std::gcd(schedule.getTileSize(access.contiguous, loop),
                           getPowerOfTwoPart(access.run));
    double held = static_cast<double>(
                      getPowerOfTwoPart(schedule.getTileSize(dims, loop))) /
                  threads;
    double width =
        std::clamp(std::min(static_cast<double>(run), held), 1.0, 16 / bytes);
    tile.loads = std::max(tile.elements / threads, 1.0) / width;
    tile.loadBytes = width * bytes;
    trip.add(getLoads(tile), 1);
  };
  bool waits = false;
  for (const Step *step : loop.steps) {
    // Beside a dot, only a loop that reduces what it loads counts here.
    if (graph.leading && (step->followsContraction || loop.reducers.empty() ||
                          any_of(loop.reducers, [](const Reducer &reducer) {
                            return reducer.step->followsContraction;
                          })))
      continue;
    for_each(step->loads, addAccess);
    waits |= !step->loads.empty();
    if (step->kind == Step::Kind::Store)
      addAccess(Access::get(step->op));
    if (step->kind != Step::Kind::Reduction)
      continue;
    // Each result is combined in a thread, across lanes, and across waves.
    auto elements = static_cast<double>(
        schedule.getTileSize(step->dims | step->reduced, loop));
    double results = getTile(step->dims);
    double holders =
        std::min(threads / std::min(results, waves), elements / results);
    trip.vector += elements / threads +
                   2 * std::log2(holders) * std::ceil(results / waves);
    trip.latency += holders > family.waveSize ? 2 * costs.singleBarrier : 0;
  }
  trip.latency += waits * (costs.memory + costs.prefetch / 2);
  demand.add(trip, loop.executions / schedule.getNumRounds());
}

/// The instructions that it takes in a thread's code.
double Model::countArithmetic() const {
  const Contraction *leading = graph.getLeading();
  double instructions = 0;
  for (const Loop &loop : schedule.loops)
    for (const Step *step : loop.steps)
      for (auto [dims, count] : step->arithmetic) {
        bool isInSteps = leading && step->op == leading->op &&
                         (dims & leading->getContracted());
        instructions +=
            static_cast<double>(schedule.getTileSize(dims, loop)) *
            static_cast<double>(count) / threads /
            static_cast<double>(isInSteps ? schedule.dots[*graph.leading].steps
                                          : 1);
      }
  return instructions;
}

void Model::addArithmetic() {
  const Contraction *leading = graph.getLeading();
  for (const Loop &loop : schedule.loops) {
    double trips = loop.executions / schedule.getNumRounds();
    for (const Step *step : loop.steps) {
      for (auto [dims, count] : step->arithmetic) {
        double each = static_cast<double>(schedule.getTileSize(dims, loop)) *
                      static_cast<double>(count) / threads;
        if (!leading)
          loops.vector += each * costs.epilogue * trips;
        else if (!(dims & ~graph.parallel))
          ends.vector += each * costs.epilogue * std::max(trips, 1.0);
        else
          loops.vector += each * trips *
                          (graph.getProducer() && dims == leading->lhs
                               ? costs.scoreOperation
                               : costs.fused);
      }
    }
    addStream(loop, loops);
  }
  ends.vector += costs.start;
  ends.latency += costs.launch + (schedule.roles ? costs.roles : 0);
}

void Model::addStores() {
  const MatrixInstruction *last = schedule.dots[*graph.leading].instruction;
  constexpr double kAtomicCost = 16;
  double factor = schedule.splits > 1 && !schedule.merge ? kAtomicCost
                  : last && (last->form->getExtent('m') > 16 || isAsync)
                      ? costs.wideStore
                      : costs.store;
  for (rock::StoreOp store : graph.stores)
    ends.bytes += getTile(rock::getVaryingDims(store.getValue())) * factor *
                  store.getValue().getType().getElementTypeBitWidth() / 8;
  Footprint output = Footprint::get(schedule, graph.output);
  ends.bytes += costs.partialStore * (output.lineBytes - output.bytes);
}

/// What each workgroup of a split does, last to arrive or not.
void Model::addArrival() {
  Demand arrival;
  arrival.bytes =
      costs.stateStore * static_cast<double>(schedule.merge->stateBytes);
  arrival.latency = costs.arrival;
  ends.add(arrival, 1 / schedule.getNumRounds());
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
  bool isShared = !family.simd.hasMatrixUnit;
  double exposed = graph.getProducer()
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
  double power = (&demand == &ends      ? costs.inEnds
                  : graph.getProducer() ? costs.inChain
                                        : costs.inWave) +
                 (waves > 4) * costs.perWave;
  if (&demand != &ends && isPingPong)
    power += costs.perPingPong;
  if (&demand != &ends && isAsync)
    power += !schedule.roles       ? costs.perAsync
             : graph.getProducer() ? costs.perRolesInChain
                                   : costs.perRoles;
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
double Model::getGridCycles(double resident, int64_t workgroups,
                            const Demand &loops) const {
  auto units = static_cast<double>(machine.getNumUnits());
  double load = static_cast<double>(workgroups) / units;
  double perUnit = std::ceil(load);
  resident = std::min(resident, perUnit);
  auto getExposed = [&](double count, double dot) {
    return getCycles(ends, count) * (count > 1 ? dot : 1);
  };
  double inLoops = getCycles(loops, resident);

  // The longest workgroups start first, and the short ones fill the gaps.
  if (graph.hasUnequalRows) {
    double steps = static_cast<double>(
        std::min(schedule.getNumTiles(graph.m),
                 schedule.getNumTiles(graph.getLeading()->getContracted())));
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
    cycles +=
        earlier * (inLoops + getExposed(resident, costs.earlierEnds) *
                                 (schedule.roles ? costs.persistentEnds : 1));
  return cycles * schedule.getNumRounds();
}

double Model::getGridCycles(double resident) const {
  int64_t tiles = schedule.getNumWholeTiles();
  double cycles =
      getGridCycles(resident, schedule.getGridSize() - tiles, loops);
  if (!tiles)
    return cycles;
  const Loop &shared = schedule.loops[schedule.merge->loop];
  double times =
      static_cast<double>(shared.tiles) / static_cast<double>(shared.trips);
  Demand whole;
  whole.add(loops, times);
  whole.least = loops.least * times;
  return cycles + getGridCycles(resident, tiles, whole);
}

/// From the last arrival at the first level to the end of the merge.
double Model::getMergeCycles() const {
  if (!schedule.merge)
    return 0;
  double cycles = -costs.arrival;
  for (const Merge::Level &level : schedule.merge->levels)
    cycles +=
        costs.arrival +
        costs.stackWait * static_cast<double>(llvm::divideCeilSigned(
                              level.fanIn, level.stack)) +
        static_cast<double>(level.fanIn) *
            (costs.turn +
             costs.mergeByte * static_cast<double>(schedule.merge->stateBytes));
  return cycles;
}

Estimate::Terms Model::getTerms(double inGrid, double resident) const {
  auto units = static_cast<double>(machine.getNumUnits());
  Demand all = ends;
  all.add(loops, graph.hasUnequalRows ? 0.5 : 1);
  const MatrixInstruction *last =
      graph.leading ? schedule.dots[*graph.leading].instruction : nullptr;
  bool isWide = last && (last->form->getExtent('m') > 16 || isAsync);
  double energy =
      waves * (all.matrix * (isWide ? costs.wideEnergy : costs.matrixEnergy) +
               all.vector * costs.vectorEnergy) +
      all.lds * costs.ldsEnergy + all.bytes * costs.byteEnergy;
  double tiles = static_cast<double>(schedule.getNumTiles(schedule.gridDims) *
                                     schedule.splits) *
                 schedule.getNumRounds();

  double bytes = schedule.merge
                     ? costs.workspaceByte *
                           static_cast<double>(schedule.merge->workspaceBytes)
                     : 0;
  bytes += graph.bufferBytes;
  double perSimd = std::ceil(waves / 4);
  Estimate::Terms terms = {
      .grid = inGrid,
      .power = energy * tiles / units,
      .memory = costs.memoryByte * bytes / units,
      .merge = getMergeCycles(),
      .workgroup = 0,
      .matrix = perSimd * all.matrix,
      .vector = perSimd * all.vector * family.waveSize / 32,
      .lds = all.lds / family.cusPerUnit,
      .caches = getMemoryCycles(all, 1),
      .latency = std::max(all.latency, loops.least),
      .ends = getIssueCycles(ends) + getMemoryCycles(ends, 1),
      .resident = resident};
  terms.workgroup =
      terms.matrix + terms.vector + terms.lds + terms.caches + terms.latency;
  return terms;
}

Estimate Model::run() {
  double registers = std::min(
      estimateRegisters(schedule, RegisterCosts::get(schedule)), 0x1p16);
  int64_t ldsBytes = schedule.getLdsBytes();
  double mostRegisters = family.maxRegisters;
  if (const std::optional<Roles> &roles = schedule.roles)
    mostRegisters = static_cast<double>(
        machine.target
            ->shareRegisters(schedule.config.numWaves, 1, roles->lanesCopy)
            .consumer);
  auto getResident = [&](double registers) {
    if (schedule.roles)
      return static_cast<double>(schedule.roles->residents);
    auto charged = static_cast<unsigned>(
        std::clamp<double>(registers, 1, family.maxRegisters));
    return std::floor(4 * machine.target->getWavesPerSimd(charged) / waves);
  };

  Estimate estimate{static_cast<int64_t>(registers), ldsBytes, INFINITY};
  estimate.fitsLds = ldsBytes <= family.ldsBytes;
  // A config that is given has the benefit of the doubt. The ranking puts it
  // last.
  estimate.fitsRegisters = registers <= mostRegisters + 2 * kRegisterDoubt &&
                           getResident(registers + kRegisterDoubt) >= 1 &&
                           countArithmetic() <= kMaxInstructions &&
                           !schedule.isTooLarge;
  for (const WaveTile &dot : schedule.waveTiles)
    for (const OperandTile &operand : dot.operands)
      estimate.copies |= operand.isCopied() && !operand.isResident;
  if (!estimate.fits())
    return estimate;

  for (const WaveTile &dot : schedule.waveTiles)
    addContraction(dot);
  addArithmetic();
  if (graph.leading)
    addStores();
  if (schedule.merge)
    addArrival();
  estimate.instructions = code + countArithmetic();
  auto byLds =
      static_cast<double>(family.unitLdsBytes / std::max<int64_t>(ldsBytes, 1));
  double most = std::min(byLds, getResident(registers - kRegisterDoubt));
  double least = std::min(byLds, getResident(registers + kRegisterDoubt));
  const Estimate::Terms &terms = estimate.terms =
      getTerms(most == least ? getGridCycles(most)
                             : (getGridCycles(most) + getGridCycles(least)) / 2,
               (most + least) / 2);
  estimate.cycles =
      costs.kernel + costs.fetch * (code + ends.vector) +
      (schedule.accumulation ? costs.prefill : 0) + terms.merge +
      getNorm({terms.grid, terms.power, terms.memory}, costs.amongLimits);
  // A spill costs far more than a tile that is one size too small.
  double risk = (registers - mostRegisters) / (3 * kRegisterDoubt) + 1;
  estimate.cycles *= 1 + (risk > 0 ? 0.3 * risk * risk : 0);
  return estimate;
}

Estimate Estimate::get(const Schedule &schedule, const CycleCosts &costs) {
  return Model(schedule, costs).run();
}
