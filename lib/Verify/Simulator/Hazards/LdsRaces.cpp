// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Hazards/LdsRaces.h"

#include "Wave.h"

using namespace pumice::sim;

void LdsRaces::reset(const Chip &chip, unsigned ldsBytes, unsigned numWaves) {
  isOnePipeline = !chip.isRdna();
  dwords.resize((ldsBytes + 3) / 4);
  waves.assign(numWaves, {});
  leaveBarrier();
}

std::optional<LdsRaces::Race> LdsRaces::mark(unsigned wave,
                                             const LdsAccess &access,
                                             bool crossedBarrier,
                                             Changes changes) {
  uint64_t key =
      uint64_t(access.instruction->index) << 8 | wave << 1 | crossedBarrier;
  auto [entry, isNew] = siteNumbers.try_emplace(key, sites.size());
  if (isNew)
    sites.push_back({access.instruction, uint8_t(wave), crossedBarrier});
  uint32_t site = entry->second;
  uint8_t self = wave + 1;
  auto own = static_cast<unsigned>(access.kind);
  if (crossedBarrier && isOnePipeline && access.kind == Access::Read)
    own = kQueuedReads;
  // The kinds of use that this one must not meet.
  unsigned rivals = access.kind == Access::Write ? 7 : 7 & ~(1u << own);
  if (access.instruction->queue != Queue::Lds)
    rivals |= 1u << kQueuedReads;
  if (crossedBarrier)
    rivals = 0;

  for (unsigned lane : Lanes(access.lanes)) {
    uint32_t address = access.addresses[lane], end = address + access.bytes;
    for (; address < end; address = (address | 3) + 1) {
      unsigned first = address % 4, last = std::min(first + end - address, 4u);
      Dword &dword = dwords[address / 4];
      if (dword.interval != interval)
        dword = {interval, {}};

      for (unsigned rival : Lanes(rivals)) {
        const Users &users = dword.users[rival];
        if (!std::bit_cast<uint32_t>(users.waves))
          continue;
        Access kind = rival == kQueuedReads ? Access::Read : Access(rival);
        for (unsigned byte = first; byte < last; ++byte) {
          if (!users.waves[byte] || users.waves[byte] == self ||
              (rival == own && !changes(lane, address - first + byte)))
            continue;
          const Site &other =
              sites[sites[users.latest].wave == wave ? users.other
                                                     : users.latest];
          return Race{address - first + byte, other.wave, other.instruction,
                      kind, other.crossedBarrier};
        }
      }

      Users &users = dword.users[own];
      if (sites[users.latest].wave != wave)
        users.other = users.latest;
      users.latest = site;
      for (unsigned byte = first; byte < last; ++byte) {
        uint8_t &user = users.waves[byte];
        user = !user || user == self ? self : kSeveral;
      }
    }
  }
  return std::nullopt;
}

void LdsRaces::dropRetired(WaveState &state, const PendingLoads &counters) {
  auto drop = [&](std::deque<InFlight> &list, Queue queue) {
    while (!list.empty() && list.front().number < counters.countRetired(queue))
      list.pop_front();
  };
  drop(state.direct, Queue::Lds);
  drop(state.loads, Queue::Load);
}

/// A byte that both touch. The lanes of `load` write in rising order.
static std::optional<uint32_t> findOverlap(const LdsAccess &load,
                                           const LdsAccess &access) {
  if (!load.lanes)
    return std::nullopt;
  uint32_t begin = load.addresses[std::countr_zero(load.lanes)];
  uint32_t end = load.addresses[63 - std::countl_zero(load.lanes)] + load.bytes;
  for (unsigned lane : Lanes(access.lanes)) {
    uint32_t address = access.addresses[lane];
    if (address >= end || address + access.bytes <= begin)
      continue;
    for (unsigned other : Lanes(load.lanes))
      if (address < load.addresses[other] + load.bytes &&
          load.addresses[other] < address + access.bytes)
        return std::max(address, load.addresses[other]);
  }
  return std::nullopt;
}

std::optional<LdsRaces::Race> LdsRaces::add(unsigned wave,
                                            const PendingLoads &counters,
                                            const LdsAccess &access,
                                            Changes changes) {
  WaveState &state = waves[wave];
  dropRetired(state, counters);
  Queue queue = access.instruction->queue;
  // A load to LDS is not ordered even with the wave's own LDS instructions.
  if (queue == Queue::Lds)
    for (const InFlight &load : state.loads)
      if (std::optional<uint32_t> address = findOverlap(load.access, access))
        return Race{*address, wave, load.access.instruction, Access::Write,
                    false};

  (queue == Queue::Lds ? state.direct : state.loads)
      .push_back({counters.countIssued(queue), access});
  if (state.hasArrived)
    state.carried.push_back(access);
  return mark(wave, access, /*crossedBarrier=*/false, changes);
}

void LdsRaces::arriveAtBarrier(unsigned wave, const PendingLoads &counters) {
  WaveState &state = waves[wave];
  dropRetired(state, counters);
  state.hasArrived = true;
  for (const auto *list : {&state.direct, &state.loads})
    for (const InFlight &entry : *list)
      state.carried.push_back(entry.access);
}

void LdsRaces::leaveBarrier() {
  ++interval;
  sites.clear();
  siteNumbers.clear();
  for (unsigned wave = 0; wave < waves.size(); ++wave) {
    for (const LdsAccess &access : waves[wave].carried)
      mark(wave, access, /*crossedBarrier=*/true, nullptr);
    waves[wave].carried.clear();
    waves[wave].hasArrived = false;
  }
}
