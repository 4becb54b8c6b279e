// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/MemoryPipe.h"

using namespace llvm;
using namespace pumice::sim;

static size_t toCount(double value) {
  return std::max<size_t>(static_cast<size_t>(value), 1);
}

MemoryPipe::MemoryPipe(const Workload &workload, const Machine &machine,
                       Crowd crowd)
    : machine(machine), constants(machine.constants),
      waveSize(workload.dispatch.kernel.waveSize),
      channels(std::min(machine.product.getL2Channels(), 64u)),
      interleaveBits(Log2_64(toCount(constants.channelInterleave))),
      isGfx9(workload.dispatch.chip->isGfx9()),
      starts(toCount(constants.cacheQueue)),
      capacity(toCount(constants.cacheKib * 1024 /
                       workload.dispatch.chip->getCacheLineBytes())) {
  double onCu = double(crowd.onUnit) / workload.occupancy.cusPerUnit;
  double ofChiplet = onCu / double(crowd.onChiplet);
  double ofChip = onCu / double(crowd.onChip);
  double crowding =
      double(crowd.onChip) / double(std::min(workload.dispatch.workgroups,
                                             workload.occupancy.getRound()));
  const GlobalMemory &memory = workload.dispatch.memory;
  for (auto [stream, traffic] :
       zip(workload.sampling.streams, workload.traffic.streams)) {
    unsigned bytes = stream.bytes;
    double awaited = traffic.awaitsLastLevel * constants.lastLevelLatency +
                     traffic.awaitsMemory * constants.memoryLatency;
    // For buffers, the constants were fitted without this wait.
    bool writesThrough =
        &memory.getRegions()[stream.target.slot] == memory.getWorkspace();
    streams.push_back(
        {.bytes = bytes,
         .l2 = bytes / (machine.getL2Rate() * ofChiplet),
         .fabric =
             bytes * traffic.toFabric / (machine.getFabricRate() * ofChiplet),
         .memory =
             bytes * traffic.toMemory / (machine.getMemoryRate() * ofChip),
         .atomic = bytes / (machine.getAtomicRate() * ofChiplet),
         // The L2 answers a store, and writes it back later.
         .latency =
             stream.access == Access::Write ? 0 : awaited * machine.gigahertz,
         .turn = constants.atomicTurn * machine.gigahertz *
                 std::max(traffic.sharers * crowding, 1.0),
         .writeThrough = writesThrough ? machine.getWriteThroughCycles() : 0});
  }
}

double MemoryPipe::getBusyCycles(const Instruction &instruction,
                                 unsigned lines) const {
  // gfx9 has two speeds: a dword for each lane, or four.
  unsigned bytes = std::max<unsigned>(instruction.laneBytes, 4);
  if (isGfx9 && bytes > 4)
    bytes = 16;
  return std::max<double>(waveSize * bytes / constants.cacheBytesPerCycle,
                          lines);
}

/// For each line. `lines` are sorted.
double MemoryPipe::getConflictCycles(ArrayRef<uint64_t> lines) const {
  uint64_t used = 0, last = 0;
  unsigned blocks = 0;
  for (uint64_t line : lines) {
    uint64_t block = line >> interleaveBits;
    blocks += block != std::exchange(last, block);
    used |= uint64_t(1) << Lo_32(block) % channels;
  }
  double even = std::min(blocks, channels);
  return constants.channelConflict * (1 - popcount(used) / even);
}

double MemoryPipe::fetch(double &now, const Costs &costs, double conflict,
                         LineState &state) {
  if (flights.size() == capacity)
    now = std::max(now, flights.front().arrival);
  for (; !flights.empty() && flights.front().arrival <= now;
       flights.pop_front())
    workInFlight -= flights.front().work;

  l2Bytes += costs.bytes;
  l2Free = std::max(l2Free, now) + conflict +
           std::max(costs.l2, costs.bytes / constants.fillBytesPerCycle);
  Flight flight = {l2Free, costs.l2};
  if (!state.serial) {
    fabricFree = std::max(fabricFree, now) + costs.fabric;
    memoryFree = std::max(memoryFree, now) + costs.memory;
    flight.arrival = std::max({l2Free, fabricFree, memoryFree});
    flight.work += costs.fabric + costs.memory;
  }
  flight.arrival =
      std::max(flight.arrival, now + constants.queueing * workInFlight) +
      (state.serial ? 0 : costs.latency) + constants.l2Latency -
      constants.cacheLatency;
  state.serial = ++taken;
  workInFlight += flight.work;
  return flights.emplace_back(flight).arrival;
}

uint64_t MemoryPipe::serve(uint64_t now, const Instruction &instruction,
                           const Step &step, const uint64_t *lines,
                           const uint32_t *requests,
                           MutableArrayRef<LineState> states) {
  double time = std::max(double(now), cacheFree), ready = 0;
  if (step.lines) {
    Access access = instruction.access;
    double conflict = getConflictCycles({lines, step.lines});
    bool mayHit =
        access == Access::Read && !(instruction.effects & Effect::CoherentLoad);
    for (unsigned i = 0; i < step.lines; ++i) {
      LineState &state = states[requests[i]];
      const Costs &costs = streams[state.stream];
      if (access == Access::Atomic) {
        double arrival = fetch(time, costs, conflict, state);
        atomicFree = std::max(atomicFree, time) + step.turns * costs.atomic;
        state.ready = std::max(state.ready, time) + step.turns * costs.turn;
        // An update that only awaits its turn does not hold up other lines.
        flights.back().arrival = std::max(arrival, atomicFree);
        ready = std::max({ready, flights.back().arrival, state.ready});
        continue;
      }
      if (!mayHit || !state.serial || taken - state.serial >= capacity)
        state.ready = fetch(time, costs, conflict, state);
      bool isCoherent = instruction.effects & Effect::CoherentStore;
      ready =
          std::max(ready, state.ready + (isCoherent ? costs.writeThrough : 0));
    }
    if (access == Access::Write)
      storesDone = std::max(storesDone, ready);
  }
  if (instruction.access == Access::Atomic && ready > atomicsDone)
    atomicCycles += ready - std::max(std::exchange(atomicsDone, ready), time);
  double busy = getBusyCycles(instruction, step.lines);
  busyCycles += busy;
  starts[served++ % starts.size()] = static_cast<uint64_t>(time);
  cacheFree = time + busy;
  return static_cast<uint64_t>(std::max(ready, cacheFree) +
                               constants.cacheLatency);
}

uint64_t MemoryPipe::fence(uint64_t now, const Instruction &instruction,
                           double &l2Open) {
  bool writesBack = instruction.effects & Effect::WriteBack;
  bool invalidates = instruction.effects & Effect::InvalidateOuter;
  // The dirty lines have taken their share of the fabric as they were stored.
  l2Open = std::max({l2Open, double(now), writesBack ? storesDone : 0}) +
           machine.getFenceCycles(writesBack, invalidates);
  bool reachesL2 = writesBack || machine.product.chiplets > 1;
  double done = l2Open +
                (reachesL2 ? constants.l2Latency : constants.cacheLatency) +
                (writesBack ? machine.getWriteThroughCycles() : 0);
  if (invalidates) {
    // The cache loses its lines, and later accesses stay behind.
    taken += capacity;
    cacheFree = std::max(cacheFree, done);
  }
  return static_cast<uint64_t>(done);
}
